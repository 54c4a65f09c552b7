#include "graph/engine.hpp"

#include <algorithm>

namespace tacit {
namespace {

TilingLimits limits_for(const ThreadPool& pool, const EngineOptions& options) {
  // A virtual machine shows the whole of a cache that it shares with others, so the claim is capped.
  constexpr double largest_claim = 8e6;
  return {.threads = pool.size(),
          .cache_bytes = options.cache_bytes.value_or(std::min(cache_bytes_per_core(), largest_claim))};
}

std::unique_ptr<Executor> make_executor(const Graph& graph, ThreadPool& pool, const EngineOptions& options) {
  if (options.order == ReplayOrder::serial) return make_serial_executor(graph);
  if (options.order == ReplayOrder::shuffled) return make_shuffled_executor(graph, options.seed);
  return make_threaded_executor(graph, pool, options.overlap);
}

}  // namespace

Engine::Engine(const std::function<void(Recorder&)>& record_step, ThreadPool& pool, const EngineOptions& options)
    : graph_(record_graph(record_step, limits_for(pool, options))), executor_(make_executor(graph_, pool, options)) {}

int Engine::replay(Index first_step, Index most) {
  const auto steps = static_cast<int>(std::min<Index>(graph_.steps(), most));
  executor_->replay(first_step, steps, trace_ ? &*trace_ : nullptr);
  return steps;
}

void Engine::start_trace() {
  constexpr std::size_t traced_tasks = 50'000;  // a few megabytes of JSON for each rank
  trace_.emplace(graph_, traced_tasks);
}

}  // namespace tacit
