// Chooses the kernels of a call, lays out its workspace, and queues them.
#include "tridiagonal/device.hpp"

#include <bit>

#include "tridiagonal/gpu_finish.cuh"
#include "tridiagonal/gpu_joints.cuh"
#include "tridiagonal/gpu_substitution.cuh"
#include "tridiagonal/gpu_thomas.cuh"
#include "tridiagonal/gpu_tile.cuh"

namespace tacit::tridiagonal {
namespace {

void require_success(cudaError_t error) {
  require(error != cudaErrorNoDevice && error != cudaErrorInsufficientDriver && error != cudaErrorStubLibrary,
          TACIT_GTSV_NO_DEVICE);
  require(error != cudaErrorMemoryAllocation, TACIT_GTSV_NO_MEMORY);
  require(error == cudaSuccess, TACIT_GTSV_DEVICE_ERROR);
}

cudaStream_t stream_of(const DeviceQueue& queue) { return static_cast<cudaStream_t>(queue.stream); }

struct LaunchShape {
  Index blocks;
  int threads = usual_block_threads;

  static LaunchShape for_threads(Index threads, int each) { return {ceil_div(threads, each), each}; }
};

template <class... Parameters>
void enqueue(void (*kernel)(Parameters...), LaunchShape shape, const DeviceQueue& queue,
             const std::type_identity_t<Parameters>&... arguments) {
  require(shape.blocks <= std::numeric_limits<int>::max(), TACIT_GTSV_BAD_SIZE);
  cudaLaunchConfig_t config{};
  config.gridDim = dim3(static_cast<unsigned>(shape.blocks));
  config.blockDim = dim3(shape.threads);
  config.stream = stream_of(queue);
  require_success(cudaLaunchKernelEx(&config, kernel, arguments...));
}

template <class T>
constexpr Index usual_tile_rows = rows_per_thread<T>* usual_block_threads;

/// Where a tile holds too few interleaved systems to fill a sector of 32 bytes, and there are enough to fill the GPU.
template <class T>
bool thread_per_system_pays(Index n, Index count) {
  return count >= 2048 && n * 32 > usual_tile_rows<T> * Index{sizeof(T)};
}

template <class T>
unsigned first_choice_for(const Systems<T>& systems, const Options& options) {
  const bool fits_a_block = systems.n <= Tile<T>::most_rows;
  if (options.method == TACIT_GTSV_CYCLIC_REDUCTION && !fits_a_block)
    return TACIT_GTSV_PARTITION;  // the same tree, continued
  if (options.forced()) return options.method;
  if (systems.system_stride < systems.row_stride && thread_per_system_pays<T>(systems.n, systems.count))
    return TACIT_GTSV_THOMAS;
  return fits_a_block ? TACIT_GTSV_CYCLIC_REDUCTION : TACIT_GTSV_DECOUPLED;
}

template <class T>
struct PlannedJob {
  Job<T> job;
  Index bytes_to_clear;
  Index bytes;
};

/// The parts of the workspace lie at the same places for any layout of the systems, and `workspace` may be null.
template <class T>
PlannedJob<T> plan_job(const Systems<T>& systems, const Options& options, void* workspace) {
  constexpr Index rows_pivoted_at_once = Index{1} << 22;
  const Index n = std::max<Index>(systems.n, 1);
  const bool partitioned =
      n > Tile<T>::most_rows || (options.method & (TACIT_GTSV_DECOUPLED | TACIT_GTSV_PARTITION)) != 0;
  const std::uint64_t tile_rows = partitioned ? usual_tile_rows<T> : std::max<Index>(n, rows_per_thread<T>);
  Job<T> job{systems, options, first_choice_for(systems, options)};
  job.tile_shift = std::countr_zero(std::bit_ceil(tile_rows));
  job.system_shift = std::max(0, std::countr_zero(std::uint64_t{usual_tile_rows<T>}) - job.tile_shift);
  job.tiles = ceil_div(n, Index{1} << job.tile_shift);
  job.pivoting_threads = std::min(systems.count, ceil_div(rows_pivoted_at_once, n));

  Index used = 0;
  const auto carve = [&]<class Item>(Item*& part, Index items) {
    if (workspace != nullptr) part = reinterpret_cast<Item*>(static_cast<std::byte*>(workspace) + used);
    used += round_up(items * Index{sizeof(Item)}, TACIT_GTSV_REPORT_BYTES);
  };
  carve(job.report, 1);
  carve(job.routes, systems.count);
  const Index bytes_to_clear = used;
  const Index tiles = partitioned ? systems.count * job.tiles : 0;
  carve(job.tile_unsolved, tiles);
  carve(job.joints, tiles);
  carve(job.segments, tiles);
  carve(job.middles, tiles);
  const bool may_sweep =
      options.forced() ? options.method == TACIT_GTSV_THOMAS : thread_per_system_pays<T>(n, systems.count);
  const Index to_sweep = may_sweep ? KeptRows<T>::arrays(options.periodic) * n * systems.count * Index{sizeof(T)} : 0;
  const Index to_pivot =
      options.allows(TACIT_GTSV_PIVOTING) ? job.pivoting_threads * PivotedFactors<T>::bytes(n, options.periodic) : 0;
  carve(job.spare, std::max(to_sweep, to_pivot));
  return {job, bytes_to_clear, used};
}

}  // namespace

template <class T>
Index device_workspace_bytes(Index n, Index count, const Options& options) {
  return plan_job(Systems<T>{n, count}, options, nullptr).bytes;
}

template <class T>
void queue_batch(const Systems<T>& systems, const Options& options, const DeviceQueue& queue) {
  const PlannedJob<T> planned = plan_job(systems, options, queue.workspace);
  const Job<T>& job = planned.job;
  require_success(cudaMemsetAsync(queue.workspace, 0, planned.bytes_to_clear, stream_of(queue)));
  if (systems.n == 0 || systems.count == 0) return;

  const LaunchShape over_tiles{ceil_div(systems.count, Index{1} << job.system_shift) * job.tiles,
                               (1 << (job.tile_shift + job.system_shift)) / rows_per_thread<T>};
  constexpr int few_threads = 64;  // so that the blocks of a thread per system spread over the whole GPU
  if (job.method == TACIT_GTSV_THOMAS) {
    enqueue(sweep_systems<T>, LaunchShape::for_threads(systems.count, few_threads), queue, job);
  } else if (job.method == TACIT_GTSV_CYCLIC_REDUCTION) {
    enqueue(reduce_tiles<T>, over_tiles, queue, job, TilePass::whole);
  } else if (job.method != TACIT_GTSV_PIVOTING) {
    if (job.method == TACIT_GTSV_DECOUPLED)
      enqueue(decouple_joints<T>, LaunchShape::for_threads(over_tiles.blocks * warp_lanes, few_threads), queue, job);
    if (options.method != TACIT_GTSV_DECOUPLED) {  // these return at once for systems whose joints have been decoupled
      enqueue(reduce_tiles<T>, over_tiles, queue, job, TilePass::reduce);
      enqueue(solve_joints<T>, {systems.count}, queue, job);
    }
    enqueue(reduce_tiles<T>, over_tiles, queue, job, TilePass::interior);
  }
  enqueue(finish_systems<T>, LaunchShape::for_threads(job.pivoting_threads, few_threads), queue, job);
}

template <class M, class X>
void queue_substitution(const Factors<M>& factors, X* rhs, const SideGroups& sides, const DeviceQueue& queue) {
  constexpr Index fewest_staged_sides = 4;
  auto* const report = static_cast<DeviceReport*>(queue.workspace);
  if (report != nullptr) require_success(cudaMemsetAsync(report, 0, sizeof(DeviceReport), stream_of(queue)));
  if (factors.n == 0 || sides.count == 0 || sides.groups == 0) return;
  SubstitutionJob<M, X> job{factors, rhs, sides, report, usual_block_threads, false};
  if (const Index fitting = staged_elements<X> / job.pitch() / fewest_staged_sides * fewest_staged_sides; fitting > 0) {
    job.sides_per_block = static_cast<int>(std::min<Index>(fitting, usual_block_threads));
    job.staged = true;
  }
  enqueue(substitute_sides<M, X>, {ceil_div(sides.count * sides.groups, job.sides_per_block)}, queue, job);
}

Outcome wait_for_report(const DeviceQueue& queue) {
  DeviceReport report{};
  require_success(cudaMemcpyAsync(&report, queue.workspace, sizeof(report), cudaMemcpyDeviceToHost, stream_of(queue)));
  require_success(cudaStreamSynchronize(stream_of(queue)));
  return report.outcome();
}

std::shared_ptr<void> copy_to_device(const void* from, std::size_t bytes) {
  if (bytes == 0) return nullptr;
  void* memory = nullptr;
  require_success(cudaMalloc(&memory, bytes));
  std::shared_ptr<void> owner(memory, [](void* owned) { cudaFree(owned); });
  cudaStream_t stream = nullptr;
  require_success(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  const std::shared_ptr<void> stream_owner(stream, [](cudaStream_t owned) { cudaStreamDestroy(owned); });
  require_success(cudaMemcpyAsync(memory, from, bytes, cudaMemcpyHostToDevice, stream));
  require_success(cudaStreamSynchronize(stream));
  return owner;
}

TACIT_FOR_EACH_ELEMENT(TACIT_INSTANTIATE_DEVICE_BATCH)
TACIT_FOR_EACH_PAIRING(TACIT_INSTANTIATE_DEVICE_SUBSTITUTION)

}  // namespace tacit::tridiagonal
