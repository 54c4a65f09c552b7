#pragma once

#include <vector>

#include "engine/graph/thread_pool.hpp"
#include "geometry/forest/forest.hpp"
#include "solvers/lbm/mesh/face_drive.hpp"
#include "solvers/lbm/mesh/halo_plan.hpp"
#include "solvers/lbm/mesh/layout.hpp"
#include "solvers/lbm/mesh/moving_bodies.hpp"
#include "solvers/lbm/mesh/seam_paths.hpp"
#include "solvers/lbm/mesh/wall_layer_lists.hpp"
#include "solvers/lbm/physics/buoyancy.hpp"
#include "solvers/lbm/physics/cell_sums.hpp"
#include "solvers/lbm/physics/opening_links.hpp"

namespace tacit::lbm {

/// The arrays with a value for each cell, as a Lattice numbers them. The first are the directions.
struct CellArrays {
  explicit CellArrays(const FlowCase& flow)
      : sponge_mean(flow.q),
        earlier_velocity(sponge_mean + (flow.has_sponge() ? flow.dimensions() : 0)),
        means(earlier_velocity + (flow.steady_distance ? flow.dimensions() : 0)),
        force(means + (flow.mean_fields ? MeanArrays{flow.dimensions()}.count() : 0)),
        force_remainder(force + static_cast<int>(flow.forced_axes.size())),
        force_profile(force_remainder + static_cast<int>(flow.forced_axes.size())),
        buoyancy(force_profile + static_cast<int>(flow.forced_axes.size())),
        count(buoyancy + (!flow.is_buoyant()                           ? 0
                          : flow.execution.precision == Precision::f16 ? 2
                                                                       : 1)) {}

  int sponge_mean;       ///< The first component of the momentum that a sponge pulls towards.
  int earlier_velocity;  ///< The first component of the one from which the change is measured.
  int means;             ///< The first of them.
  // Each is the first of one for every forced axis. The profiles are not part of the state.
  int force;
  int force_remainder;
  int force_profile;
  int buoyancy;  ///< In half precision, its remainder follows it.
  int count;
};

/// For loops over links, where velocity() and corner_of() would build their tables again and again.
struct Direction {
  Point velocity;
  Index3 corner;
};
inline constexpr std::array<Direction, 27> directions = [] {
  std::array<Direction, 27> all{};
  for (int i = 0; i < 27; ++i) all[i] = {to_point(velocity(i)), corner_of(i)};
  return all;
}();

/// Links that come from the coarser level, to cells that follow each other.
struct SeamRun {
  Index3 first;
  int direction;
  Index length;
  Slot buffer;  ///< Of the first cell.
};

/// A link that the finer level has a part in.
struct LinkFromFiner {
  Index3 cell;
  Slot target;
  std::vector<PathStart> starts;
};

/// One rank's share of a level: its fluid cells, and the links that do not simply stream.
struct Mesh {
  Layout layout;
  FaceDrive drive;
  HaloPlan halo;
  std::vector<Index> solid_cells;  ///< By body.

  RowLists<CopyRun> copies;
  RowLists<HalfwayLink> halfway_walls;  ///< Need no filling.
  RowLists<WallLink> interpolated_walls;
  RowLists<GeneralWallLink> general_walls;
  WallLayer wall_layer;
  RowLists<OpenCell> open_cells;
  RowLists<OpeningCell> opening_cells;
  std::vector<OpeningReading> opening_readings;
  std::vector<OpeningLink> opening_links;
  RowLists<LeakyCell> leaky_cells;
  std::array<ForceFactor, 3> force_factors;
  std::unique_ptr<const MovingBodies> moving;

  // For the seams to take over.
  std::vector<SeamRun> from_coarser;
  std::vector<LinkFromFiner> from_finer;

  std::span<const OpeningLink> links_of(const OpeningCell& cell) const {
    return std::span(opening_links).subspan(cell.first_link, cell.end_link - cell.first_link);
  }
  /// `extras` is the first of the CellArrays after the directions, where the kernels see it.
  template <class Real>
  CellForce<Real> cell_force(const FlowCase& flow, Real* extras) const {
    const CellArrays arrays(flow);
    CellForce<Real> force;
    for (const int axis : flow.forced_axes) {
      const auto array = [&](int first) {
        return extras + (first + flow.number_of_forced(axis) - flow.q) * layout.direction_stride();
      };
      force[axis] = {array(arrays.force), array(arrays.force_remainder), array(arrays.force_profile),
                     force_factors[axis]};
    }
    return force;
  }
  template <class Real>
  BuoyantForce<Real> buoyant_force(const FlowCase& flow, Real* extras) const {
    if (!flow.is_buoyant()) return {};
    Real* size = extras + (CellArrays(flow).buoyancy - flow.q) * layout.direction_stride();
    return {flow.buoyancy_axis, size, size + layout.direction_stride()};
  }
  std::size_t wall_link_count() const { return halfway_walls.items.size() + interpolated_walls.items.size(); }

  /// What a sweep reads for each fluid cell, with its share of the ghosts and of the links.
  double bytes_per_cell(Index value_bytes) const {
    const std::size_t lists =
        copies.items.size() * sizeof(CopyRun) + general_walls.items.size() * sizeof(GeneralWallLink) +
        halfway_walls.items.size() * sizeof(HalfwayLink) + interpolated_walls.items.size() * sizeof(WallLink);
    return static_cast<double>(layout.value_count() * value_bytes + static_cast<Index>(lists)) /
           static_cast<double>(std::max<Index>(layout.fluid_cells(), 1));
  }

  /// Where a step finds the population that a cell, or the ghost beside it, wrote in the step before.
  Slot sent_by(CellAddress cell, int direction, Index3 ghost = {}) const {
    return Slot::of(cell.link(corner_of(direction, ghost)), direction, layout.direction_stride()).one_step_earlier();
  }
  Slot sent_by(const HaloRequest& request) const {
    return sent_by(layout.find(request.cell).value(), request.direction, request.ghost);
  }

  /// Calls visit(link, x, the cell's address) for the links of one row.
  template <class Link, class Visit>
  void for_each_in_row(const RowLists<Link>& walls, Index row, Visit visit) const {
    const Span* span = layout.spans(row).data();
    for (const Link& link : walls.rows(row)) {
      const auto along = [&] { return link.place - span->address.link(directions[link.direction()].corner); };
      while (along() >= span->end - span->begin) ++span;
      visit(link, span->begin + along(), span->address + along());
    }
  }

  /// Calls visit(link, cell) for the wall links of a piece, each as a WallLink.
  template <class Visit>
  void for_each_wall_link(const Piece& piece, Visit visit) const {
    for_each_row(piece.cells, [&](Index3 first) {
      const auto take = [&](const WallLink& link, Index x, CellAddress /*cell*/) {
        if (x >= first.x && x < piece.cells.hi.x) visit(link, Index3{x, first.y, first.z});
      };
      const Index row = layout.row(piece.block, first);
      for_each_in_row(halfway_walls, row, [&](const HalfwayLink& link, Index x, CellAddress cell) {
        const auto opposite_place =
            static_cast<std::uint32_t>(cell.link(directions[opposite(link.direction())].corner));
        take({link.place, opposite_place, Cut(link.direction(), link.body)}, x, cell);
      });
      for_each_in_row(interpolated_walls, row, take);
    });
  }
};

/// The seams of a level; null where there is none.
struct Seams {
  SeamPaths* to_coarser;
  SeamPaths* to_finer;
};

/// The size of a value, as far as the alignment of rows goes. A warp's accesses are as many values long in half as in
/// single precision, so on a GPU both have the same rows aligned.
inline Index aligned_value_bytes(const FlowCase& flow, bool on_gpu) {
  return std::max<Index>(flow.value_bytes(), on_gpu ? sizeof(float) : 0);
}

/// Does not communicate, so the halo's requests are still to be exchanged.
/// Throws an InputError, on this rank alone, if a face's formula has no value at one of its links.
Mesh build_mesh(const Level& level, const Forest& forest, int rank, Seams seams, ThreadPool& pool, bool on_gpu = false);

}  // namespace tacit::lbm
