#include "solvers/flux_tube/case/tube_case.hpp"

namespace tacit::flux_tube {

double TubeCase::consistent_pressure_gradient() const {
  double gradient = 0;
  for (const Species& one : species)
    gradient -= beta * one.density * one.temperature * (one.density_gradient + one.temperature_gradient);
  return gradient;
}

std::vector<Species> TubeCase::main_species() const {
  const double largest = std::ranges::max(species, {}, &Species::shielding).shielding();
  std::vector<Species> main = species;
  std::erase_if(main, [&](const Species& one) { return one.shielding() < largest / 20; });
  return main;
}

double TubeCase::diamagnetic_frequency(const std::vector<Species>& of) const {
  double largest = 0;
  for (const Species& one : of) {
    const double gradients = std::abs(one.density_gradient) + std::abs(one.temperature_gradient) +
                             std::abs(rotation.parallel_shear) / one.thermal_speed();
    largest = std::max(largest, one.temperature / std::abs(one.charge) * std::max(gradients, 1.0));
  }
  return linear.ky.front() * largest;
}

double TubeCase::speed_diffusion_rate() const {
  if (collisions.model == CollisionModel::lorentz) return 0;
  return std::ranges::max(main_species(), {}, &Species::collision_frequency).collision_frequency;
}

double TubeCase::deflection_rate() const {
  double fastest = 0;
  for (const Species& one : main_species()) {
    double rate = collisions.is_between_species() ? 0 : one.collision_frequency;
    for (const CollisionPair& pair : collisions.pairs)
      rate += species[pair.species].name == one.name ? pair.deflection(std::numbers::sqrt2) : 0;
    fastest = std::max(fastest, rate);
  }
  return fastest;
}

double TubeCase::slowest_thermal_speed() const {
  return std::ranges::min(main_species(), {}, &Species::thermal_speed).thermal_speed();
}

}  // namespace tacit::flux_tube
