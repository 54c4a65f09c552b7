#include "lbm/case_checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "lbm/faces.hpp"
#include "lbm/interpolation.hpp"

namespace tacit::lbm {
namespace {

/// Whether a cell within a link's length of the surface of `body` passes the test. Halves the box to find them.
bool any_cell_near(const Geometry& body, const Box& box, const std::function<bool(Index3)>& test) {
  const Point size = to_point(box.size());
  const double distance = body.distance(to_point(box.lo) + 0.5 * size);
  if (std::abs(distance) > norm(size) / 2 + Geometry::link_reach) return false;
  if (box.volume() == 1) return test(box.lo);
  const int axis = size.x >= std::max(size.y, size.z) ? 0 : size.y >= size.z ? 1 : 2;
  const Index middle = (box.lo[axis] + box.hi[axis]) / 2;
  return any_cell_near(body, box.with(axis, box.lo[axis], middle), test) ||
         any_cell_near(body, box.with(axis, middle, box.hi[axis]), test);
}

void check_bodies(const FlowCase& flow, const Geometry& geometry) {
  const Faces faces(flow);
  const auto cuts_a_link = [&](int body, const Geometry& among) {
    return any_cell_near(geometry.only(body), flow.grid.box(), [&](Index3 cell) {
      const Geometry near = among.near(single_cell(cell));
      if (near.body_at(centre_of(cell))) return false;
      for (int i = 1; i < flow.q; ++i) {
        const std::optional<Hit> hit = faces.cut(near, cell, i);
        if (hit && hit->body == body) return true;
      }
      return false;
    });
  };
  const Point middle = 0.5 * to_point(flow.grid.size);
  for (int body = 0; body < std::ssize(flow.bodies); ++body) {
    if (cuts_a_link(body, geometry.only(body))) continue;
    flow.bodies[body].setting.refuse(
        geometry.only(body).distance(middle) < -0.5
            ? "cuts no link, since it leaves no fluid; check its size, its unit and its key `inside`"
            : "cuts no link, so the flow would not notice it; move it into the box, or lower domain.cell_size");
  }
  for (int body = 0; body < std::ssize(flow.bodies); ++body) {
    if (!cuts_a_link(body, geometry))
      flow.bodies[body].setting.refuse("cuts no link, since other bodies cover it; move it or remove it");
  }
}

/// The centres of up to `most` cells along each axis, evenly spread over a box, as far as they are fluid.
struct Sample {
  std::vector<Point> points;
  double cells_per_point;

  Sample(const Box& box, Index most, const Geometry& geometry) {
    const Box picks = intersection({{}, box.size()}, {{}, {most, most, most}});
    cells_per_point = static_cast<double>(box.volume()) / static_cast<double>(picks.volume());
    for_each_row(picks, [&](Index3 pick) {
      const auto cell_of = [&](Index3 picked) {
        for (int axis = 0; axis < 3; ++axis)
          picked[axis] = (2 * picked[axis] + 1) * box.size()[axis] / (2 * picks.hi[axis]);
        return box.lo + picked;
      };
      const Geometry near = geometry.near(single_cell(cell_of(pick)).with(0, box.lo.x, box.hi.x));
      for (; pick.x < picks.hi.x; ++pick.x) {
        if (!near.body_at(centre_of(cell_of(pick)))) points.push_back(centre_of(cell_of(pick)));
      }
    });
  }
};

/// In lattice units.
Point velocity_at(std::array<CaseFormula, 3>& formulas, const Units& units, Point point, double time) {
  Point velocity;
  for (int axis = 0; axis < 3; ++axis)
    velocity[axis] = formulas[axis].checked_at(units, point, time) / units.velocity();
  return velocity;
}

void check_speed(double peak, const Setting& setting, const Units& units, std::vector<std::string>& warnings) {
  const auto words = [&](const char* verdict) {
    return fmt::format(
        "reaches {:.3g}, which is {:.3g} in lattice units and {}; raise reference.velocity or lower lattice.velocity",
        peak * units.velocity(), peak, verdict);
  };
  if (peak > 0.3 + 1e-9) setting.refuse(words("above the limit of 0.3"));
  if (peak > 0.15 + 1e-9) warnings.push_back(setting.remark(words("fast enough for compressibility to show")));
}

struct Flux {
  double net = 0;
  double gross = 0;
};

/// Tries the face's formulas all over it and all through the run. Returns the mean flux into the box.
Flux check_face(FlowCase& flow, int number, const Geometry& geometry, std::vector<std::string>& warnings) {
  Face& face = flow.faces[number];
  const int axis = number / 2;
  Index3 outward;
  outward[axis] = number % 2 == 0 ? -1 : 1;
  const Sample sample(flow.grid.box().border(outward), flow.dimensions() == 2 ? 1024 : 48, geometry);
  const auto uses_time = [](const CaseFormula& source) { return source.formula.uses("t"); };
  const int times =
      uses_time(face.pressure) || std::any_of(face.velocity.begin(), face.velocity.end(), uses_time) ? 98 : 1;

  Flux flux;
  double peak = 0;
  for (int n = 0; n < times; ++n) {
    const double time = flow.timetable.time_at(flow.timetable.last_step) * n / std::max(times - 1, 1);
    for (const Point& centre : sample.points) {
      const Point point = centre + 0.5 * to_point(outward);
      face.pressure.checked_at(flow.units, point, time);
      const Point velocity = velocity_at(face.velocity, flow.units, point, time);
      const double inflow = -dot(velocity, to_point(outward)) * sample.cells_per_point / times;
      peak = std::max(peak, norm(velocity));
      flux.net += inflow;
      flux.gross += std::abs(inflow);
    }
  }
  check_speed(peak, face.setting["velocity"], flow.units, warnings);
  return flux;
}

void check_faces(FlowCase& flow, const Geometry& geometry, std::vector<std::string>& warnings) {
  std::array<double, 6> inflows{};
  Flux total;
  bool has_outlet = false;
  for (int number = 0; number < 6; ++number) {
    const FaceKind kind = flow.faces[number].kind;
    if (kind == FaceKind::periodic || kind == FaceKind::slip || kind == FaceKind::wall) continue;
    const Flux flux = check_face(flow, number, geometry, warnings);
    inflows[number] = std::abs(flux.net);
    total = {total.net + flux.net, total.gross + flux.gross};
    has_outlet = has_outlet || is_open(kind);
  }
  constexpr double sampling_error = 0.04;
  if (has_outlet || std::abs(total.net) <= sampling_error * total.gross + 1e-12) return;
  flow.faces[std::max_element(inflows.begin(), inflows.end()) - inflows.begin()].setting["velocity"].refuse(
      fmt::format("gives a net {}flow, but the box has no outlet; give one face type = \"pressure\"",
                  total.net > 0 ? "in" : "out"));
}

}  // namespace

void check_flow(FlowCase flow, const CaseFile& file, std::vector<std::string>& warnings) {
  const Geometry geometry(flow.bodies, flow.grid);
  check_bodies(flow, geometry);
  check_faces(flow, geometry, warnings);

  double peak = 0;
  for (const Point& point : Sample(flow.grid.box(), flow.dimensions() == 2 ? 256 : 40, geometry).points) {
    flow.initial_pressure.checked_at(flow.units, point, 0);
    peak = std::max(peak, norm(velocity_at(flow.initial_velocity, flow.units, point, 0)));
  }
  check_speed(peak, file["initial"]["velocity"], flow.units, warnings);

  const Octree unrefined(flow.grid, flow.dimensions());
  const Level coarsest(flow, unrefined, 0);
  for (const Probe& probe : flow.probes) {
    if (interpolate_at(probe.at, coarsest).terms.empty()) {
      warnings.push_back(
          probe.setting.remark("lies within a body, and will read 0; move it to the surface or into the fluid"));
    }
  }
  if (flow.relaxation.time < 0.52 && !flow.relaxation.compressible() && flow.relaxation.smagorinsky == 0) {
    warnings.push_back(file["fluid"]["viscosity"].remark(fmt::format(
        "gives a relaxation time of {:.6g}, and below 0.52 a run may diverge; if it does, lower domain.cell_size or "
        "set lattice.collision = \"cumulant\"",
        flow.relaxation.time)));
  }
}

}  // namespace tacit::lbm
