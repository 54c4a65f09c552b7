#include "solvers/lbm/results/moving_loads.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <numbers>

#include "geometry/bodies/images.hpp"
#include "solvers/lbm/mesh/motion_checks.hpp"

namespace tacit::lbm {
namespace {

double turns_per_time(const Motion& motion) {
  return norm(motion.path.steady_spin().value_or(Point{})) / (2 * std::numbers::pi);
}

/// From the times at which a signal rises through the middle of its range, if those are evenly spaced. Otherwise 0.
double period_of(std::span<const double> signal, double interval) {
  const auto [low, high] = std::minmax_element(signal.begin(), signal.end());
  const double middle = (*low + *high) / 2;
  std::vector<double> rises;
  for (std::size_t n = 1; n < signal.size(); ++n) {
    if (signal[n - 1] < middle && signal[n] >= middle)
      rises.push_back(interval * (static_cast<double>(n) - (signal[n] - middle) / (signal[n] - signal[n - 1])));
  }
  if (rises.size() < 2) return 0;
  const double last = rises.back() - rises[rises.size() - 2];
  const double mean = (rises.back() - rises.front()) / static_cast<double>(rises.size() - 1);
  return std::abs(last - mean) < 0.01 * mean ? mean : 0;
}

/// Of a turn and of each swing, up to a time. A swing also counts twice, so that the halves of a window are alike.
std::vector<double> periods_of_motion(const Motion& motion, double end) {
  constexpr int samples = 4099;  // a prime, so that round periods do not alias
  Path path = motion.path;
  std::array<std::vector<double>, 6> signals;
  for (int n = 0; n <= samples; ++n) {
    const Point velocity = path.velocity(end * n / samples, 1e-6 * end);
    const Point rim = motion.diameter / 2 * path.spin(end * n / samples);
    for (int part = 0; part < 6; ++part) signals[part].push_back(part < 3 ? velocity[part] : rim[part - 3]);
  }
  std::vector<double> periods{1 / turns_per_time(motion)};
  for (const std::vector<double>& signal : signals) {
    if (std::ranges::max(signal) - std::ranges::min(signal) <= 1e-3 * motion.top_speed) continue;
    const double period = period_of(signal, end / samples);
    periods.insert(periods.end(), {period, 2 * period});
  }
  return periods;
}

/// Of the cells that it would fill if it stood where the case puts it.
double volume_in_cells(const Body& body, const Level& level) {
  const Geometry geometry({{body.shape, false}}, level.flow.grid, level.number);
  const surface::Bounds extent = bounds(scaled(body.shape, std::ldexp(1, level.number)));
  const Box cells = bodies::cells_around(extent, level.grid);
  Index count = 0;
  for_each_row(cells, [&](Index3 row) {
    for (const RowPart& part : geometry.scan_row(row, cells.hi.x)) count += part.body ? part.end - part.begin : 0;
  });
  return static_cast<double>(count) * level.units.volume();
}

/// Of the power that the body loses, as its shape and its motion suggest. A face that meets the flow has a drag
/// coefficient of 1, and one along it the friction of a plate as rough as a cell (Schlichting).
double friction_share(const Motion& motion, const Level& level, Point stream) {
  const FlowCase& flow = level.flow;
  const double cells = std::max(std::ldexp(motion.diameter, level.number), 1.0);
  const double friction_coefficient = std::pow(1.89 + 1.62 * std::log10(cells), -2.5);
  const surface::Bounds box{{}, to_point(flow.grid.size)};
  Path path = motion.path;
  double friction = 0;
  double pressure = 0;
  for (std::size_t n = 0; n < motion.placements.size(); n += 1 + motion.placements.size() / 37) {
    const Placement& placed = motion.placements[n];
    const RigidVelocity moving = motion.velocity(path, placed.time, flow.units.time);
    for (const SurfacePoint& point : motion.surface) {
      if (!box.contains(box.centre() + motion.between(box.centre(), placed(point.at)))) continue;
      const Point velocity = moving.at(placed.rotation(point.at)) - 1 / flow.units.length * stream;
      const Point normal = placed.rotation(point.normal);
      friction += point.area * friction_coefficient * std::pow(norm(cross(normal, velocity)), 3);
      pressure += point.area * std::pow(std::max(dot(normal, velocity), 0.0), 3);
    }
  }
  return friction > 0 ? friction / (friction + pressure) : 0;
}

/// As for a fixed body: Hiemenz's layer, or Stokes's.
double cells_across_layer_on(const Motion& motion, const Level& level, Point stream) {
  const FlowCase& flow = level.flow;
  const double speed = std::max(motion.top_speed * flow.units.length, norm(stream));
  const double length = motion.diameter > 0 ? motion.diameter * flow.units.length : flow.reference_length;
  return std::min(1.2 * std::sqrt(flow.viscosity * length / speed),
                  2 * std::sqrt(2 * flow.viscosity / flow.scales.frequency)) /
         level.units.length;
}

/// All the cells within a body that travels evenly round alike, by a quarter of half precision's last digit on
/// average. This is their sum over the drag at a coefficient of 1.
double round_off_in_drag(const Motion& motion, const Level& level) {
  const FlowCase& flow = level.flow;
  Path path = motion.path;
  const double speed = norm(path.velocity(flow.timetable.time_at(flow.timetable.last_step), flow.units.time));
  if (speed == 0 || flow.scales.frequency > 0) return 0;
  const double section = std::pow(std::max(std::ldexp(motion.diameter, level.number), 1.0), flow.dimensions() - 1);
  return 0x1p-13 * motion.covered_cells(level.number) / (0.5 * speed * flow.units.time * section);
}

}  // namespace

MovingLoads::MovingLoads(const Hierarchy& hierarchy, const Communicator& ranks, std::vector<WettedSurface>& wetted)
    : flow_(hierarchy.local_levels().front().level.flow), ranks_(ranks), paths_(flow_.bodies.size()) {
  for (const LocalLevel& local : hierarchy.local_levels()) {
    if (local.mesh.moving->numbers.empty()) continue;
    OfLevel& level = levels_.emplace_back(OfLevel{&local, find_contacts(local)});
    level.has_contacts = ranks.sum(std::uint64_t{level.contacts.size()}) > 0;
    for (const int body : local.mesh.moving->numbers) {
      const Motion& motion = *flow_.bodies[body].motion;
      paths_[body] = motion.path;
      for (const SurfacePoint& point : motion.surface) wetted[body].area += point.area * flow_.units.area();
      wetted[body].cell_size = local.level.units.length;
    }
  }
}

std::vector<MovingLoads::Contact> MovingLoads::find_contacts(const LocalLevel& local) {
  const Mesh& mesh = local.mesh;
  const Box& swept = mesh.moving->swept;
  std::vector<Contact> contacts;
  const auto add = [&](Index3 cell, Cut cut) {
    if (swept.contains(cell) && cut.body() != Cut::no_body) contacts.push_back({cell, cut});
  };
  for (const Piece& piece : mesh.layout.pieces(std::numeric_limits<Index>::max()))
    mesh.for_each_wall_link(piece, [&](const WallLink& link, Index3 cell) { add(cell, link.cut); });
  for (const GeneralWallLink& link : mesh.general_walls.items) add({link.cell.x, link.cell.y, link.cell.z}, link.cut);
  for (int face = 0; face < 6; ++face) {
    if (local.level.faces.kind(face) != FaceKind::wall) continue;
    const Box layer = intersection(swept, local.level.grid.box().border(outward_of(face)));
    for (const Stretch& stretch : layer.empty() ? std::vector<Stretch>() : mesh.layout.stretches(layer)) {
      for (Index n = 0; n < stretch.length * local.level.flow.q; ++n) {
        const auto direction = static_cast<int>(n % local.level.flow.q);
        if (dot(velocity(direction), outward_of(face)) > 0)
          contacts.push_back({stretch.first + Index3{n / local.level.flow.q, 0, 0}, Cut(direction, Cut::no_body)});
      }
    }
  }
  return contacts;
}

// Where a body passes through a wall, the fluid within it rubs on that wall, as in a Couette flow across a gap that
// follows from the rules of the link and the core.
std::vector<BodyLoad> MovingLoads::contact_friction(const OfLevel& level, std::span<const Pose> poses) const {
  const Level& own = level.local->level;
  const MovingBodies& moving = *level.local->mesh.moving;
  std::vector<BodyLoad> loads(flow_.bodies.size());
  const auto add = [&](int body, Point arm, Point force) {
    const Point torque = own.frames[body].arm_scale * cross(arm, force);
    for (int axis = 0; axis < 3; ++axis) {
      loads[body][axis].add(force[axis]);
      loads[body][3 + axis].add(torque[axis]);
    }
  };
  std::optional<Index3> covered;
  Cover cover;
  for (const auto& [cell, cut] : level.contacts) {
    if (std::exchange(covered, cell) != cell) cover = moving.cover(cell, poses);
    if (cover.fill == 0 || !cover.is_gripped()) continue;
    const Point c = directions[cut.direction()].velocity;
    Point sliding = poses[cover.body].velocity_at(cover.arm);
    const BodyFrame* fixed = cut.body() != Cut::no_body ? &own.frames[cut.body()] : nullptr;
    if (fixed != nullptr) sliding = sliding - cross(fixed->spin, fixed->arm_to_centre(cell));
    const double gap = moving.core_depth * (cut.fraction() + moving.core_depth) / (0.5 + moving.core_depth);
    const Point friction =
        cover.fill * 6 * weight(flow_.q, cut.direction()) * (own.relaxation.time - 0.5) * dot(c, sliding) / gap * c;
    add(moving.numbers[cover.body], cover.arm, friction);
    if (fixed != nullptr) add(cut.body(), fixed->arm_to_centre(cell), -friction);
  }
  sum_over_ranks(loads, ranks_);
  return loads;
}

void MovingLoads::complete(Index step, Loads& loads) const {
  if (!levels_.empty()) loads.powers.assign(flow_.bodies.size(), 0);
  for (const OfLevel& level : levels_) {
    const Level& own = level.local->level;
    const MovingBodies& moving = *level.local->mesh.moving;
    const std::vector<Pose> poses = moving.clock.poses(level.local->steps_at(step));
    if (level.has_contacts) {
      for (std::size_t body = 0; const BodyLoad& friction : contact_friction(level, poses)) {
        loads.on_bodies[body] = loads.on_bodies[body] + to_force_torque(friction, own, body);
        ++body;
      }
    }
    for (auto pose = poses.begin(); const int body : moving.numbers) {
      auto& [force, torque] = loads.on_bodies[body];
      loads.powers[body] =
          -own.units.velocity() * dot(force, pose->velocity) - dot(torque, pose->spin) / own.units.time;
      const Motion& motion = *flow_.bodies[body].motion;
      const Point lever = flow_.units.length * (motion.centre - motion.pivot);
      torque = torque + cross(lever.x * pose->axes.x + lever.y * pose->axes.y + lever.z * pose->axes.z, force);
      ++pose;
    }
  }
}

void MovingLoads::add_columns(Index step, const Loads& loads, std::vector<std::pair<std::string, double>>& row) {
  for (std::size_t body = 0; body < paths_.size(); ++body) {
    if (!paths_[body]) continue;
    const std::string& name = flow_.bodies[body].name;
    row.emplace_back(name + ".power", loads.powers[body]);
    const Point moved = flow_.units.length * paths_[body]->displacement(flow_.timetable.time_at(step));
    for (int axis = 0; paths_[body]->is_displaced() && axis < flow_.dimensions(); ++axis)
      row.emplace_back(fmt::format("{}.displacement_{}", name, "xyz"[axis]), moved[axis]);
  }
}

void MovingLoads::add_results(const Loads& loads, const FlowRecord& record, Json& bodies) const {
  for (std::size_t body = 0; body < paths_.size(); ++body) {
    const Point spin = flow_.bodies[body].spin;
    if (spin == Point{}) continue;
    Json& own = bodies[flow_.bodies[body].name];
    own["power"] = -dot(spin, loads.on_bodies[body].torque);
    own["mean_power"] = record.window() ? Json(-dot(spin, record.body(body)->mean.torque)) : Json();
  }
  for (const OfLevel& level : levels_) {
    for (const int body : level.local->mesh.moving->numbers) {
      const Motion& motion = *flow_.bodies[body].motion;
      Json& own = bodies[flow_.bodies[body].name];
      own["volume"] = volume_in_cells(flow_.bodies[body], level.local->level);
      own["power"] = loads.powers[body];
      own["mean_force"] = own["mean_power"] = own["power_number"] = nullptr;
      if (!record.window()) continue;
      const Point force = record.body(body)->mean.force;
      own["mean_force"] = flow_.dimensions() == 2 ? Json{force.x, force.y} : Json{force.x, force.y, force.z};
      own["mean_power"] = record.power(body);
      const double scale = flow_.units.density * std::pow(turns_per_time(motion), 3) *
                           std::pow(motion.diameter * flow_.units.length, flow_.dimensions() + 2);
      if (scale > 0) own["power_number"] = record.power(body) / scale;
    }
  }
}

double MovingLoads::start_of_whole_turns(TimeWindow steps) const {
  constexpr double slack = 0.03;  // the samples may begin a little after a turn does
  double longest = 0;
  for (const Body& body : flow_.bodies) {
    if (!body.motion) continue;
    for (const double period : periods_of_motion(*body.motion, flow_.units.time_at(steps.to))) {
      if (period / flow_.units.time * (1 - slack) <= steps.length())
        longest = std::max(longest, period / flow_.units.time);
    }
  }
  return longest > 0 ? steps.to - longest * (std::floor(steps.length() / longest + slack) + slack / 6) : steps.from;
}

void check_moving_bodies(const Hierarchy& hierarchy, Point stream, std::vector<Check>& checks) {
  std::optional<double> friction;
  double intrusion = 0;
  double round_off = 0;
  int count = 0;
  for (const LocalLevel& local : hierarchy.local_levels()) {
    for (const int number : local.mesh.moving->numbers) {
      const Body& body = local.level.flow.bodies[number];
      ++count;
      intrusion = std::max(intrusion, deepest_collision(local.level.flow, body).depth);
      if (local.level.flow.execution.precision == Precision::f16)
        round_off = std::max(round_off, round_off_in_drag(*body.motion, local.level));
      if (cells_across_layer_on(*body.motion, local.level, stream) < 1.5)
        friction = std::max(friction.value_or(0), friction_share(*body.motion, local.level, stream));
    }
  }
  if (friction) {
    checks.push_back(Check::at_most(
        "friction_on_moving_body", *friction, 0.1,
        "Much of a moving body's load is friction, in a layer that the cells do not resolve, and such a body has no "
        "wall law. Make the cells finer around it, with domain.cell_size or [[refine]]."));
  }
  if (round_off > 0) {
    checks.push_back(Check::at_most("round_off_on_moving_body", round_off, 0.02,
                                    "Half precision is too coarse for the force on a body that travels. Set "
                                    "execution.precision = \"f32\"."));
  }
  if (count > 1) {
    checks.push_back(Check::at_most("collision_of_bodies", intrusion, deepest_intrusion,
                                    "Two moving bodies run into each other. Change body.displacement or "
                                    "body.angular_velocity."));
  }
}

}  // namespace tacit::lbm
