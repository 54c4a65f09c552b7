#include "solvers/flux_tube/results/grid_comparison.hpp"

#include <nlohmann/json.hpp>

namespace tacit::flux_tube {
namespace {

using Number = std::complex<double>;

/// Of the error that is allowed, for each way, so that the stated error comes to a little less than all of it.
double share_of_a_way(const TubeCase& tube) { return tube.solves_for_eigenvalues() ? 0.3 : 0.4; }

/// Relative to the eigenvalue. After a larger change it is another mode, and the earlier comparisons do not hold.
constexpr double change_of_branch = 0.2;

Number in_quadrature(Number a, Number b) { return {std::hypot(a.real(), b.real()), std::hypot(a.imag(), b.imag())}; }

Number change_between(const ModeResult& from, const ModeResult& to) {
  return from.eigenvalue && to.eigenvalue ? to.eigenvalue->value - from.eigenvalue->value : 0;
}

/// Whether the mode's shape alone shows that its grid will not do.
bool looks_coarse(const ModeResult& mode, Refinement way) {
  if (way == Refinement::v_max || !mode.converged) return false;
  if (way == Refinement::turns) return mode.amplitude_at_ends > ModeResult::most_at_ends;
  return mode.grid_scale[way == Refinement::z ? 0 : way == Refinement::v ? 1 : 2] > ModeResult::most_at_grid_scale;
}

}  // namespace

GridComparison::GridComparison(const TubeCase& tube, double ky)
    : tube_(&tube), zonal_(ky == 0), next_(zonal_ ? lasting_grid(tube) : tube.resolution) {}

bool GridComparison::take(const ModeResult& trial) {
  const bool becomes_base = !base_ || (refining_ ? take_refined(trial) : take_compared(trial));
  trials_.push_back(trial);
  if (becomes_base) base_ = trials_.size() - 1;
  if (becomes_base && refining_) reported_ = *base_;
  for (std::size_t n = 0; n < trials_.size(); ++n) {
    if (n != reported_) trials_[n].structure.clear();
  }
  choose_next();
  return becomes_base;
}

// The growth rate is what matters most, and often the smaller part, so it is held closer.
bool GridComparison::is_too_coarse(const ModeResult& base, const ModeResult& finer) const {
  if (!finer.grows()) return base.grows();
  if (!base.grows() || (finer.converged && !base.converged) || looks_coarse(base, way_)) return true;
  const Number sigma = finer.eigenvalue->value;
  const Number change = change_between(base, finer);
  const Number noise = finer.converged ? 0 : base.eigenvalue->error + finer.eigenvalue->error;
  const double allowed = share_of_a_way(*tube_) * tube_->linear.accuracy * std::abs(sigma);
  const double closer = std::clamp(2 * sigma.real() / std::abs(sigma), 0.4, 1.0);
  return std::abs(change) > allowed + std::abs(noise) || std::abs(change.real()) > closer * allowed + noise.real();
}

bool GridComparison::take_refined(const ModeResult& trial) {
  const ModeResult& base = trials_[*base_];
  const Number change = change_between(base, trial);
  if (!is_too_coarse(base, trial)) {
    changes_[way_] = {base.converged && trial.converged ? change : 0, change};
    return false;
  }
  if (!base.converged || !trial.converged || std::abs(change) > change_of_branch * std::abs(trial.eigenvalue->value))
    changes_.clear();
  // The growth rate is the width of the resonances, which the other ways may then no longer resolve.
  if (tube_->solves_for_eigenvalues() && change.real() < -0.1 * trial.eigenvalue->value.real()) changes_.clear();
  std::erase_if(changes_, [&](const auto& entry) { return entry.first == way_ || looks_coarse(trial, entry.first); });
  // A resonance between the points makes the answer wander, so the next change may be small by chance.
  if (trial.converged && (way_ == Refinement::mu || (way_ == Refinement::v && tube_->solves_for_eigenvalues())))
    wander_ = std::min(std::abs(change) / 3, tube_->linear.accuracy / 4 * std::abs(trial.eigenvalue->value));
  // The edge of the trapped particles runs across z and v, so the errors in these two do not simply add up.
  if (way_ == Refinement::z || way_ == Refinement::v) {
    changes_.erase(way_ == Refinement::z ? Refinement::v : Refinement::z);
    for (auto& entry : changes_) entry.second.correction = 0;
  }
  if (!next_grid(*tube_, trial.grid, way_)) changes_[way_] = {0, change};
  return true;
}

// A change to a longer grid is most of the base's error, and one to a coarser grid is more than all of it.
bool GridComparison::take_compared(const ModeResult& trial) {
  const bool cheaper = trial.grid.points() < trials_[*base_].grid.points();
  changes_[way_] = {0, (cheaper ? 0.8 : 1.5) * change_between(trials_[*base_], trial)};
  return cheaper && trial.converged;
}

void GridComparison::choose_next() {
  const Resolution& grid = trials_[*base_].grid;
  const auto try_ways = [&](const auto& ways, auto grid_for) {
    return std::ranges::any_of(ways, [&](Refinement way) {
      way_ = way;
      next_ = changes_.contains(way) ? std::nullopt : grid_for(*tube_, grid, way);
      return next_.has_value();
    });
  };
  next_.reset();
  using enum Refinement;
  // The ways that seldom need refining come first, while the base is still cheap.
  // Then z and v take turns.
  std::array ways = way_ == v ? std::array{mu, v_max, turns, z, v} : std::array{mu, v_max, turns, v, z};
  // For the eigenvalue solver all ways take turns, so that none spends the memory on what another has caused.
  if (tube_->solves_for_eigenvalues()) {
    ways = {turns, v_max, mu, v, z};
    if (trials_.size() > 1) std::rotate(ways.begin(), std::ranges::find(ways, way_) + 1, ways.end());
  }
  if (zonal_ || (refining_ && try_ways(ways, next_grid))) return;
  refining_ = false;
  if (trials_[reported_].converged) try_ways(std::array{z, v, mu, v_max, turns}, other_grid);
}

// A stepped mode is damped by fine structure, which converges at first order. Two changes then remain after the last.
Number GridComparison::error_of_grid() const {
  Number sum(wander_, wander_);
  for (const auto& entry : changes_) sum = in_quadrature(sum, entry.second.error);
  return !tube_->solves_for_eigenvalues() && trials_[reported_].stable() == true ? 2.0 * sum : sum;
}

// It is no eigenvalue, and the least damped of the base and the finer grids is the nearest to the truth.
ModeResult GridComparison::as_decay(ModeResult result) const {
  const std::span tried = std::span(trials_).subspan(reported_);
  for (const ModeResult& trial : tried) {
    if (!trial.eigenvalue || trial.eigenvalue->value.real() <= result.eigenvalue->value.real()) continue;
    result.eigenvalue = trial.eigenvalue;
    result.window = trial.window;
  }
  result.eigenvalue->error += error_of_grid();
  if (std::ssize(changes_) < refinement_count) {
    result.doubt_decay();
  } else if (std::ranges::all_of(tried, [](const ModeResult& trial) { return trial.stable() == true; })) {
    result.decay = ModeResult::Decay::on_all_grids;
  }
  return result;
}

ModeResult GridComparison::result() const {
  ModeResult result = trials_[reported_];
  result.compared = !next_;
  if (!result.eigenvalue || zonal_) return result;
  if (result.decays_unsettled()) return as_decay(std::move(result));
  auto& [value, error] = *result.eigenvalue;
  const Number unsettled = error;
  double largest = std::abs(unsettled);
  for (const auto& [way, change] : changes_) {
    value += change.correction;
    if (change.correction != 0.0) error += unsettled / 2.0;  // each correction holds the base's error again
    if (std::abs(change.error) > largest) result.coarsest_way = way;
    largest = std::max(largest, std::abs(change.error));
  }
  const Number of_grid = error_of_grid();
  // One part of a change may be small by chance. The eigenvalue solver's changes even turn from grid to grid.
  if (tube_->solves_for_eigenvalues()) {
    error += Number(1, 1) * std::abs(of_grid);
    return result;
  }
  error += result.converged ? in_quadrature(of_grid, Number(0.3, 0.3) * std::abs(of_grid)) : of_grid;
  return result;
}

Json GridComparison::to_json() const { return modes_to_json(trials_); }

void GridComparison::take_all(const Json& trials) {
  for (const ModeResult& trial : modes_from_json(trials)) take(trial);
}

std::vector<GridComparison> comparisons_of(const TubeCase& tube) {
  std::vector<GridComparison> all;
  all.reserve(tube.linear.ky.size());
  for (const double ky : tube.linear.ky) all.emplace_back(tube, ky);
  return all;
}

Table table_of_grids(std::span<const GridComparison> comparisons) {
  std::vector<std::vector<ModeResult>> trials;
  for (const GridComparison& comparison : comparisons) trials.push_back(comparison.trials());
  return table_of_grids(trials);
}

Table table_of_grids(std::span<const std::vector<ModeResult>> trials) {
  Table table{"tables/grids.csv",
              {"mode", "turns", "z_points", "vpar_points", "mu_points", "v_max", "growth_rate", "frequency",
               "converged", "time"}};
  const auto number = [](auto value) { return static_cast<double>(value); };
  for (std::size_t j = 0; j < trials.size(); ++j) {
    for (const ModeResult& trial : trials[j]) {
      const Resolution& grid = trial.grid;
      const Number sigma = trial.eigenvalue ? trial.eigenvalue->value : Number(std::nan(""), std::nan(""));
      table.rows.push_back({number(j), number(grid.turns), number(grid.z_points), number(grid.v_points),
                            number(grid.mu_points), grid.v_max, sigma.real(), sigma.imag(), number(trial.converged),
                            trial.time});
    }
  }
  return table;
}

}  // namespace tacit::flux_tube
