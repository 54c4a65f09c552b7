// Makes the table from which the kernels look a moving body up.
#pragma once

#include "engine/graph/thread_pool.hpp"
#include "solvers/lbm/case/motion.hpp"
#include "solvers/lbm/physics/moving_cells.hpp"

namespace tacit::lbm {

struct TabulatedBody {
  std::vector<BodyTable::Brick> bricks;
  std::vector<std::uint8_t> gaps;
  std::vector<std::uint8_t> fills;
  std::vector<Vec3<std::int8_t>> plates;
  Box brick_box;

  /// place(list) gives its first item, where the kernels see it.
  template <class Place>
  BodyTable view(Place place) const {
    BodyTable table{place(bricks), place(gaps), place(fills), plates.empty() ? nullptr : place(plates)};
    for (int axis = 0; axis < 3; ++axis) {
      table.count[axis] = static_cast<int>(brick_box.size()[axis]);
      table.corner[axis] = static_cast<float>(BodyTable::brick_cells * brick_box.lo[axis]);
    }
    return table;
  }
};

/// The core lies `inset` cells of the level within the surface. A plate's is at least one cell thick, so that it is
/// tight however it lies, but no wider for that.
TabulatedBody tabulate(const Motion& motion, const FlowCase& flow, int level, double inset, ThreadPool& pool);

/// The share of the usual layer that lies on the faces of the thinnest plates.
inline constexpr double thinnest_layer = 0.4;

/// An estimate of its size.
double table_bytes(const Motion& motion, int dimensions, int level);

}  // namespace tacit::lbm
