// Finds the cells of a row that lie near a wall that is modelled, and how that wall lies.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "solvers/lbm/mesh/layout.hpp"
#include "solvers/lbm/mesh/level.hpp"
#include "solvers/lbm/physics/wall_layer.hpp"

namespace tacit::lbm {

/// A link that ends on a body, or on a face of the box that is a wall.
struct WallContact {
  Index x;
  int direction;
  Hit hit;
  std::optional<int> face;
  double push_share;
};

struct LayerCell {
  Index3 at;
  CellAddress address;
  NearWall<double> wall;           ///< Without the velocity of a face.
  std::optional<int> moving_face;  ///< If the wall is one.
  std::vector<SlipLink> links;     ///< They lack the number of their slip.
};

/// In the order of the row.
std::vector<LayerCell> find_layer_cells(const Level& level, Index3 row, std::span<const Span> spans,
                                        std::vector<WallContact> contacts);

}  // namespace tacit::lbm
