#include "solvers/lbm/results/wetted_surface.hpp"

namespace tacit::lbm {
namespace {

/// Calls visit(cell, cut, lip).
template <class Visit>
void for_each_body_link(const Mesh& mesh, Visit visit) {
  for (const Piece& piece : mesh.layout.pieces(std::numeric_limits<Index>::max()))
    mesh.for_each_wall_link(piece, [&](const WallLink& link, Index3 cell) { visit(cell, link.cut, Lip{}); });
  for (const GeneralWallLink& link : mesh.general_walls.items) {
    if (link.cut.body() != Cut::no_body) visit(Index3{link.cell.x, link.cell.y, link.cell.z}, link.cut, link.lip);
  }
}

void add_level(const LocalLevel& local, const Communicator& ranks, std::vector<WettedSurface>& surfaces) {
  const Level& level = local.level;
  const PressureDatum& datum = level.flow.datum;
  const double highest = datum.most_hydrostatic(level.flow.grid.size);  // keeps terms within ±1
  std::vector<BodyLoad> uniform(surfaces.size());
  std::vector<BodyLoad> hydrostatic(surfaces.size());
  std::vector<ExactSum> areas(surfaces.size());
  for_each_body_link(local.mesh, [&](Index3 cell, Cut cut, const Lip& lip) {
    const int body = cut.body();
    const double w = weight(level.flow.q, cut.direction());
    const Point on_face = lip.momentum(directions[cut.direction()].velocity, weight(level.flow.q, 0));
    areas[body].add(6 * w);
    add_link_load(uniform[body], level.frames[body], cell, cut, {w, w, on_face});
    if (highest == 0) return;
    const Point wall = centre_of(cell) + cut.fraction() * to_point(velocity(cut.direction()));
    const double population = w * datum.hydrostatic(level.to_coarsest(wall)) / highest;
    add_link_load(hydrostatic[body], level.frames[body], cell, cut, {population, population, population / w * on_face});
  });
  sum_over_ranks(uniform, ranks);
  sum_over_ranks(hydrostatic, ranks);
  ranks.sum(areas);

  const Units& units = level.units;
  for (std::size_t body = 0; body < surfaces.size(); ++body) {
    WettedSurface& surface = surfaces[body];
    surface.per_excess = surface.per_excess + to_force_torque(uniform[body], level, body);
    surface.buoyancy =
        surface.buoyancy + 3 * highest / units.pressure() * to_force_torque(hydrostatic[body], level, body);
    const double area = areas[body].value() * units.area();
    surface.area += area;
    if (area > 0) surface.cell_size += area / surface.area * (units.length - surface.cell_size);
  }
}

Point to_vector(const ExactSum* sums) { return {sums[0].value(), sums[1].value(), sums[2].value()}; }

}  // namespace

void sum_over_ranks(std::vector<BodyLoad>& loads, const Communicator& ranks) {
  std::vector<ExactSum> sums;
  for (const BodyLoad& load : loads) sums.insert(sums.end(), load.begin(), load.end());
  ranks.sum(sums);
  for (std::size_t n = 0; n < sums.size(); ++n) loads[n / load_sums][n % load_sums] = sums[n];
}

ForceTorque to_force_torque(const BodyLoad& load, const Level& level, std::size_t body) {
  const Units& units = level.units;
  return {units.force() * to_vector(load.data()),
          units.force() * units.length / level.frames[body].arm_scale * to_vector(&load[3])};
}

std::vector<WettedSurface> measure_wetted_surfaces(const Hierarchy& hierarchy, const Communicator& ranks) {
  std::vector<WettedSurface> surfaces(hierarchy.local_levels().front().level.frames.size());
  if (surfaces.empty()) return surfaces;
  for (const LocalLevel& local : hierarchy.local_levels()) add_level(local, ranks, surfaces);
  return surfaces;
}

}  // namespace tacit::lbm
