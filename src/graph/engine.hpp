#pragma once

#include <memory>
#include <optional>

#include "graph/executor.hpp"

namespace tacit {

enum class ReplayOrder { threaded, serial, shuffled };

struct EngineOptions {
  ReplayOrder order = ReplayOrder::threaded;
  std::uint64_t seed = 1;  ///< Of the shuffled order.
  bool overlap = true;
  bool device_graphs = true;
  std::optional<double> cache_bytes;  ///< For each thread; found from the machine if absent.
};

/// Records a time step once, and takes it as often as asked.
class Engine {
 public:
  Engine(const std::function<void(Recorder&)>& record_step, ThreadPool& pool, gpu::Device* device,
         const EngineOptions& options);

  /// Takes steps from `first_step` on: at least one, and no more than `most`. Returns how many.
  int replay(Index first_step, Index most);

  /// Traces the steps from now on, until the trace holds so many tasks, or one replay if that is more.
  void start_trace(std::size_t tasks) { trace_.emplace(graph_, tasks); }

  const std::optional<Trace>& trace() const { return trace_; }
  const CommunicationTime& communication() const { return executor_->communication(); }

 private:
  Graph graph_;
  std::unique_ptr<Executor> executor_;
  std::optional<Trace> trace_;
};

}  // namespace tacit
