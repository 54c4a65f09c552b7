#include "solvers/lbm/case/path.hpp"

#include <fmt/format.h>

#include <numbers>

namespace tacit::lbm {
namespace {

void read_in_time(const std::vector<Setting>& items, std::array<CaseFormula, 3>& components) {
  for (int axis = 0; const Setting& item : items) components[axis++] = {item.formula({"t"}), item};
}

double value_at(CaseFormula& source, double time) {
  const double value = source.formula({time});
  if (std::isfinite(value)) return value;
  source.setting.refuse(
      fmt::format("has no value at t = {:.5g}; look for a division by zero or the root of a negative number", time));
}

}  // namespace

Rotation Rotation::about(Point angle) {
  const double size = norm(angle);
  return size > 0 ? Rotation{std::cos(size / 2), std::sin(size / 2) / size * angle} : Rotation{};
}

Point Rotation::operator()(Point point) const {
  const Point twice = 2.0 * cross(vector, point);
  return point + real * twice + cross(vector, twice);
}

Rotation Rotation::after(const Rotation& first) const {
  const Rotation product{real * first.real - dot(vector, first.vector),
                         real * first.vector + first.real * vector + cross(vector, first.vector)};
  const double size = std::hypot(product.real, norm(product.vector));
  return {product.real / size, (1 / size) * product.vector};
}

Path::Path(const Body& body, const Units& units) : cell_size_(units.length) {
  if (const Setting key = body.setting["displacement"]) read_in_time(key.items(units.dimensions), displacement_);
  const Setting key = body.setting["angular_velocity"];
  if (!key) return;
  const auto* round = std::get_if<Round>(&body.shape);
  const Point own_axis = units.dimensions == 2 ? Point{0, 0, 1} : round != nullptr ? round->axis : Point{};
  const bool is_rate = units.dimensions == 2 || (own_axis != Point{} && !key.is_list());
  read_in_time(is_rate ? std::vector{key} : key.items(3), rates_);
  if (is_rate) rate_axes_ = {own_axis, {}, {}};
}

bool Path::is_displaced() const {
  return std::ranges::any_of(displacement_, [](const CaseFormula& part) { return part.formula.constant() != 0.0; });
}

std::optional<Point> Path::steady_spin() const {
  Point sum;
  for (int axis = 0; axis < 3; ++axis) {
    const std::optional<double> rate = rates_[axis].formula.constant();
    if (!rate) return std::nullopt;
    if (rates_[axis].setting) sum = axis == 0 ? *rate * rate_axes_.x : sum + *rate * rate_axes_[axis];
  }
  return sum;
}

Point Path::displacement(double time) {
  Point cells;
  for (int axis = 0; axis < 3; ++axis) cells[axis] = value_at(displacement_[axis], time) / cell_size_;
  return cells;
}

// A formula need not have a value before t = 0.
Point Path::velocity(double time, double interval) {
  time = std::max(time, interval);
  return 0.5 / interval * (displacement(time + interval) - displacement(time - interval));
}

Point Path::acceleration(double time, double interval) {
  time = std::max(time, interval);
  return 1 / (interval * interval) *
         (displacement(time + interval) - 2.0 * displacement(time) + displacement(time - interval));
}

Point Path::spin_rate(double time, double interval) {
  time = std::max(time, interval);
  return 0.5 / interval * (spin(time + interval) - spin(time - interval));
}

Point Path::spin(double time) {
  Point sum;
  for (int axis = 0; axis < 3; ++axis) sum = sum + value_at(rates_[axis], time) * rate_axes_[axis];
  return sum;
}

Rotation Path::rotation(double time) {
  if (const std::optional<Point> steady = steady_spin()) return Rotation::about(time * *steady);
  const auto time_of = [&](Index knot) { return static_cast<double>(knot) * knot_interval; };
  if (time < time_of(knot_)) std::tie(knot_, at_knot_) = std::pair(0, Rotation{});
  for (; time_of(knot_ + 1) <= time; ++knot_)
    at_knot_ = turn_between(time_of(knot_), time_of(knot_ + 1)).after(at_knot_);
  return turn_between(time_of(knot_), time).after(at_knot_);
}

std::string Path::sampled() {
  std::string values;
  for (int power = -30; power <= 20; ++power) {
    const double time = std::ldexp(1.2345, power);
    for (int axis = 0; axis < 3; ++axis)
      values += fmt::format("{:.6g} {:.6g} ", displacement_[axis].formula({time}), rates_[axis].formula({time}));
  }
  return values;
}

// Magnus's expansion to fourth order, at Gauss's two points.
Rotation Path::turn_between(double from, double to) {
  const double span = to - from;
  const double off_middle = span / (2 * std::numbers::sqrt3);
  const Point early = spin((from + to) / 2 - off_middle);
  const Point late = spin((from + to) / 2 + off_middle);
  return Rotation::about(span / 2 * (early + late) + span * off_middle / 2 * cross(late, early));
}

}  // namespace tacit::lbm
