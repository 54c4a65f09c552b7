// A flux-tube case, read and checked. Units are those of docs/flux-tube.md, but beta is half the customary one.
#pragma once

#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "flux_tube/geometry.hpp"
#include "run/run_settings.hpp"

namespace tacit::flux_tube {

struct Species {
  std::string name;
  double charge;
  double mass;
  double density;
  double temperature;
  double density_gradient;
  double temperature_gradient;
  double collision_frequency;

  double thermal_speed() const { return std::sqrt(temperature / mass); }
  /// b over k⊥²/B².
  double gyroradius_squared() const { return mass * temperature / (charge * charge); }
};

/// What lies beyond the end of a chain of linked modes.
enum class ChainEnds { automatic, outflow, zero, mixed };

struct Dissipation {
  double parallel;
  double velocity;
  double perpendicular;
  bool upwind;
};

struct Resolution {
  Index turns;
  Index z_points;
  Index v_points;
  Index mu_points;
  double v_max;
  ChainEnds chain_ends;
};

/// Independent modes, one for each ky.
struct LinearModes {
  std::vector<double> ky;
  std::vector<double> kx;
  double tolerance;
};

struct SpectralBox {
  double ky_min;
  double kx_min;
  Index ky_modes;
  Index kx_modes;
  Index box_multiple;
  double twist_phase;
};

struct TubeCase {
  std::string geometry_name;
  Geometry geometry;
  std::vector<Species> species;
  double adiabatic_response = 0;  ///< a
  bool adiabatic_electrons = false;
  double beta = 0;
  double debye_length_squared = 0;
  bool conserving_collisions = true;
  Dissipation dissipation;
  Resolution resolution;
  LinearModes linear;
  std::optional<SpectralBox> box;  ///< In a nonlinear run.
  double amplitude;
  std::uint64_t seed;
  RunSettings execution;

  bool single_precision() const { return execution.precision == Precision::f32; }
  bool electromagnetic() const { return beta > 0; }
  bool collides() const {
    for (const Species& one : species) {
      if (one.collision_frequency > 0) return true;
    }
    return false;
  }
  /// Of the stencil along z.
  Index reach() const { return dissipation.upwind ? 3 : 2; }
};

std::vector<std::string> case_keys();

TubeCase read_tube_case(const CaseFile& file, const RunSettings& settings, std::vector<std::string>& warnings);

}  // namespace tacit::flux_tube
