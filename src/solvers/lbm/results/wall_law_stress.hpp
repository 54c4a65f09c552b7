// The friction on a body where its wall is modelled. The momentum that single links exchange tells nothing of it there:
// fluid that slips along the steps of a wall carries hundreds of times as much across them, to and fro.
#pragma once

#include <optional>

#include "solvers/lbm/step/local_level.hpp"

namespace tacit::lbm {

/// Of one level on this rank, in lattice units.
class WallLawStress {
 public:
  explicit WallLawStress(const LocalLevel& local);

  struct Friction {
    Point normal;
    Point stress;

    /// The force on a link's share of the wall.
    Point on(Point area) const { return std::max(-dot(area, normal), 0.0) * stress; }
  };

  /// The number of a cell's slip, or LayerExtras::none.
  std::int32_t find(Vec3<std::int32_t> cell) const;

  void measure(Index step);
  /// Absent while the wall does not slip there.
  std::optional<Friction> friction(std::int32_t slip) const;

 private:
  const LocalLevel& local_;
  std::vector<std::int32_t> by_place_;  ///< The slips' numbers, sorted by their cells.
  // By slip.
  std::vector<std::uint32_t> layer_cells_;
  std::vector<Stretch> cells_;
  std::vector<Moments<double>> moments_;
};

}  // namespace tacit::lbm
