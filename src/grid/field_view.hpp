#pragma once

#include "core/box.hpp"

namespace tacit::grid {

/// How a kernel sees a rank's part of a GridField: by step and by global index.
struct FieldView {
  double* values;
  Box stored;        ///< The rank's block with its ghosts.
  Index3 period;     ///< Along the axes on which the block is its own neighbour; otherwise 0.
  Box without_echo;  ///< The cells that are none of its own ghosts.

  /// The value after so many steps. The field holds two successive steps.
  TACIT_HD double& operator()(Index step, Index3 cell) const {
    const Index3 size = stored.size();
    return values[(step & 1) * size.x * size.y * size.z + stored.offset_of(cell)];
  }

  /// Calls visit(shift) for each way from a cell to a ghost that may stand for it, and for the shift 0.
  template <class Visit>
  TACIT_HD void for_each_shift(Visit visit) const {
    const Index3 stride{period.x > 0 ? period.x : 1, period.y > 0 ? period.y : 1, period.z > 0 ? period.z : 1};
    for (Index z = -period.z; z <= period.z; z += stride.z) {
      for (Index y = -period.y; y <= period.y; y += stride.y) {
        for (Index x = -period.x; x <= period.x; x += stride.x) visit(Index3{x, y, z});
      }
    }
  }

  /// Copies a cell into the block's own ghosts that stand for it. Whoever writes a cell does this too, so a periodic
  /// axis that is not split costs neither a message nor a task.
  TACIT_HD void echo(Index step, Index3 cell) const {
    for_each_shift([&](Index3 shift) {
      if (stored.contains(cell + shift)) (*this)(step, cell + shift) = (*this)(step, cell);
    });
  }

  void echo(Index step, const Box& cells) const {
    for_each_remainder(cells, without_echo,
                       [&](const Box& rim) { for_each_cell(rim, [&](Index3 cell) { echo(step, cell); }); });
  }
};

}  // namespace tacit::grid
