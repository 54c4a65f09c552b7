#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "core/stopwatch.hpp"
#include "graph/graph.hpp"
#include "graph/thread_pool.hpp"
#include "graph/trace.hpp"

namespace tacit {

struct CommunicationTime {
  double in_flight = 0;  ///< Seconds with a transfer under way.
  double exposed = 0;    ///< Those of them in which the thread that tends the transfers computed nothing.
};

/// Replays a graph, without allocating.
class Executor {
 public:
  explicit Executor(const Graph& graph) : graph_(graph) {}
  virtual ~Executor() = default;
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;

  /// Takes the first `steps` recorded steps, as steps `first_step` onwards. All their tasks are done on return.
  void replay(Index first_step, int steps, Trace* trace = nullptr);

  const CommunicationTime& communication() const { return communication_; }

 protected:
  /// Runs tasks 0 to task_count − 1 in an order that the graph allows.
  virtual void run(int task_count) = 0;

  const Graph& graph() const { return graph_; }
  void compute(int task, int thread);

  // For thread 0 alone.
  void start_transfer(int task);
  bool transfer_finished(int task);

 private:
  const Graph& graph_;
  Index first_step_ = 0;
  Trace* trace_ = nullptr;
  CommunicationTime communication_;
  int transfers_in_flight_ = 0;
  Stopwatch since_first_transfer_;
  std::vector<double> transfer_starts_ = std::vector<double>(graph_.transfers().size());
};

/// The executor of real runs. Thread 0 tends the transfers between its pieces of work.
/// Without `overlap`, no task starts while a transfer is under way.
std::unique_ptr<Executor> make_threaded_executor(const Graph& graph, ThreadPool& pool, bool overlap);

/// One task at a time, in program order: what a recording means.
std::unique_ptr<Executor> make_serial_executor(const Graph& graph);

/// One task at a time, in a random order that the graph allows. It exposes an access that was not declared.
std::unique_ptr<Executor> make_shuffled_executor(const Graph& graph, std::uint64_t seed);

}  // namespace tacit
