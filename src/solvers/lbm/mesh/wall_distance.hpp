#pragma once

#include <optional>

#include "solvers/lbm/mesh/level.hpp"

namespace tacit::lbm {

/// From the points of a level to the nearest body, or face of the box of a kind that counts.
class WallDistance {
 public:
  explicit WallDistance(const Level& level, bool (*counts)(FaceKind) = is_wall) : level_(level), counts_(counts) {}

  struct Nearest {
    double distance;  ///< Infinite if there is no wall.
    std::optional<int> face;
  };

  Nearest from(Point point) const;
  /// Into the fluid. It is zero where two walls are equally near.
  Point normal(Point point, const Nearest& nearest) const;

 private:
  const Level& level_;
  bool (*counts_)(FaceKind);
};

}  // namespace tacit::lbm
