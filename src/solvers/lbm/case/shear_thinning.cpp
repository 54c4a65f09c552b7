#include "solvers/lbm/case/shear_thinning.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace tacit::lbm {

double ShearThinning::viscosity(double shear_rate) const {
  // Written so that no power overflows.
  const double x = time_constant * shear_rate;
  const double larger = std::max(x, 1.0);
  const double knee = std::pow(1 + std::pow(std::min(x, 1.0) / larger, yasuda_exponent), 1 / yasuda_exponent);
  return high_shear_viscosity + (rest_viscosity - high_shear_viscosity) * std::pow(larger * knee, power_index - 1);
}

// The stress rises with the shear rate, so the logarithm can be bisected.
double ShearThinning::shear_rate(double stress, double added_viscosity, double mixing_area) const {
  if (stress == 0) return 0;
  double octaves = 0;
  for (int halving = 0; halving < 44; ++halving) {
    const double rate = std::exp2(octaves) / time_constant;
    const bool is_low = (viscosity(rate) + added_viscosity + mixing_area * rate) * rate < stress;
    octaves += std::ldexp(is_low ? 128 : -128, -halving);
  }
  return std::exp2(octaves) / time_constant;
}

ShearThinning ShearThinning::in_units(double length, double time) const {
  const double unit = length * length / time;
  return {rest_viscosity / unit, high_shear_viscosity / unit, time_constant / time, power_index, yasuda_exponent};
}

ShearThinning read_shear_thinning(const Setting& table, double rest_viscosity) {
  const ShearThinning law{.rest_viscosity = rest_viscosity,
                          .high_shear_viscosity = table["high_shear_viscosity"].not_negative(0),
                          .time_constant = table["time_constant"].positive(),
                          .power_index = table["power_index"].positive(),
                          .yasuda_exponent = table["yasuda_exponent"].positive(2)};
  if (law.high_shear_viscosity > rest_viscosity) {
    table["high_shear_viscosity"].refuse(
        fmt::format("is above fluid.viscosity, {:.6g}, which is that at rest; both are kinematic, so divide a dynamic "
                    "viscosity by the density",
                    rest_viscosity));
  }
  if (law.power_index > 1) table["power_index"].refuse("would make the fluid thicken; give at most 1");
  if (law.yasuda_exponent < 0.05) table["yasuda_exponent"].refuse("is far too small; 0.2 to 2 is usual");
  return law;
}

ThinningDuct::ThinningDuct(const ShearThinning& fluid, double top_speed, double friction)
    : fluid_(fluid),
      dimensions_(std::max(2 * top_speed - 2, 1.0)),
      radius_(std::sqrt(dimensions_ * (dimensions_ + 2) / friction)) {
  constexpr int per_decade = 16;
  for (int n = -6 * per_decade; n <= 10 * per_decade; ++n) {
    const double rate = std::pow(10, static_cast<double>(n) / per_decade) / fluid.time_constant;
    const double mean_speed = radius_ * (rate - integral(0, rate, dimensions_ + 1)) / (dimensions_ + 1);
    log_speeds_.push_back(std::log(mean_speed));
    steepenings_.push_back(rate / newtonian_wall_rate(mean_speed));
  }
}

double ThinningDuct::integral(double from, double wall_rate, double power) const {
  constexpr int points = 64;
  const double wall_stress = fluid_.stress(wall_rate);
  double sum = 0;
  for (int n = 0; n < points; ++n) {
    const double t = (n + 0.5) / points;  // its square crowds the points where the stress is steep
    sum += 2 * t * std::pow(fluid_.stress(from + (wall_rate - from) * t * t) / wall_stress, power);
  }
  return (wall_rate - from) * sum / points;
}

double ThinningDuct::steepening(double mean_speed) const {
  const double x = std::log(mean_speed);
  if (!(x > log_speeds_.front())) return steepenings_.front();
  if (x >= log_speeds_.back()) return steepenings_.back();
  const auto above = std::ranges::upper_bound(log_speeds_, x) - log_speeds_.begin();
  return std::lerp(steepenings_[above - 1], steepenings_[above],
                   (x - log_speeds_[above - 1]) / (log_speeds_[above] - log_speeds_[above - 1]));
}

double ThinningDuct::apparent_viscosity(double mean_speed) const {
  const double factor = steepening(mean_speed);
  return factor * fluid_.viscosity(factor * newtonian_wall_rate(mean_speed));
}

// A Newtonian profile is (1 + d/2)(1 − ξ²), and any fluid's is R ∫ γ̇ dξ from ξ to the wall.
ThinningDuct::Local ThinningDuct::at(double newtonian_speed, double mean_speed) const {
  const double xi = std::sqrt(std::max(1 - newtonian_speed / (1 + dimensions_ / 2), 0.0));
  const double wall_rate = steepening(mean_speed) * newtonian_wall_rate(mean_speed);
  const double rate = xi < 1 ? fluid_.shear_rate(xi * fluid_.stress(wall_rate)) : wall_rate;
  return {radius_ * (wall_rate - xi * rate - integral(rate, wall_rate, 1)) / mean_speed, fluid_.viscosity(rate)};
}

}  // namespace tacit::lbm
