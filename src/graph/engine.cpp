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

std::unique_ptr<Executor> make_executor(const Graph& graph, ThreadPool& pool, gpu::Device* device,
                                        const EngineOptions& options) {
  if (device != nullptr) return make_device_executor(graph, *device, options.device_graphs, options.overlap);
  if (options.order == ReplayOrder::serial) return make_serial_executor(graph);
  if (options.order == ReplayOrder::shuffled) return make_shuffled_executor(graph, options.seed);
  return make_threaded_executor(graph, pool, options.overlap);
}

}  // namespace

Engine::Engine(const std::function<void(Recorder&)>& record_step, ThreadPool& pool, gpu::Device* device,
               const EngineOptions& options)
    : graph_(record_graph(record_step, limits_for(pool, options))),
      executor_(make_executor(graph_, pool, device, options)) {}

int Engine::replay(Index first_step, Index most) {
  return executor_->replay(first_step, most, trace_ ? &*trace_ : nullptr);
}

}  // namespace tacit
