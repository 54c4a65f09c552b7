#include "solvers/lbm/mesh/level.hpp"

#include "solvers/lbm/case/spin.hpp"

namespace tacit::lbm {
namespace {

/// The τ − ½ that gives a cell Reynolds number of 2, at which the grid resolves any eddy.
double resolved_excess(const FlowCase& flow) { return 3 * flow.lattice_velocity / 2; }

/// At a fixed Λ, TRT's odd moments relax ever more slowly as τ nears ½, and then grow behind a seam. So where a coarser
/// level is not resolved, its odd time shrinks with its even one.
double share_of_magic_product(const FlowCase& flow, double relaxation_time) {
  return std::pow(std::min((relaxation_time - 0.5) / resolved_excess(flow), 1.0), 2);
}

/// Advection feeds the mode that the central rule leaves undamped, so creeping flow needs none. More than this would
/// move the wall at a low viscosity.
double needed_damping(const FlowCase& flow, const Body& body, int level) {
  const double for_stream = std::min(flow.cell_reynolds(level) - 0.5, 1.0) / 40;
  return std::max(for_stream, std::min(rim_speed(body, flow.units) / flow.units.velocity(), 0.3));
}

}  // namespace

Level::Level(const FlowCase& flow_case, const Octree& octree, int level)
    : flow(flow_case),
      tree(octree),
      number(level),
      grid(tree.grid(level)),
      units(flow.units),
      relaxation(flow.relaxation),
      wall_viscosity(flow.top_lattice_speed() / cell_reynolds()),
      geometry(flow.geometry(level)),
      faces(flow, level),
      sponge(flow, grid, level) {
  const double shrunk = std::ldexp(1, -level);
  units.length *= shrunk;
  units.time *= shrunk;
  relaxation.time = 0.5 + (relaxation.time - 0.5) / shrunk;
  relaxation.acceleration = shrunk * relaxation.acceleration;
  relaxation.magic_product = magic_product(relaxation.time);
  if (flow.thinning) thinning = flow.thinning->in_units(units.length, units.time);

  const Point size = to_point(grid.size);
  for (const Body& body : flow.bodies) {
    BodyFrame& frame = frames.emplace_back(BodyFrame{from_coarsest(body.pivot), units.time * body.spin});
    for (int axis = 0; axis < flow.dimensions(); ++axis) frame.period[axis] = grid.periodic[axis] ? size[axis] : 0;
    wall_damping.push_back(needed_damping(flow, body, level));
    frame.arm_scale = std::ldexp(1, -1 - std::ilogb(norm(frame.pivot) + norm(size)));
  }
}

double Level::magic_product(double relaxation_time) const {
  const bool is_finest = number + 1 == tree.levels();
  return flow.relaxation.magic_product * (is_finest ? 1 : share_of_magic_product(flow, relaxation_time));
}

Absorption Level::absorption(int face) const {
  const FlowScales& scales = flow.scales;
  const bool is_outflow = flow.faces[face].kind == FaceKind::outflow;
  // A flux that pressure or a force builds up must not be held back, and it starts without a bang.
  if (!scales.has_inlet && (scales.is_pushed || !is_outflow)) return {};
  return {static_cast<float>(sound_speed / static_cast<double>(grid.size[face / 2])), !is_outflow,
          units.steps_until(scales.constant_from)};
}

std::optional<int> Level::opening_at(Point point, Index3 link) const {
  constexpr double tolerance = 0.005;  // above what welding moves a mesh by
  for (int n = 0; n < std::ssize(flow.openings); ++n) {
    const CrossSection& section = *flow.openings[n].section;
    if (dot(to_point(link), section.normal()) < -1e-6 && section.aperture().touches(to_coarsest(point), tolerance))
      return n;
  }
  return std::nullopt;
}

Point Level::to_coarsest(Point point) const {
  for (int axis = 0; axis < flow.dimensions(); ++axis) point[axis] = std::ldexp(point[axis], -number);
  return point;
}

Point Level::from_coarsest(Point point) const {
  for (int axis = 0; axis < flow.dimensions(); ++axis) point[axis] = std::ldexp(point[axis], number);
  return point;
}

}  // namespace tacit::lbm
