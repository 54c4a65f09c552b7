#include "solvers/lbm/results/voxels.hpp"

#include <fmt/format.h>

#include "core/text.hpp"
#include "geometry/bodies/images.hpp"
#include "solvers/lbm/case/faceted_body.hpp"
#include "solvers/lbm/case/motion.hpp"
#include "solvers/lbm/case/opening_reader.hpp"

namespace tacit::lbm {
namespace {

/// Calls visit(the row's first cell, part).
template <class Visit>
void for_each_row_part(const Geometry& geometry, const Box& cells, Visit visit) {
  const Geometry near = geometry.near(cells);
  for_each_row(cells, [&](Index3 row) {
    for (const RowPart& part : near.scan_row(row, cells.hi.x)) visit(row, part);
  });
}

Index cells_inside(const Body& body, const Grid& grid) {
  Index count = 0;
  for_each_row_part(Geometry({{body.shape, body.holds_fluid}}, grid), bodies::cells_around(bounds(body.shape), grid),
                    [&](Index3, const RowPart& part) {
                      if (part.body.has_value() != body.holds_fluid) count += part.end - part.begin;
                    });
  return count;
}

std::vector<bodies::Solid> solids_at_start(const FlowCase& flow) {
  std::vector<bodies::Solid> solids = flow.solids();
  for (auto solid = solids.begin(); const Body& body : flow.bodies) {
    if (body.motion)
      *solid = {shifted(body.shape, body.motion->placements.front().centre - body.motion->centre), false};
    ++solid;
  }
  return solids;
}

GlobalArray swept_cells(const FlowCase& flow) {
  GlobalArray array{"swept", "1 in cells that a moving body passes through", "1", NumberType::u8};
  array.size = flow.grid.size;
  array.owned = {flow.grid.box()};
  array.read = [all = flow.bodies](const Box& cells, std::span<double> values) {
    for_each_cell(cells, [&](Index3 cell) {
      const auto passes = [&](const Body& body) {
        return body.motion && body.motion->comes_within(0.5, centre_of(cell));
      };
      values[cells.offset_of(cell)] = std::ranges::any_of(all, passes) ? 1 : 0;
    });
  };
  return array;
}

/// The largest first.
void list_holes(const surface::Surface& mesh, const Units& units,
                std::vector<std::pair<std::string, std::string>>& facts) {
  constexpr Index most_listed = 100;
  std::vector<surface::Hole> holes(mesh.holes().begin(), mesh.holes().end());
  std::ranges::stable_sort(holes, std::greater(), [](const surface::Hole& hole) { return norm(hole.area); });
  for (Index n = 0; n < std::min(std::ssize(holes), most_listed); ++n)
    facts.emplace_back("hole", describe_hole(holes[n], units));
  if (std::ssize(holes) > most_listed)
    facts.emplace_back("", "and " + counted(std::ssize(holes) - most_listed, "smaller hole"));
}

}  // namespace

std::vector<std::pair<std::string, std::string>> describe_meshes(const FlowCase& flow) {
  std::vector<std::pair<std::string, std::string>> facts;
  for (const Body& body : flow.bodies) {
    const auto* shape = std::get_if<Faceted>(&body.shape);
    if (shape == nullptr) continue;
    const surface::Surface& mesh = shape->original();
    const Index cells = cells_inside(body, flow.grid);
    if (flow.dimensions() == 2) {
      facts.emplace_back("outline",
                         fmt::format("{}: size {}", printable(body.name), describe_extent(mesh.bounds(), flow.units)));
      facts.emplace_back("", fmt::format("area {:.7g}; voxel area {:.7g}, in {}",
                                         flow.units.volume() * mesh.volume() / mesh.bounds().size().z,
                                         flow.units.volume() * static_cast<double>(cells), counted(cells, "cell")));
      continue;
    }
    facts.emplace_back("mesh",
                       fmt::format("{}: {}, {}", printable(body.name), counted(mesh.triangle_count(), "triangle"),
                                   counted(mesh.open_edges(), "open edge")));
    facts.emplace_back("", "size " + describe_extent(mesh.bounds(), flow.units));
    facts.emplace_back("", fmt::format("volume {:.7g}; voxel volume {:.7g}, in {}", flow.units.volume() * mesh.volume(),
                                       flow.units.volume() * static_cast<double>(cells), counted(cells, "cell")));
    list_holes(mesh, flow.units, facts);
  }
  return facts;
}

Snapshot voxel_snapshot(const FlowCase& flow) {
  Snapshot snapshot{"voxels"};
  for (int axis = 0; axis < flow.dimensions(); ++axis) {
    snapshot.axes.push_back(
        {std::string(1, "xyz"[axis]), flow.grid.size[axis], flow.units.min[axis], flow.units.length});
  }
  const auto geometry = std::make_shared<const Geometry>(solids_at_start(flow), flow.grid);
  const auto add = [&](GlobalArray array, int (*value_of)(const RowPart&)) {
    array.size = flow.grid.size;
    array.owned = {flow.grid.box()};
    array.read = [=](const Box& cells, std::span<double> values) {
      for_each_row_part(*geometry, cells, [&](Index3 row, const RowPart& part) {
        std::fill_n(&values[cells.offset_of({part.begin, row.y, row.z})], part.end - part.begin, value_of(part));
      });
    };
    snapshot.arrays.push_back(std::move(array));
  };
  add({"solid", "1 in bodies, 0 in the fluid", "1", NumberType::u8},
      [](const RowPart& part) { return part.body ? 1 : 0; });
  add({"body", "the number of the body, from 1; 0 in the fluid", "1",
       flow.bodies.size() < 256 ? NumberType::u8 : NumberType::f32},
      [](const RowPart& part) { return part.body.value_or(bodies::no_body) == bodies::no_body ? 0 : *part.body + 1; });
  add({"beside_wall", "1 in fluid cells within a link of a surface", "1", NumberType::u8},
      [](const RowPart& part) { return part.beside_wall ? 1 : 0; });
  if (flow.has_moving_bodies()) snapshot.arrays.push_back(swept_cells(flow));
  return snapshot;
}

}  // namespace tacit::lbm
