#include "lbm/mesh/level.hpp"

namespace tacit::lbm {
namespace {

/// The τ − ½ that gives a cell Reynolds number of 2, at which the grid resolves any eddy.
double resolved_excess(const FlowCase& flow) { return 3 * flow.reference_velocity / flow.units.velocity() / 2; }

/// What a sponge adds to the coarsest level's relaxation time at its face: nothing, if the flow is resolved already.
double sponge_time(const FlowCase& flow) { return std::max(0.5 + resolved_excess(flow) - flow.relaxation.time, 0.0); }

/// At a fixed Λ, TRT's odd moments relax ever more slowly as τ nears ½, and then grow behind a seam. So where a coarser
/// level is not resolved, its odd time shrinks with its even one.
double share_of_magic_product(const FlowCase& flow, double relaxation_time) {
  return std::pow(std::min((relaxation_time - 0.5) / resolved_excess(flow), 1.0), 2);
}

}  // namespace

Level::Level(const FlowCase& flow_case, const Octree& octree, int level)
    : flow(flow_case),
      tree(octree),
      number(level),
      grid(tree.grid(level)),
      units(flow.units),
      relaxation(flow.relaxation),
      geometry(flow.bodies, flow.grid, level),
      faces(flow, level) {
  const double shrunk = std::ldexp(1, -level);
  units.length *= shrunk;
  units.time *= shrunk;
  relaxation.time = 0.5 + (relaxation.time - 0.5) / shrunk;
  relaxation.acceleration = shrunk * relaxation.acceleration;
  if (level + 1 < tree.levels()) relaxation.magic_product *= share_of_magic_product(flow, relaxation.time);
  relaxation.has_sponge = sponge_time(flow) > 0 && std::any_of(flow.faces.begin(), flow.faces.end(),
                                                               [](const Face& face) { return face.sponge > 0; });
  const Point size = to_point(grid.size);
  for (const Body& body : flow.bodies) {
    BodyFrame& frame = frames.emplace_back(BodyFrame{from_coarsest(body.pivot), shrunk * body.spin});
    for (int axis = 0; axis < flow.dimensions(); ++axis) frame.period[axis] = grid.periodic[axis] ? size[axis] : 0;
    frame.arm_scale = std::ldexp(1, -1 - std::ilogb(norm(frame.pivot) + norm(size)));
  }
}

Point Level::from_coarsest(Point point) const {
  for (int axis = 0; axis < flow.dimensions(); ++axis) point[axis] = std::ldexp(point[axis], number);
  return point;
}

std::vector<double> Level::relaxation_times(int axis) const {
  std::vector<double> times(grid.size[axis], axis == 0 ? relaxation.time : 0);
  for (const bool high : {false, true}) {
    const double thickness = std::ldexp(flow.faces[face_number(axis, high)].sponge, number);
    for (Index n = 0; n < std::ssize(times) && static_cast<double>(n) + 0.5 < thickness; ++n) {
      const double depth = 1 - (static_cast<double>(n) + 0.5) / thickness;
      times[high ? std::ssize(times) - 1 - n : n] +=
          std::ldexp(sponge_time(flow), number) * depth * depth * (3 - 2 * depth);
    }
  }
  return times;
}

}  // namespace tacit::lbm
