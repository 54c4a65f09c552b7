// The mean profiles of a turbulent layer on a smooth wall, in wall units: u⁺ = u/u_τ and y⁺ = y u_τ/ν.
#pragma once

#include <algorithm>
#include <cmath>

#include "core/portable.hpp"

namespace tacit::lbm {

inline constexpr double karman_constant = 0.41;
inline constexpr double log_law_intercept = 5.2;
/// The y⁺ up to which u⁺ = y⁺.
inline constexpr double viscous_sublayer = 5;

/// u⁺ from u⁺ y⁺ = u y/ν, by the three layers of von Kármán (1939): u⁺ = y⁺, then 5 + 5 ln(y⁺/5), then the log law.
template <class Real>
TACIT_INLINE Real speed_in_wall_units(Real reynolds) {
  constexpr double start_of_log_law = 327.2;  // where the last two meet, at y⁺ = 25.1
  constexpr double buffer_intercept = -3.0471895621705;
  if (reynolds <= Real{viscous_sublayer * viscous_sublayer}) return std::sqrt(reynolds);
  const bool in_buffer = reynolds < static_cast<Real>(start_of_log_law);
  const auto slope = static_cast<Real>(in_buffer ? viscous_sublayer : 1 / karman_constant);
  // Newton's method on u⁺ + slope ln u⁺ = sum. Two steps leave an error below 0.02 %.
  const Real sum = static_cast<Real>(in_buffer ? buffer_intercept : log_law_intercept) + slope * std::log(reynolds);
  Real speed = static_cast<Real>(0.6) * sum;
  for (int step = 0; step < 2; ++step) speed *= (sum + slope - slope * std::log(speed)) / (speed + slope);
  return speed;
}

/// From the speed along the wall at a distance from it. All three are positive.
template <class Real>
TACIT_INLINE Real friction_velocity(Real speed, Real distance, Real viscosity) {
  return speed / speed_in_wall_units(speed * distance / viscosity);
}

/// How much of a wall's flux is the law's: none while the middle of a cell that lies flat on the wall would be within
/// the viscous sublayer, and soon all beyond that. `slope` is the speed along the wall over the distance from it.
template <class V>
TACIT_INLINE V modelled_share(V slope, V viscosity) {
  using std::max;
  constexpr auto reynolds = static_cast<float>(4 * viscous_sublayer * viscous_sublayer);
  const V ratio = V(reynolds) * viscosity / slope;
  return max(V(1.0F) - ratio * ratio, V(0.0F));
}

/// ν_t/ν: κ y⁺, damped so that it grows as y⁺³ from the wall.
template <class Real>
TACIT_INLINE Real eddy_viscosity_in_wall_units(Real y_plus) {
  constexpr Real damping_length = 20;
  const Real ratio = damping_length / y_plus;
  return static_cast<Real>(karman_constant) * y_plus / (1 + ratio * ratio);
}

/// T⁺ = (T_wall − T) ρ c u_τ/q by Kader (1981), for any Prandtl or Schmidt number.
template <class Real>
TACIT_INLINE Real temperature_in_wall_units(Real y_plus, Real prandtl) {
  const Real peclet = prandtl * y_plus;
  const Real blend = peclet * peclet * peclet * peclet / (100 + 500 * prandtl * prandtl * peclet);
  const Real root = static_cast<Real>(3.85) * std::cbrt(prandtl) - static_cast<Real>(1.3);
  const Real outer = root * root + static_cast<Real>(2.12) * std::log(prandtl + peclet);
  return peclet * std::exp(-blend) + outer * std::exp(-1 / blend);
}

}  // namespace tacit::lbm
