#pragma once

#include <array>
#include <complex>
#include <optional>
#include <span>
#include <vector>

#include "run/window.hpp"
#include "solvers/flux_tube/case/grid_choice.hpp"
#include "solvers/flux_tube/physics/fields.hpp"

namespace tacit::flux_tube {

/// By ky, z and kx.
using WholeFields = std::vector<std::array<std::complex<double>, field_count>>;

/// The growth rate and the frequency as one complex number, and their errors as the parts of another.
struct Eigenvalue {
  std::complex<double> value;
  std::complex<double> error;
};

/// A species' quasilinear weights: by field, the flux that the mode drives over its ⟨|φ|²⟩.
struct FluxWeights {
  std::array<double, field_count> particles{};
  std::array<double, field_count> heat{};
  std::array<double, field_count> momentum{};
};

Json grid_to_json(const Resolution& grid);
Resolution grid_from_json(const Json& json);

/// What is known of one linear mode.
struct ModeResult {
  // A mode beyond these limits depends on its grid more than a comparison of grids may show.
  static constexpr double most_at_ends = 0.1;
  static constexpr double most_at_grid_scale = 0.1;

  Resolution grid{};
  std::optional<Eigenvalue> eigenvalue;  ///< None with too few samples.
  bool converged = false;
  double time = 0;
  std::optional<double> residual;      ///< Of a zonal flow.
  WholeFields structure;               ///< Along z, relative to φ at its peak.
  double amplitude_at_ends = 0;        ///< The largest |φ| in the last quarter of a turn at either end.
  std::array<double, 3> grid_scale{};  ///< Along z, v and mu, once it has converged.
  std::vector<FluxWeights> weights;    ///< For each species. Empty for a zonal flow.
  std::optional<TimeWindow> window;    ///< Of the mean that the residual is, or an eigenvalue that has not converged.
  std::optional<Refinement> coarsest_way;  ///< That adds most to the error, if the grid does.

  bool compared = true;  ///< False while there are grids left to try, and the error is not known.

  /// What is known of a mode that decays in time stepping, and has not converged.
  enum class Decay { none, untried, on_all_grids };
  Decay decay = Decay::none;

  std::vector<ModeResult> subdominant;

  /// Of a ky at which no mode grows faster than `bound`. It has no frequency.
  static ModeResult without_growth(const Resolution& grid, double bound);

  /// None where the growth rate is within its error of 0.
  std::optional<bool> stable() const;
  bool grows() const { return stable() == false; }
  bool decays_unsettled() const { return !converged && stable() == true; }
  /// Such a decay is mostly the grid's dissipation, which can even hide a mode that grows. So unless finer grids have
  /// been tried, all of it counts as its error.
  void doubt_decay();

  /// Scales the fields to φ at its peak, and measures it at the ends.
  void take_structure(WholeFields fields);
  /// By z and field.
  std::vector<std::complex<double>> structure_on(const Resolution& other) const;
  /// "ballooning" if φ is even about z = 0, "tearing" if it is odd, and otherwise "mixed". None without a structure.
  std::optional<std::string> parity() const;

  Json to_json() const;
  static ModeResult from_json(const Json& json);
};

Json modes_to_json(std::span<const ModeResult> modes);
std::vector<ModeResult> modes_from_json(const Json& json);

}  // namespace tacit::flux_tube
