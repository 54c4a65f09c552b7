// The loops around a solver's physics: `update(step, cell)` returns a cell's value after that step.
#pragma once

#include "core/errors.hpp"
#include "grid/grid_field.hpp"

namespace tacit::grid {

/// A .cu file instantiates this from cell_loop.cuh. It is weak, so that a build without CUDA needs no stand-in.
template <class Update>
[[gnu::weak]] DeviceSweep device_cell_loop(const FieldView& target, const Update& update, gpu::Device& device);

/// The work of a sweep that gives each cell of `target` its next value, on threads or on the GPU.
template <class Update>
SweepWork cell_loop(const GridField& target, const Update& update) {
  if (target.device() != nullptr) {
    const auto on_device = &device_cell_loop<Update>;
    expect(on_device != nullptr, "a .cu file instantiates device_cell_loop for this update");
    return on_device(target.view(), update, *target.device());
  }
  return [view = target.view(), update](const Piece& piece, Index step) {
    // As a local, its numbers cannot be among the values written, and so the compiler can vectorise the row.
    const Update local = update;
    const Index length = piece.cells.size().x;
    for_each_row(piece.cells, [&](Index3 first) {
      double* row = &view(step, first);
      for (Index x = 0; x < length; ++x) row[x] = local(step, first + Index3{x, 0, 0});
    });
    view.echo(step, piece.cells);
  };
}

}  // namespace tacit::grid
