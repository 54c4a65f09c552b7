#include "solvers/lbm/mesh/moving_bodies.hpp"

#include "core/box_tree.hpp"
#include "geometry/bodies/images.hpp"
#include "solvers/lbm/physics/cumulant.hpp"

namespace tacit::lbm {
namespace {

/// Λ, as the collision has it where the flow is smooth.
double product_of_times(const Relaxation& rates, double viscosity) {
  const double even = 3 * viscosity;
  if (rates.collision == Collision::trt) return rates.magic_product;
  return even * (rates.collision == Collision::srt ? even : 1 / (1 - kept_share_of_skew(rates, even)) - 0.5);
}

/// A steady flow along a plane solves ν Δw + F = 0, with w = u + (3 − 8Λ) F/(12ν) and F = −u/(1/β − ½). So a cell has
/// Δw = w over this area.
double penetration_area(double grip, double viscosity, double product) {
  return viscosity * (1 / grip - 0.5) + (8 * product - 3) / 12;
}

/// How far beyond the core a Couette flow has its wall, on average over the core's places among the cells.
double wall_beyond_core(const MovingView& view, double viscosity, double product) {
  constexpr int places = 32;
  constexpr int cells_in_core = 16;
  double sum = 0;
  for (int place = 0; place < places; ++place) {
    double height = (place + 0.5) / places - cells_in_core;
    double below = 0;
    double speed = 1;
    for (; height < MovingView::layer_cells; ++height) {
      const double grip = view.grip(static_cast<float>(std::max(height, 0.0) / MovingView::layer_cells));
      below = std::exchange(speed, (2 + 1 / penetration_area(grip, viscosity, product)) * speed - below);
    }
    sum += height - speed / (speed - below);
  }
  return sum / places;
}

float grip_across_plate(const MovingView& view) {
  constexpr int samples = 64;
  float mean = 0;
  for (int n = 0; n < samples; ++n) mean += view.grip((static_cast<float>(n) + 0.5F) / samples) / samples;
  return MovingView::core_grip + static_cast<float>(2 * thinnest_layer * MovingView::layer_cells) * mean;
}

/// The share of a sudden start that is still to be made, and its rate, which rises and falls evenly.
std::pair<double, double> rest_of_start(double time, double duration) {
  if (time >= duration) return {0, 0};
  const double from_end = 2 * std::min(time, duration - time) / duration;
  const double corner = from_end * from_end / 2;
  return {2 * time < duration ? 1 - corner : corner, -2 * from_end / duration};
}

std::optional<Point> first_swept_place(const Motion& motion, const Box& cells, int level, int dimensions,
                                       double margin) {
  Point half = std::ldexp(0.5, -level) * to_point(cells.size());
  const Point middle = std::ldexp(1, -level) * to_point(cells.lo) + half;
  if (dimensions == 2) half.z = 0;
  if (cells.volume() == 1) return motion.comes_within(margin, middle) ? std::optional(middle) : std::nullopt;
  if (!motion.comes_within(margin + norm(half), middle)) return std::nullopt;
  const int axis = longest_axis(cells);
  const Index cut = (cells.lo[axis] + cells.hi[axis]) / 2;
  const std::optional<Point> first =
      first_swept_place(motion, cells.with(axis, cells.lo[axis], cut), level, dimensions, margin);
  return first ? first : first_swept_place(motion, cells.with(axis, cut, cells.hi[axis]), level, dimensions, margin);
}

std::vector<int> bodies_moving_in(const Level& level) {
  std::vector<int> numbers;
  for (int number = 0; number < std::ssize(level.flow.bodies); ++number) {
    const Motion* motion = level.flow.bodies[number].motion.get();
    if (motion != nullptr && level_of(*motion, level.tree) == level.number) numbers.push_back(number);
  }
  return numbers;
}

}  // namespace

std::optional<Point> first_swept_place(const Motion& motion, const Octree& tree, int level, double margin) {
  for (const Box& cells : tree.own_boxes(level)) {
    if (const std::optional<Point> place = first_swept_place(motion, cells, level, tree.dimensions(), margin))
      return place;
  }
  return std::nullopt;
}

int level_of(const Motion& motion, const Octree& tree) {
  int level = tree.levels() - 1;
  while (level > 0 && !first_swept_place(motion, tree, level, std::ldexp(1, -level))) --level;
  return level;
}

PoseClock::PoseClock(const Level& level, const std::vector<int>& bodies) : level_(&level) {
  for (const int number : bodies) {
    const Motion& motion = *level.flow.bodies[number].motion;
    bodies_.emplace_back(&motion, motion.path);
  }
}

Pose PoseClock::pose(const Motion& motion, Path& path, Index step) const {
  const double interval = level_->units.time;
  const double time = std::max(level_->units.time_at(static_cast<double>(step)), 0.0);
  const Placement placed = motion.placement(path, time);
  const RigidVelocity moving = motion.velocity(path, time, interval);
  const Point spin_rate = path.spin_rate(time, interval);
  const Point lever = placed.rotation(motion.centre - motion.pivot);
  const Point acceleration =
      path.acceleration(time, interval) + cross(spin_rate, lever) + cross(moving.spin, cross(moving.spin, lever));
  const auto [rest, rest_rate] = rest_of_start(time, motion.start_duration);
  const RigidVelocity& start = motion.sudden_start;

  const double speed_unit = std::ldexp(interval, level_->number);
  Pose pose{level_->from_coarsest(placed.centre),
            {placed.rotation({1, 0, 0}), placed.rotation({0, 1, 0}), placed.rotation({0, 0, 1})},
            speed_unit * (moving.linear - rest * start.linear),
            interval * (moving.spin - rest * start.spin),
            speed_unit * interval * (acceleration - rest_rate * start.linear),
            interval * interval * (spin_rate - rest_rate * start.spin)};
  for (int axis = 0; axis < 3; ++axis) {
    const auto size = static_cast<double>(level_->grid.size[axis]);
    if (level_->grid.periodic[axis]) pose.centre[axis] -= size * std::floor(pose.centre[axis] / size);
    pose.centre[axis] = std::ldexp(std::round(std::ldexp(pose.centre[axis], 20)), -20);
  }
  return pose;
}

void PoseClock::write(Index step, Pose* poses) {
  for (auto& [motion, path] : bodies_) *poses++ = pose(*motion, path, step);
}

std::vector<Pose> PoseClock::poses(Index step) {
  std::vector<Pose> all(bodies_.size());
  write(step, all.data());
  return all;
}

MovingBodies::MovingBodies(const Level& level, const std::vector<Box>& patches, FaceDrive& drive, ThreadPool& pool)
    : numbers(bodies_moving_in(level)), clock(level, numbers), dimensions_(level.flow.dimensions()) {
  if (numbers.empty()) return;
  const FlowCase& flow = level.flow;
  surface::Bounds all;
  for (const int number : numbers) {
    const surface::Bounds& one = flow.bodies[number].motion->swept;
    all.include({level.from_coarsest(one.min), level.from_coarsest(one.max)});
  }

  const Box cells = bodies::cells_around(all, level.grid);
  if (std::ranges::none_of(patches, [&](const Box& patch) { return overlap(patch, cells); })) return;
  swept = cells;

  // At a lower viscosity the grip would leap from nothing to all within a step or two, and so would the force.
  constexpr double highest_cell_reynolds = 10;
  const double viscosity = (level.relaxation.time - 0.5) / 3;
  const double gripping = std::max(viscosity, flow.scales.top_speed / flow.units.velocity() / highest_cell_reynolds);
  view.resistance = static_cast<float>(0.25 / gripping);
  view.viscosity = static_cast<float>(viscosity);
  view.plate_grip = grip_across_plate(view);
  core_depth = std::sqrt(
      0.25 + penetration_area(MovingView::core_grip, viscosity, product_of_times(level.relaxation, viscosity)));
  const double inset = wall_beyond_core(view, gripping, product_of_times(level.relaxation, gripping));

  tables.reserve(numbers.size());
  for (const int number : numbers) {
    const TabulatedBody& table =
        tables.emplace_back(tabulate(*flow.bodies[number].motion, flow, level.number, inset, pool));
    bodies_.push_back(
        {table.view([](const auto& list) { return list.data(); }), number, level.frames[number].arm_scale});
  }
  view.bodies = bodies_.data();
  view.count = static_cast<int>(bodies_.size());
  view.first_factor = drive.add_factors(Pose::factors * view.count, [own = clock](Index step, double* first) mutable {
    own.write(step, reinterpret_cast<Pose*>(first));
  });
  view.period = level.frames.front().period;
  view.gravity = level.units.time / level.units.velocity() *
                 (flow.driving_acceleration + 1 / (flow.units.density * flow.units.length) * flow.datum.gradient);
}

}  // namespace tacit::lbm
