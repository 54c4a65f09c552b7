// The kernel that takes a sweep's strips through a step. The physics is that of collision.hpp, as on the CPU.
#pragma once

#include "solvers/lbm/physics/collision.hpp"
#include "solvers/lbm/step/gpu/scaled_trt.cuh"
#include "solvers/lbm/step/gpu/strip_links.cuh"

namespace tacit::lbm {

static_assert(strips_per_block * warp_lanes == gpu::block_threads);

/// Whether a level's step is odd, which is all that the strips need to know of it.
class Parity {
 public:
  /// Only the coarsest level can take an odd number of steps before a graph is launched again.
  Parity(gpu::StepNumber run_step, Substep substep)
      : first_step_(run_step.first),
        mask_(substep.level == 0 ? 1 : 0),
        offset_(static_cast<std::uint32_t>(substep.of(run_step.offset) & 1)) {}

  __device__ std::uint32_t value() const { return (static_cast<std::uint32_t>(*first_step_) & mask_) ^ offset_; }

 private:
  const Index* first_step_;
  std::uint32_t mask_;
  std::uint32_t offset_;
};

/// A level's arrays. As arguments of a kernel these pointers take no registers, and make an address one instruction.
template <int Q, class Stored>
struct Arrays {
  /// The array at rest, and the first of each pair of opposite directions.
  using Pairs = std::array<Stored*, Q / 2 + 1>;

  explicit Arrays(const StepView<Stored>& view)
      : stride(static_cast<std::uint32_t>(view.direction_stride)), parity(view.run_step, view.substep) {
    for (int pair = 0; pair <= Q / 2; ++pair)
      sources[pair] = targets[pair] = view.values + std::max(2 * pair - 1, 0) * view.direction_stride;
  }

  Pairs sources;
  Pairs targets;  ///< The same. If nvcc knew that, it would keep all addresses in registers during the collision.
  std::uint32_t stride;
  Parity parity;
};

/// Populations::written() for one cell, in 32 bits. They can number the places of the two arrays of a pair.
class CellSlots {
 public:
  __device__ CellSlots(CellAddress relative, std::uint32_t place, std::uint32_t parity, std::uint32_t stride)
      : relative_(relative), at_rest_(place), odd_(place + parity * stride), even_(place + (parity ^ 1U) * stride) {}

  template <int I, class Pairs>
  __device__ auto* written(const Pairs& arrays) const {
    constexpr Index3 corner = corner_of(I);
    const std::uint32_t origin = (I == 0 ? at_rest_ : I % 2 == 1 ? odd_ : even_) + static_cast<std::uint32_t>(corner.x);
    return arrays[(I + 1) / 2] + (origin + relative_.rows[corner.y + 2 * corner.z]);
  }

 private:
  CellAddress relative_;
  std::uint32_t at_rest_;
  std::uint32_t odd_;
  std::uint32_t even_;
};

/// Calls put(I, value) with each population after the collision, as it is stored.
template <class Rule, class Stored, std::size_t Q, class Put>
__device__ void collide_stored(const Rule& collide, const std::array<Stored, Q>& stored, Put put) {
  using Real = Arithmetic<Stored>;
  std::array<Real, Q> values;
  unroll<Q>([&](auto i) { values[i] = static_cast<Real>(stored[i]); });
  collide(values, [&](auto i, Real value) { put(i, static_cast<Stored>(value)); });
}

template <int Q, bool Forced, class Put>
__device__ void collide_stored(const ScaledTrt<Q, Forced>& collide, const std::array<Half, std::size_t{Q}>& stored,
                               Put put) {
  collide(stored, put);
}

template <int Q, class Stored, class Rule>
__device__ void collide_one_cell(const Arrays<Q, Stored>& arrays, const CellSlots& slots, const Rule& rule) {
  std::array<Stored, Q> cell;
  unroll<Q>([&](auto i) { cell[i] = *slots.written<opposite(i)>(arrays.sources); });
  collide_stored(rule, cell, [&](auto i, Stored value) { *slots.written<i>(arrays.targets) = value; });
}

/// The first cell's results wait for the second's, so that each address serves both.
template <int Q, class Stored, class Rule>
__device__ void collide_two_cells(const Arrays<Q, Stored>& arrays, const CellSlots& slots, bool has_second,
                                  const Rule& rule) {
  std::array<Stored, Q> first;
  std::array<Stored, Q> second;
  unroll<Q>([&](auto i) {
    const Stored* slot = slots.written<opposite(i)>(arrays.sources);
    first[i] = slot[0];
    second[i] = has_second ? slot[warp_lanes] : Stored{};
  });
  std::array<Stored, Q> results;
  collide_stored(rule, first, [&](auto i, Stored value) { results[i] = value; });
  collide_stored(rule, second, [&](auto i, Stored value) {
    Stored* slot = slots.written<i>(arrays.targets);
    slot[0] = results[i];
    if (has_second) slot[warp_lanes] = value;
  });
}

/// How many blocks a multiprocessor should hold, which limits the registers of a thread: 48 for five, 64 for four.
/// They are chosen so that no kernel spills on sm_80 or sm_90.
template <int Q, class Stored, class Rule, bool Linked>
constexpr int resident_blocks() {
  constexpr bool varies = std::is_same_v<Rule, VaryingTrt<Q, float, float>>;
  if (sizeof(Stored) == 8) return Q == 9 ? 3 : 2;
  if (cells_per_thread(Q, sizeof(Stored)) == 2)
    return Q == 9 || std::is_same_v<Rule, ScaledTrt<Q, false>> ? 4 : varies ? 2 : 3;
  if (Q == 27) return varies ? 3 : 4;
  return varies || Linked ? 4 : 5;
}

/// A warp for each strip. The last two arguments are for `Linked` strips, which have more links than steady copies.
template <int Q, class Stored, class Rule, bool Linked>
__global__ void __launch_bounds__(gpu::block_threads, (resident_blocks<Q, Stored, Rule, Linked>()))
    collide_cells(const __grid_constant__ Arrays<Q, Stored> arrays, const __grid_constant__ StripView tables,
                  const __grid_constant__ Rule rule, StepView<Stored> view, GeneralWallLink* general_walls) {
  const std::uint32_t warp = blockIdx.x * strips_per_block + threadIdx.x / warp_lanes;
  const Strip strip = tables.strips[warp];
  const std::uint32_t parity = arrays.parity.value();
  const CellSlots slots(tables.shapes.in_group(strip.shape, lane_number()), strip.place, parity, arrays.stride);

  if constexpr (Linked) fill_own_links(tables, warp, view, general_walls);
  fill_copies(tables, strip, view.values, parity);
  __syncwarp();
  if constexpr (Linked) add_slips(tables, warp, view);
  if (lane_number() < strip.cells) {
    if constexpr (cells_per_thread(Q, sizeof(Stored)) == 1) {
      collide_one_cell(arrays, slots, rule);
    } else {
      collide_two_cells(arrays, slots, lane_number() + warp_lanes < strip.cells, rule);
    }
  }
  if constexpr (Linked) save_walls(tables, warp, view, general_walls);
}

/// Returns visit(the collision that these rates ask for, in the form that suits the storage).
template <int Q, class Stored, class Visit>
auto with_gpu_collision(const Relaxation& rates, Visit visit) {
  using Real = Arithmetic<Stored>;
  return with_collision<Q, Real, Real>(rates, [&]<class Rule>(const Rule& rule) {
    constexpr bool forced = std::is_same_v<Rule, UniformTrt<Q, Real, Real, true>>;
    if constexpr (std::is_same_v<Stored, Half> && std::is_same_v<Rule, UniformTrt<Q, Real, Real, forced>>) {
      return visit(ScaledTrt<Q, forced>(rates));
    } else {
      return visit(rule);
    }
  });
}

}  // namespace tacit::lbm
