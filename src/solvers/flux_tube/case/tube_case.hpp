// A flux-tube case, read and checked. Units are those of docs/flux-tube.md, but beta is half the customary one.
#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>
#include <string>
#include <vector>

#include "run/run_settings.hpp"
#include "solvers/flux_tube/case/collisions.hpp"
#include "solvers/plasma/field_line.hpp"
#include "solvers/plasma/species.hpp"

namespace tacit::flux_tube {

using namespace field_line;

/// The rates that a case gives. The first two have one for each ky.
struct GivenDissipation {
  std::optional<std::vector<double>> parallel;
  std::optional<std::vector<double>> velocity;
  std::optional<double> perpendicular;
  bool upwind = false;
};

inline constexpr Index most_turns = 1024;
inline constexpr Index least_points_in_a_turn = 4;

struct Resolution {
  Index turns;
  Index z_points;  ///< Of all turns.
  Index v_points;
  Index mu_points;
  double v_max;

  Index points() const { return z_points * v_points * mu_points; }
  double dz() const { return 2 * std::numbers::pi * static_cast<double>(turns) / static_cast<double>(z_points); }
  double dv() const { return 2 * v_max / static_cast<double>(v_points - 1); }
  double dw() const { return v_max / static_cast<double>(mu_points - 1); }  ///< Of sqrt(2 mu).
  double z(Index n) const { return (static_cast<double>(n) - static_cast<double>(z_points) / 2) * dz(); }
  bool operator==(const Resolution&) const = default;
};

/// The keys of [grid] that a case gives.
struct GivenGrid {
  std::optional<Index> turns;
  std::optional<Index> z_points;  ///< Of all turns where those are given, and otherwise of one.
  std::optional<Index> v_points;
  std::optional<Index> mu_points;
  std::optional<double> v_max;

  bool has_all_counts() const { return turns && z_points && v_points && mu_points; }
};

/// `time.end`, `output.average_from` and `time.step`, which in a search hold for each grid of each mode.
struct ModeTimes {
  std::optional<double> end;
  std::optional<double> average_from;
  std::optional<double> longest_step;
};

enum class LinearMethod { time_stepping, eigenvalue };

/// Independent modes, one for each ky.
struct LinearModes {
  std::vector<double> ky;
  std::vector<double> kx;
  double tolerance;
  double accuracy;
  ModeTimes times;
  LinearMethod method = LinearMethod::time_stepping;
  Index eigenvalues = 1;  ///< How many modes are wanted at each ky.
};

/// The gradients of a flow that vanishes on the tube's own surface.
struct Rotation {
  double shear = 0;           ///< γ_E, of the E×B flow: kx falls by γ_E ky in a unit of time.
  double parallel_shear = 0;  ///< u′
};

struct SpectralBox {
  double ky_min;
  double kx_min;
  Index ky_modes;
  Index kx_modes;
  Index box_multiple;
  double twist_phase;
  bool is_sheared = false;  ///< By an E×B flow.
};

struct TubeCase {
  std::string geometry_name;
  Geometry geometry;
  std::vector<Species> species;
  double adiabatic_response = 0;  ///< a
  bool adiabatic_electrons = false;
  double beta = 0;
  bool has_compression = false;  ///< B∥
  double debye_length_squared = 0;
  Collisions collisions;
  Rotation rotation;
  GivenDissipation dissipation;
  bool outflow = true;  ///< Whether h leaves through the ends of a chain, or is reflected.
  GivenGrid grid;
  Resolution resolution;  ///< The first, where the grid is searched for.
  LinearModes linear;
  std::optional<SpectralBox> box;  ///< In a nonlinear run.
  double amplitude;
  std::uint64_t seed;
  RunSettings execution;

  bool single_precision() const { return execution.precision == Precision::f32; }
  bool is_sheared() const { return rotation.shear != 0; }
  bool electromagnetic() const { return beta > 0; }
  bool collides() const {
    for (const Species& one : species) {
      if (one.collision_frequency > 0) return true;
    }
    return false;
  }
  bool solves_for_eigenvalues() const { return linear.method == LinearMethod::eigenvalue; }
  /// Whether each mode is stepped through grids of its own.
  bool searches_grid() const {
    return !solves_for_eigenvalues() && !grid.has_all_counts() &&
           std::ranges::any_of(linear.ky, [](double ky) { return ky > 0; });
  }
  /// P′ of the species.
  double consistent_pressure_gradient() const;
  /// Those with a twentieth or more of the largest shielding, so that no trace of an impurity sets a default.
  std::vector<Species> main_species() const;
  /// The largest of any of these species, at the first ky. Their modes lie between a twentieth of it and itself.
  double diamagnetic_frequency(const std::vector<Species>& of) const;
  /// The largest collision frequency of a main species, if the model changes speeds at all.
  double speed_diffusion_rate() const;
  /// The fastest at which the thermal particles of a main species are deflected, by all others together.
  double deflection_rate() const;
  double slowest_thermal_speed() const;  ///< Of the main species.
  /// As kinetic electrons are.
  bool is_fast(const Species& one) const { return one.thermal_speed() > 10 * slowest_thermal_speed(); }
};

std::vector<std::string> case_keys();

TubeCase read_tube_case(const CaseFile& file, const RunSettings& settings, std::vector<std::string>& warnings);

}  // namespace tacit::flux_tube
