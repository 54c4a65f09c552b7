// Cyclic reduction of a tile, which is several short systems or a part of a long one, by one block: in registers, then
// by shuffles, then through shared memory. Each array crosses global memory once.
#pragma once

#include <array>

#include "tridiagonal/gpu_job.cuh"

namespace tacit::tridiagonal {

/// As many as leave no register spilled.
template <class T>
inline constexpr int rows_per_thread = sizeof(T) <= 8 ? 8 : 4;
template <class T>
inline constexpr int most_tile_threads = sizeof(T) <= 8 ? 512 : 256;

enum class TilePass {
  whole,     ///< Solves the systems.
  reduce,    ///< Leaves the tile's segment for the exact partition method.
  interior,  ///< Solves the tile, given the joints.
};

/// Rows reach the threads in the order that coalesces, and go through shared memory to the threads that own them.
template <class T>
class Tile {
 public:
  static constexpr int each = rows_per_thread<T>;
  static constexpr int most_rows = each * most_tile_threads<T>;
  using Column = std::array<T, each>;

  struct Shared {
    std::array<T, most_rows + most_rows / each + most_rows / 128> column;
    std::array<Segment<T>, most_tile_threads<T> / warp_lanes> of_warps;
    std::array<bool, most_tile_threads<T>> unsafe;  ///< For each system.
  };

  __device__ Tile(const Job<T>& job, Shared& shared)
      : job_(job),
        shared_(shared),
        first_system_(blockIdx.x / static_cast<unsigned>(job.tiles) * (Index{1} << job.system_shift)),
        index_(blockIdx.x % static_cast<unsigned>(job.tiles)),
        rows_(static_cast<int>(job.first_row_of(index_ + 1) - job.first_row_of(index_))) {}

  __device__ Index first_system() const { return first_system_; }
  __device__ Index index() const { return index_; }
  __device__ int rows() const { return rows_; }
  __device__ int threads_per_system() const { return (1 << job_.tile_shift) / each; }
  /// Among those of its system.
  __device__ int thread() const { return static_cast<int>(threadIdx.x) & (threads_per_system() - 1); }
  __device__ int own_system() const { return static_cast<int>(threadIdx.x) * each >> job_.tile_shift; }

  /// This thread's adjacent rows, divided by their diagonals.
  __forceinline__ __device__ std::array<Row<T>, each> load() const {
    shared_.unsafe[threadIdx.x] = false;
    std::array<Row<T>, each> rows;
    unroll<each>([&](int k) TACIT_INLINE_LAMBDA {
      const Place at = fetched(k);
      rows[k] = exists(at) ? system_of(at).row(row_of(at)) : identity_row<T>();
    });
    unroll<each>([&](int k) TACIT_INLINE_LAMBDA { rows[k] = Segment<T>::of_row(rows[k]).last; });
    deal_out<&Row<T>::lower>(rows);
    deal_out<&Row<T>::upper>(rows);
    deal_out<&Row<T>::rhs>(rows);
    return rows;
  }

  /// Returns whether all threads of this one's system vote that it is safe, and if so writes its answers.
  __forceinline__ __device__ bool store(const Column& x, bool safe) const {
    unroll<each>([&](int k) TACIT_INLINE_LAMBDA { owned(k) = x[k]; });
    if (!safe) shared_.unsafe[own_system()] = true;
    __syncthreads();
    unroll<each>([&](int k) TACIT_INLINE_LAMBDA {
      const Place at = fetched(k);
      if (exists(at) && !shared_.unsafe[at.system]) system_of(at).rhs[row_of(at) * job_.systems.row_stride] = slot(at);
    });
    return !shared_.unsafe[own_system()];
  }

 private:
  struct Place {
    int system;
    int row;
  };

  __device__ Place fetched(int k) const {
    const int element = k * static_cast<int>(blockDim.x) + static_cast<int>(threadIdx.x);
    if (job_.systems.system_stride < job_.systems.row_stride)
      return {element & ((1 << job_.system_shift) - 1), element >> job_.system_shift};
    return {element >> job_.tile_shift, element & ((1 << job_.tile_shift) - 1)};
  }
  __device__ bool exists(Place at) const { return at.row < rows_ && first_system_ + at.system < job_.systems.count; }
  __device__ Systems<T> system_of(Place at) const { return job_.systems.one(first_system_ + at.system); }
  __device__ Index row_of(Place at) const { return (index_ << job_.tile_shift) + at.row; }

  /// The gaps spread the threads, and the systems of an interleaved tile, over the banks.
  __device__ T& slot(unsigned element) const { return shared_.column[element + element / each + element / 128]; }
  __device__ T& slot(Place at) const { return slot((at.system << job_.tile_shift) + at.row); }
  __device__ T& owned(int k) const { return slot(threadIdx.x * each + k); }

  template <T Row<T>::*Entry>
  __forceinline__ __device__ void deal_out(std::array<Row<T>, each>& rows) const {
    unroll<each>([&](int k) TACIT_INLINE_LAMBDA { slot(fetched(k)) = rows[k].*Entry; });
    __syncthreads();
    unroll<each>([&](int k) TACIT_INLINE_LAMBDA { rows[k].*Entry = owned(k); });
    __syncthreads();
  }

  const Job<T>& job_;
  Shared& shared_;
  Index first_system_;
  Index index_;
  int rows_;
};

/// The trees over a tile's rows.
template <class T>
class TileTrees {
 public:
  PivotWatch<RealOf<T>> watch;

  __device__ explicit TileTrees(const Tile<T>& tile)
      : tile_(tile),
        lanes_{lesser(tile.threads_per_system(), int{warp_lanes})},
        warps_{tile.threads_per_system() / lanes_.lanes} {}

  /// Every thread gets its system's segment.
  __forceinline__ __device__ Segment<T> reduce(const Row<T>* rows, Segment<T>* of_warps) {
    constexpr int each = Tile<T>::each;
    const int filled_threads = (tile_.rows() + each - 1) / each;
    Segment<T> segment = registers_.reduce(rows, tile_.rows() - tile_.thread() * each, watch);
    segment = lanes_.reduce(segment, filled_threads - (tile_.thread() & -warp_lanes), watch);
    if (warps_.lanes == 1) return segment;
    // Every warp reduces the segments of all, which saves a second barrier.
    if (this_lane() == 0) of_warps[warp()] = segment;
    __syncthreads();
    segment = of_warps[(warp() & -warps_.lanes) + (this_lane() & (warps_.lanes - 1))];
    return warps_.reduce(segment, (filled_threads + warp_lanes - 1) / warp_lanes, watch);
  }

  __forceinline__ __device__ typename Tile<T>::Column substitute(Bounds<T> bounds) const {
    if (warps_.lanes > 1) {
      bounds = warps_.substitute(bounds);
      bounds = {from_lane(bounds.before, warp()), from_lane(bounds.last, warp())};
    }
    typename Tile<T>::Column x;
    registers_.substitute(lanes_.substitute(bounds), x.data());
    return x;
  }

 private:
  __device__ static int warp() { return static_cast<int>(threadIdx.x / warp_lanes); }

  const Tile<T>& tile_;
  RegisterTree<T, Tile<T>::each> registers_;
  LaneTree<T> lanes_;
  LaneTree<T> warps_;
};

/// Weak dominance by rows, to rounding, is what makes cyclic reduction stable.
template <class T, std::size_t Rows>
__forceinline__ __device__ bool dominant(const std::array<Row<T>, Rows>& unit_rows) {
  bool all = true;
  unroll<Rows>([&](int k) TACIT_INLINE_LAMBDA {
    all &= modulus(unit_rows[k].lower) + modulus(unit_rows[k].upper) <= 1 + 4 * epsilon<RealOf<T>>;
  });
  return all;
}

template <class T>
__global__ void __launch_bounds__(most_tile_threads<T>)
    reduce_tiles(const __grid_constant__ Job<T> job, TilePass pass) {
  __shared__ typename Tile<T>::Shared shared;
  const Tile<T> tile(job, shared);
  const Index system = tile.first_system() + tile.own_system();
  const Index place = system * job.tiles + tile.index();
  if (pass == TilePass::reduce && job.method == TACIT_GTSV_DECOUPLED && job.routes[system] == first_choice) return;
  if (pass == TilePass::interior && job.routes[system] == unsolved) return;

  const auto rows = tile.load();
  bool safe = job.options.forced() || dominant(rows);
  TileTrees<T> trees(tile);
  const Segment<T> segment = trees.reduce(rows.data(), shared.of_warps.data());
  if (pass == TilePass::reduce) {
    if (threadIdx.x == 0) job.segments[place] = segment;
    if (!safe || !job.accepts(trees.watch)) job.fall_back(system, unsolved);
    return;
  }

  const auto x =
      trees.substitute(pass == TilePass::whole ? segment.close(trees.watch) : job.bounds_of(system, tile.index()));
  unroll<Tile<T>::each>([&](int k) TACIT_INLINE_LAMBDA { safe &= is_finite(x[k]); });
  const bool solved = tile.store(x, safe && job.accepts(trees.watch));
  if (tile.thread() != 0 || system >= job.systems.count) return;
  if (pass == TilePass::interior) job.tile_unsolved[place] = !solved;
  if (!solved) job.fall_back(system, pass == TilePass::whole ? unsolved : tiles_unsolved);
}

}  // namespace tacit::tridiagonal
