#include "solvers/lbm/case/motion_reader.hpp"

#include <fmt/format.h>

#include <numbers>

#include "core/hash.hpp"
#include "core/text.hpp"
#include "solvers/lbm/case/motion.hpp"
#include "solvers/lbm/case/spin.hpp"

namespace tacit::lbm {
namespace {

/// So that the samples of a longer run find the same.
double to_three_digits(double value) { return std::stod(fmt::format("{:.3g}", value)); }

}  // namespace

void read_motion(Body& body, const FlowCase& flow) {
  const Path path(body, flow.units);
  if (const std::optional<Point> spin = path.steady_spin(); spin && !path.is_displaced()) {
    if (!std::isnormal(norm(*spin)) || is_round_about(body, (1 / norm(*spin)) * *spin)) {
      body.spin = *spin;
      return;
    }
  }
  if (body.holds_fluid) {
    body.setting[path.is_displaced() ? "displacement" : "angular_velocity"].refuse(
        "would move a body that holds the fluid, which can only spin at a constant rate about an axis that it is round "
        "about; give its vanes as bodies of their own, or shake it with a formula in fluid.acceleration");
  }
  body.motion = std::make_shared<Motion>(body, flow);
  body.is_fixed = false;
}

ReferenceScales reference_of_motion(const Setting& reference, FlowCase& flow, std::optional<double> end) {
  ReferenceScales fastest;
  for (const Body& body : flow.bodies) {
    if (!body.motion) continue;
    Motion& motion = *body.motion;
    const bool is_steady = motion.path.steady_spin() && !motion.path.is_displaced();
    if (!is_steady && end.value_or(0) == 0) {
      if (reference["velocity"]) return {};
      reference["velocity"].refuse("is missing; give it, or give time.end, so that it is found from the bodies' paths");
    }
    motion.measure_speed(is_steady ? 1 : *end);
    const double exact = motion.top_speed * flow.units.length;
    const double speed = is_steady ? exact : to_three_digits(exact);
    if (speed > fastest.velocity.value_or(0)) fastest = {speed, motion.diameter * flow.units.length};
  }
  if (fastest.length == 0.0) fastest.length.reset();
  return fastest;
}

void measure_motion(FlowCase& flow, std::optional<double> end) {
  for (const Body& body : flow.bodies) {
    if (!body.motion) continue;
    body.motion->path.knot_interval = 0.5 * flow.units.length / flow.reference_velocity;
    body.motion->measure_speed(end.value_or(0) > 0 ? *end : 20 * flow.passage_time());
  }
}

void trace_motion(const CaseFile& file, FlowCase& flow) {
  for (const Body& body : flow.bodies) {
    if (!body.motion) continue;
    if (flow.steady_distance) {
      file["time"]["steady"].refuse(fmt::format(
          "cannot be met while the body {} moves; remove it, and use the means over time", printable(body.name)));
    }
    body.motion->trace(flow);
  }
  for (const Opening& opening : flow.openings) {
    if (opening.body && flow.bodies[*opening.body].motion)
      opening.setting.refuse("lies on a body that moves; put it on a fixed one, or give a disc");
  }
}

Setting key_of_motion(const Body& body) {
  return body.setting[body.motion && body.motion->path.is_displaced() ? "displacement" : "angular_velocity"];
}

std::string describe_path(const Body& body) {
  Path path = body.motion->path;
  const Point pivot = body.pivot;
  return fmt::format(
      "a path with the hash {:016x}",
      hash_bytes(fmt::format("{} about {:.9g} {:.9g} {:.9g}", path.sampled(), pivot.x, pivot.y, pivot.z)));
}

std::string describe_sweep(const Body& body, const Units& units) {
  if (!body.motion) return {};
  surface::Bounds centres;
  for (const Placement& placed : body.motion->placements) centres.include(placed.centre);
  const auto rounded = [&](Point cells) {
    return units.describe({std::round(cells.x + 0.01), std::round(cells.y + 0.01), std::round(cells.z + 0.01)});
  };
  return fmt::format(", whose centre stays between {} and {} up to time.end", rounded(centres.min),
                     rounded(centres.max));
}

std::string describe_motion(const Body& body, const FlowCase& flow) {
  const Motion& motion = *body.motion;
  std::string text = fmt::format("{}: top speed {:.4g}, diameter {:.4g}", printable(body.name),
                                 motion.top_speed * flow.units.length, motion.diameter * flow.units.length);
  if (const double rate = norm(motion.path.steady_spin().value_or(Point{})) / (2 * std::numbers::pi); rate > 0) {
    text += fmt::format("; {:.4g} turns of {:.0f} steps", rate * flow.timetable.time_at(flow.timetable.last_step),
                        1 / (rate * flow.units.time));
  }
  if (motion.start_duration > 0)
    text += fmt::format("; its sudden start is spread up to t = {:.3g}", motion.start_duration);
  return text;
}

}  // namespace tacit::lbm
