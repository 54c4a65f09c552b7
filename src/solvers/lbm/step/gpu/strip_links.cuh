// A warp fills its strip's links before the collision and saves them after it, while their cache lines are at hand.
// The physics is that of links.hpp and wall_links.hpp, as on the CPU.
#pragma once

#include "solvers/lbm/step/gpu/gpu_step.cuh"
#include "solvers/lbm/step/gpu/strips.hpp"

namespace tacit::lbm {

/// Calls visit(record) for this lane's share of `count` records.
template <class Record, class Visit>
__device__ void share_among_lanes(ByColumn<Record> table, std::uint32_t first, std::uint32_t count, Visit visit) {
  // The loop mostly has one round or none.
#ifdef __CUDA_ARCH__
#pragma unroll 1
#endif
  for (std::uint32_t n = lane_number(); n < count; n += warp_lanes) visit(table[first + n]);
}

template <class Stored>
__device__ void fill_copies(const StripView& tables, const Strip& strip, Stored* values, std::uint32_t parity) {
  auto* origin = reinterpret_cast<std::byte*>(values + strip.place);
  const auto at = [&](Index offset) -> Stored& { return *reinterpret_cast<Stored*>(origin + offset); };
  share_among_lanes(tables.copies, strip.first_copy + parity * strip.copies, strip.copies, [&](const SteadyCopy& copy) {
    at(copy.target) = static_cast<Stored>(static_cast<double>(at(copy.source)) + copy.push);
  });
}

/// The same for one kind of a strip's links, given where they and those of the next strip begin.
template <class Record, class Visit>
__device__ void for_my_links(ByColumn<Record> table, const std::array<StripLinks, 2>& links,
                             std::uint32_t StripLinks::*kind, Visit visit) {
  share_among_lanes(table, links[0].*kind, links[1].*kind - links[0].*kind, visit);
}

/// No link reads what another fills, so they need no order.
template <class Stored>
__device__ void fill_own_links(const StripView& tables, std::uint32_t strip, const StepView<Stored>& view,
                               const GeneralWallLink* general_walls) {
  const std::array<StripLinks, 2> links{tables.links[strip], tables.links[strip + 1]};
  const Populations<Stored> g = view.populations();
  for_my_links(tables.seam_links, links, &StripLinks::seam_links, [&](const SeamLink& link) {
    fill(CopyRun{link.target, link.buffer, 0, 1, swapped}, 0, 1, g, {});
  });
  for_my_links(tables.changing_copies, links, &StripLinks::changing_copies,
               [&](const CopyRun& link) { fill(link, 0, 1, g, view.drive()); });
  for_my_links(tables.walls, links, &StripLinks::walls, [&](const WallLink& link) {
    if (!link.cut.is_halfway()) fill(link, g.array(link.cut.direction()), g.array(opposite(link.cut.direction())));
  });
  for_my_links(tables.general_walls, links, &StripLinks::general_walls,
               [&](Index n) { g[general_walls[n].slot] = returning(general_walls[n], g); });
}

/// All lanes call it, once every link has been filled.
template <class Stored>
__device__ void add_slips(const StripView& tables, std::uint32_t strip, const StepView<Stored>& view) {
  if (tables.slip_starts == nullptr) return;
  const std::uint32_t first = tables.slip_starts[strip];
  const Populations<Stored> g = view.populations();
  share_among_lanes(tables.slip_links, first, tables.slip_starts[strip + 1] - first,
                    [&](const SlipLink& link) { add_slip(link, tables.slips, g.array(link.direction)); });
  __syncwarp();
}

/// All lanes call it, after their collisions.
template <class Stored>
__device__ void save_walls(const StripView& tables, std::uint32_t strip, const StepView<Stored>& view,
                           GeneralWallLink* general_walls) {
  const std::array<StripLinks, 2> links{tables.links[strip], tables.links[strip + 1]};
  if (links[0].walls == links[1].walls && links[0].general_walls == links[1].general_walls) return;
  __syncwarp();
  const Populations<Stored> g = view.populations();
  for_my_links(tables.walls, links, &StripLinks::walls, [&](const WallLink& link) { save_wall(link, g); });
  for_my_links(tables.general_walls, links, &StripLinks::general_walls, [&](Index n) { save(general_walls[n], g); });
}

}  // namespace tacit::lbm
