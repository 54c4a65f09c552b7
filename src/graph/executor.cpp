#include "graph/executor.hpp"

#include <algorithm>

namespace tacit {
namespace {

std::size_t transfer_number(const Graph& graph, int task) {
  return std::lower_bound(graph.transfers().begin(), graph.transfers().end(), task) - graph.transfers().begin();
}

}  // namespace

void Executor::replay(Index first_step, int steps, Trace* trace) {
  const int task_count = graph_.task_count(steps);
  first_step_ = first_step;
  trace_ = trace != nullptr && trace->begin_replay(task_count, first_step) ? trace : nullptr;
  run(task_count);
}

void Executor::compute(int task, int thread) {
  const bool hides_a_transfer = thread == 0 && transfers_in_flight_ > 0;
  if (hides_a_transfer) communication_.exposed += since_first_transfer_.seconds();
  const double begin = trace_ != nullptr ? trace_->now() : 0;
  graph_.compute(task, first_step_);
  if (trace_ != nullptr) trace_->note(task, thread, begin, trace_->now());
  if (hides_a_transfer) communication_.exposed -= since_first_transfer_.seconds();
}

void Executor::start_transfer(int task) {
  if (transfers_in_flight_++ == 0) since_first_transfer_ = {};
  if (trace_ != nullptr) transfer_starts_[transfer_number(graph_, task)] = trace_->now();
  graph_.operation(task).transfer.start();
}

bool Executor::transfer_finished(int task) {
  if (!graph_.operation(task).transfer.finished()) return false;
  if (trace_ != nullptr) trace_->note(task, 0, transfer_starts_[transfer_number(graph_, task)], trace_->now());
  if (--transfers_in_flight_ == 0) {
    const double seconds = since_first_transfer_.seconds();
    communication_.in_flight += seconds;
    communication_.exposed += seconds;
  }
  return true;
}

}  // namespace tacit
