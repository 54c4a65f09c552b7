#include "solvers/lbm/results/level_arrays.hpp"

#include <fmt/format.h>

#include <utility>

namespace tacit::lbm {
namespace {

/// Calls visit(open cell, offset in the box) for the cells of a box that lie at a face.
template <class Visit>
void for_each_open_cell(Mesh& mesh, const Box& cells, int face, Visit visit) {
  for (int patch = 0; patch < std::ssize(mesh.layout.patches()); ++patch) {
    for_each_row(intersection(cells, mesh.layout.patches()[patch]), [&](Index3 row) {
      for (OpenCell& open : mesh.open_cells.rows(mesh.layout.row(patch, row))) {
        const Index3 cell{open.x, row.y, row.z};
        if (open.face == face && cells.contains(cell)) visit(open, cells.offset_of(cell));
      }
    });
  }
}

/// Calls visit(slip, offset in the box), once for each of its links.
template <class Visit>
void for_each_slip(Mesh& mesh, const Box& cells, Visit visit) {
  WallLayer& layer = mesh.wall_layer;
  for (int patch = 0; patch < std::ssize(mesh.layout.patches()); ++patch) {
    for_each_row(intersection(cells, mesh.layout.patches()[patch]), [&](Index3 row) {
      for (const SlipLink& link : layer.links.rows(mesh.layout.row(patch, row))) {
        const Index3 cell{layer.slipping_cells[link.slip].x, row.y, row.z};
        if (cells.contains(cell)) visit(layer.slips[link.slip], cells.offset_of(cell));
      }
    });
  }
}

}  // namespace

LevelArrays::LevelArrays(LocalLevel& local, const Forest& forest, int rank, ThreadPool& pool)
    : local_(local), pool_(pool), owned_(forest.blocks_of(local.level.number, rank)) {
  if (forest.tree().levels() == 1) return;
  patchwork_ = std::make_shared<Patchwork>(forest.tree().own_boxes(local.level.number));
  for (const Box& block : std::exchange(owned_, {})) {
    for (const int part : patchwork_->boxes.overlapping(block))
      owned_.push_back(intersection(block, patchwork_->boxes.boxes()[part]));
  }
}

GlobalArray LevelArrays::describe(GlobalArray described, int components) const {
  if (described.type != NumberType::u8) described.type = local_.level.flow.number_type();
  described.size = local_.level.grid.size;
  described.components = components;
  described.owned = owned_;
  described.patchwork = patchwork_;
  return described;
}

GlobalArray LevelArrays::array(GlobalArray described, int components, Fill fill) const {
  described = describe(std::move(described), components);
  described.read = [this, fill = std::move(fill)](const Box& slab, std::span<double> values) {
    std::fill(values.begin(), values.end(), 0);
    fill(slab, local_.mesh.layout.stretches(slab), values);
  };
  return described;
}

GlobalArray LevelArrays::cell_array(GlobalArray described, int number, Index step) const {
  const Index own_step = local_.steps_at(step);
  described.write = [=, this](const Box& slab, std::span<const double> values) {
    local_.lattice->write(local_.mesh.layout.stretches(slab), number, own_step, values);
  };
  return array(std::move(described), 1,
               [=, this](const Box&, std::span<const Stretch> fluid, std::span<double> values) {
                 local_.lattice->read(fluid, number, own_step, values);
               });
}

GlobalArray LevelArrays::mean_outflow(int face) const {
  const int axis = face / 2;
  const Box layer = local_.level.grid.box().border(outward_of(face));
  const auto at_face = [&](const std::vector<Box>& boxes) {
    std::vector<Box> parts;
    for (const Box& box : boxes) {
      if (overlap(box, layer)) parts.push_back(intersection(box, layer));
    }
    return parts;
  };
  // It may be missing: a face can become open on a resume.
  GlobalArray outflow{
      .name = fmt::format("mean_outflow_{}_{}", "xyz"[axis], face % 2 == 0 ? "min" : "max"),
      .long_name = "running mean of the momentum through the face",
      .size = local_.level.grid.size,
      .owned = at_face(owned_),
      .auxiliary = true,
      .patchwork = std::make_shared<Patchwork>(patchwork_ ? at_face(patchwork_->boxes.boxes()) : std::vector{layer})};
  outflow.read = [this, face](const Box& cells, std::span<double> values) {
    std::fill(values.begin(), values.end(), 0);
    for_each_open_cell(local_.mesh, cells, face, [&](const OpenCell& open, Index n) { values[n] = open.mean_outflow; });
  };
  outflow.write = [this, face](const Box& cells, std::span<const double> values) {
    for_each_open_cell(local_.mesh, cells, face, [&](OpenCell& open, Index n) { open.mean_outflow = values[n]; });
  };
  return outflow;
}

GlobalArray LevelArrays::slips() const {
  GlobalArray array = describe({.name = "wall_slip", .long_name = "of the wall model", .auxiliary = true}, 3);
  array.type = NumberType::f32;
  array.read = [this](const Box& cells, std::span<double> values) {
    std::ranges::fill(values, 0);
    for_each_slip(local_.mesh, cells, [&](const Slip& slip, Index n) {
      std::ranges::copy(std::array{slip.x, slip.y, slip.z}, &values[3 * n]);
    });
  };
  array.write = [this](const Box& cells, std::span<const double> values) {
    for_each_slip(local_.mesh, cells, [&](Slip& slip, Index n) {
      for (int axis = 0; axis < 3; ++axis) slip[axis] = static_cast<float>(values[3 * n + axis]);
    });
  };
  return array;
}

std::vector<GlobalArray> LevelArrays::state(Index step) const {
  const FlowCase& flow = local_.level.flow;
  const CellArrays numbers(flow);
  std::vector<GlobalArray> arrays;
  for (int n = 0; n < numbers.force_profile; ++n) {
    GlobalArray described{fmt::format("population_{:02}", n), "f - w after the collision"};
    if (n >= numbers.force) {
      const bool is_remainder = n >= numbers.force_remainder;
      const int axis = flow.forced_axes[n - (is_remainder ? numbers.force_remainder : numbers.force)];
      described = {.name = fmt::format("force_{}{}", is_remainder ? "remainder_" : "", "xyz"[axis]),
                   .long_name = is_remainder ? "lost to rounding so far" : "in the last step",
                   .auxiliary = true};
    } else if (n >= numbers.means) {
      described = {.name = fmt::format("mean_{}", n - numbers.means), .long_name = "over time", .auxiliary = true};
    } else if (n >= numbers.earlier_velocity) {
      described = {.name = fmt::format("earlier_velocity_{}", "xyz"[n - numbers.earlier_velocity]),
                   .long_name = "at the last test for a steady state",
                   .auxiliary = true};
    } else if (n >= numbers.sponge_mean) {
      described = {.name = fmt::format("sponge_mean_{}", "xyz"[n - numbers.sponge_mean]),
                   .long_name = "running mean of the momentum in a sponge",
                   .auxiliary = true};
    }
    arrays.push_back(cell_array(std::move(described), n, step));
  }
  if (flow.is_buoyant() && flow.execution.precision == Precision::f16)
    arrays.push_back(cell_array({"buoyancy_remainder", "lost to rounding so far"}, numbers.buoyancy + 1, step));
  local_.lattice->fetch_open_cells();
  for (int face = 0; face < 6; ++face) {
    if (is_open(flow.faces[face].kind) && local_.level.absorption(face).crossings_per_step > 0)
      arrays.push_back(mean_outflow(face));
  }
  if (flow.models_walls_on(local_.level.number)) {
    local_.lattice->fetch_slips();
    arrays.push_back(slips());
  }
  for (GlobalArray& array : arrays) {
    if (patchwork_) array.name = fmt::format("level{}_{}", local_.level.number, array.name);
  }
  return arrays;
}

}  // namespace tacit::lbm
