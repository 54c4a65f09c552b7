// The viscosity of blood and polymers, and their developed flow in a duct.
#pragma once

#include <vector>

#include "io/setting.hpp"

namespace tacit::lbm {

/// The law of Carreau and Yasuda (Bird, Armstrong and Hassager 1987), in the case's units:
///   ν(γ̇) = ν∞ + (ν₀ − ν∞) [1 + (λ γ̇)^a]^((n − 1)/a)
/// Viscosities are kinematic, and stresses are over the density.
struct ShearThinning {
  double rest_viscosity;        ///< ν₀
  double high_shear_viscosity;  ///< ν∞
  double time_constant;         ///< λ
  double power_index;           ///< n, above 0 and at most 1
  double yasuda_exponent;       ///< a

  double viscosity(double shear_rate) const;
  double stress(double shear_rate) const { return viscosity(shear_rate) * shear_rate; }
  /// The γ̇ at which (ν(γ̇) + added_viscosity + mixing_area γ̇) γ̇ is this stress.
  double shear_rate(double stress, double added_viscosity = 0, double mixing_area = 0) const;
  ShearThinning in_units(double length, double time) const;
};

ShearThinning read_shear_thinning(const Setting& table, double rest_viscosity);

/// In a channel or a pipe the stress rises linearly from the axis, whatever the fluid, so its flow is a quadrature
/// (Rabinowitsch and Mooney). Other ducts are taken as the ball of d dimensions with the same Newtonian friction and
/// top speed, much as by Kozicki, Chou and Tiu (1966). A channel has d = 1, and a pipe d = 2.
class ThinningDuct {
 public:
  /// Of a Newtonian fluid at a mean speed of 1: the top speed, and −∇²u. Mean speeds below are not negative.
  ThinningDuct(const ShearThinning& fluid, double top_speed, double friction);

  /// That of the Newtonian fluid which has the same stress and pressure gradient at this mean speed.
  double apparent_viscosity(double mean_speed) const;

  struct Local {
    double speed;  ///< Over the mean.
    double viscosity;
  };
  /// Where a Newtonian fluid has `newtonian_speed` times its mean speed.
  Local at(double newtonian_speed, double mean_speed) const;

 private:
  /// ∫ ξ^power dγ̇ up to the wall, where ξ is the stress over the wall's, and so the distance from the axis over R.
  double integral(double from, double wall_rate, double power) const;
  /// The shear rate at the wall over a Newtonian fluid's.
  double steepening(double mean_speed) const;
  double newtonian_wall_rate(double mean_speed) const { return (dimensions_ + 2) * mean_speed / radius_; }

  ShearThinning fluid_;
  double dimensions_;
  double radius_;
  std::vector<double> log_speeds_;  ///< In rising order.
  std::vector<double> steepenings_;
};

}  // namespace tacit::lbm
