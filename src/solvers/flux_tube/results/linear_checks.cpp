#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "solvers/flux_tube/results/linear_output.hpp"
#include "solvers/flux_tube/results/study.hpp"

namespace tacit::flux_tube {
namespace {

struct Worst {
  double value = 0;
  std::size_t mode = 0;
  std::optional<Refinement> coarsest_way;
};

/// A mode that decays is all fine structure, and only its sign is of use.
bool is_judged(const ModeResult& mode) { return mode.converged && mode.stable() != true && !mode.structure.empty(); }

template <class Measure>
Worst worst_of(ModeResults modes, Measure measure) {
  Worst worst;
  for (std::size_t j = 0; j < modes.size(); ++j) {
    const auto judge = [&](const ModeResult& mode) {
      if (is_judged(mode) && measure(mode) > worst.value) worst = {measure(mode), j, mode.coarsest_way};
    };
    judge(modes[j]);
    std::ranges::for_each(modes[j].subdominant, judge);
  }
  return worst;
}

std::string raise(const TubeCase& tube, const Worst& worst, Refinement way) {
  const double ky = tube.linear.ky[worst.mode];
  if (is_given(tube, way)) return fmt::format("For ky = {:g}, raise {}, or leave [grid] out.", ky, key_of(way));
  if (tube.solves_for_eigenvalues()) {
    return fmt::format(
        R"(For ky = {:g}, the search has reached its limit of size, as it does near a threshold; tables/grids.csv shows )"
        R"(how far it got. To go further, give all of [grid] with a larger {}, and linear.method = "eigenvalue".)",
        ky, key_of(way));
  }
  return fmt::format("For ky = {:g}, give all of [grid], with a larger {} than the search has reached.", ky,
                     key_of(way));
}

Check settling(const TubeCase& tube, ModeResults modes) {
  double unsettled = 0;
  for (std::size_t j = 0; j < modes.size(); ++j) {
    const bool ended = tube.linear.ky[j] > 0 && modes[j].compared && modes[j].decay == ModeResult::Decay::none;
    unsettled += ended && !modes[j].converged && modes[j].stable() != true ? 1 : 0;
  }
  return Check::at_most("unconverged_modes", unsettled, 0,
                        tube.linear.tolerance == 0
                            ? "No mode converges with linear.tolerance = 0; remove it."
                            : "Raise time.end and resume; until a mode converges, its error may leave out the grid's. "
                              "A mode near its threshold may never settle.");
}

/// None if there is no such mode.
std::optional<Check> untried_decays(const TubeCase& tube, ModeResults modes) {
  std::vector<double> kys;
  for (std::size_t j = 0; j < modes.size(); ++j) {
    if (modes[j].compared && modes[j].decay == ModeResult::Decay::untried) kys.push_back(tube.linear.ky[j]);
  }
  if (kys.empty()) return std::nullopt;
  return Check::at_most("untried_decays", static_cast<double>(kys.size()), 0,
                        fmt::format("The decay at ky = {:g} may be the grid's own, and can hide a mode that grows. "
                                    "Leave [grid] out, so that finer grids are tried.",
                                    fmt::join(kys, ", ")));
}

Check accuracy(const TubeCase& tube, ModeResults modes) {
  const Worst worst = worst_of(modes, [](const ModeResult& mode) {
    return std::abs(mode.eigenvalue->error) / std::abs(mode.eigenvalue->value);
  });
  const std::optional<Refinement> way = worst.coarsest_way;
  return Check::at_most("eigenvalue_error", worst.value, tube.linear.accuracy,
                        way ? raise(tube, worst, *way) : "Lower linear.tolerance.");
}

/// The time followed, over that after which the uniform grid in v brings the start back.
Check echo(const TubeCase& tube, ModeResults modes) {
  double worst = 0;
  for (std::size_t j = 0; j < modes.size(); ++j) {
    if (tube.linear.ky[j] == 0) worst = std::max(worst, modes[j].time * modes[j].grid.dv() * echo_rate(tube));
  }
  return Check::at_most("zonal_echo", worst, 1, "Raise grid.vpar_points, or lower time.end.");
}

}  // namespace

std::vector<Check> linear_checks(const TubeCase& tube, ModeResults modes) {
  std::vector<Check> checks = model_checks(tube);
  const auto zonal_flows = std::ranges::count(tube.linear.ky, 0);
  if (zonal_flows > 0) checks.push_back(echo(tube, modes));
  if (zonal_flows == std::ssize(modes)) return checks;

  if (tube.searches_grid()) {
    const auto waiting = std::ranges::count(modes, false, &ModeResult::compared);
    checks.push_back(
        Check::at_most("unfinished_modes", static_cast<double>(waiting), 0,
                       "The search has grids left to try; resume it, with a larger time.steps if that is given."));
  }
  checks.push_back(settling(tube, modes));
  if (const std::optional<Check> decays = untried_decays(tube, modes)) checks.push_back(*decays);
  if (std::ranges::none_of(modes, is_judged)) return checks;

  checks.push_back(accuracy(tube, modes));
  if (has_ends(tube)) {
    const Worst worst = worst_of(modes, std::mem_fn(&ModeResult::amplitude_at_ends));
    checks.push_back(Check::at_most("amplitude_at_ends", worst.value, ModeResult::most_at_ends,
                                    raise(tube, worst, Refinement::turns)));
  }
  const std::array ways{Refinement::z, Refinement::v, Refinement::mu};
  for (std::size_t n = 0; n < ways.size(); ++n) {
    const Worst worst = worst_of(modes, [n](const ModeResult& mode) { return mode.grid_scale[n]; });
    checks.push_back(Check::at_most(std::array{"grid_scale_in_z", "grid_scale_in_vpar", "grid_scale_in_mu"}[n],
                                    worst.value, ModeResult::most_at_grid_scale, raise(tube, worst, ways[n])));
  }
  return checks;
}

}  // namespace tacit::flux_tube
