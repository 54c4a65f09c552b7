// A linear run on the grid that its case gives. A mode that has converged is tried on other grids, for its error.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "core/errors.hpp"
#include "engine/graph/engine.hpp"
#include "solvers/flux_tube/results/grid_comparison.hpp"
#include "solvers/flux_tube/results/mode_trial.hpp"
#include "solvers/flux_tube/results/studies.hpp"

namespace tacit::flux_tube {
namespace {

/// Of one mode, with all species. Every rank holds a copy of it during the comparison.
constexpr Index most_compared_points = 16'000'000;

class GivenGridStudy final : public LinearStudy {
 public:
  GivenGridStudy(std::shared_ptr<const PhaseSpace> space, TimeSteps timing, const RankGrid& ranks, Hardware& hardware)
      : LinearStudy(std::move(space), std::move(timing), ranks, hardware), hardware_(hardware) {
    compared_case_.dissipation.parallel = space_.dissipation.parallel;
    compared_case_.dissipation.velocity = space_.dissipation.velocity;
    compared_case_.linear.times = {};
  }

  void resume(Index step, const Json& notes, bool same_physics) override {
    LinearStudy::resume(step, notes, same_physics);
    for (Index j = 0; j < space_.nky; ++j) {
      if (has_converged(j)) comparisons_[j].take_all(notes.at("comparisons").at(j));
    }
  }

  Json notes(Index step) override {
    Json all = LinearStudy::notes(step);
    for (const GridComparison& comparison : comparisons_) all["comparisons"].push_back(comparison.to_json());
    return all;
  }

  bool observe(Index step) override {
    const bool converged = LinearStudy::observe(step);
    for (Index j = 0; j < space_.nky; ++j) {
      if (has_converged(j) && comparisons_[j].trials().empty()) compare(j, step);
    }
    return converged;
  }

  std::vector<Table> closing_tables(Index step) override {
    std::vector<Table> tables = LinearStudy::closing_tables(step);
    tables.push_back(table_of_grids(comparisons_));
    return tables;
  }

 private:
  std::vector<ModeResult> all_results(Index step) const override {
    std::vector<ModeResult> all;
    for (Index j = 0; j < space_.nky; ++j)
      all.push_back(comparisons_[j].trials().empty() ? untried_result(j, step) : comparisons_[j].result());
    return all;
  }

  ModeResult untried_result(Index j, Index step) const {
    ModeResult result = result_of(j, step);
    if (space_.ky(j) > 0 && result.decays_unsettled()) result.doubt_decay();
    return result;
  }

  void compare(Index j, Index step) {
    GridComparison& comparison = comparisons_[j];
    if (points() / space_.nky > most_compared_points) {
      comparison.take(result_of(j, step));
      return warn(fmt::format("the modes have no errors, since a mode has more than {} points", most_compared_points));
    }
    auto [result, base] = outcome_of(j, step);
    comparison.take(result);
    compared_case_.linear.times.end = 2 * result.time;  // from a good start, a mode that takes longer will not settle
    try {
      while (comparison.next()) {
        Outcome other = follow(j, *comparison.next(), base);
        if (comparison.take(other.result)) base = std::move(other.state);
      }
    } catch (const InputError&) {
      warn("the modes have no errors, since the ranks cannot be dealt over a coarser grid of one ky");
    }
  }

  Outcome follow(Index j, const Resolution& grid, const ModeState& start) {
    const std::unique_ptr<LinearStudy> trial = make_trial(one_mode(compared_case_, j, grid), hardware_);
    trial->start_from_mode(start);
    Engine engine([&](Recorder& step) { trial->record_step(step); }, hardware_.pool, hardware_.gpu.get(),
                  tube_.execution.engine);
    Index step = 0;
    while (!trial->observe(step) && !trial->is_out_of_time(step)) {
      for (const Index stop = trial->next_observation(step); step < stop;) step += engine.replay(step + 1, stop - step);
    }
    return trial->outcome_of(0, step);
  }

  Hardware& hardware_;
  TubeCase compared_case_ = tube_;
  std::vector<GridComparison> comparisons_ = comparisons_of(tube_);
};

}  // namespace

std::unique_ptr<Solver> make_given_grid_study(std::shared_ptr<const PhaseSpace> space, TimeSteps timing,
                                              const RankGrid& ranks, Hardware& hardware) {
  return std::make_unique<GivenGridStudy>(std::move(space), std::move(timing), ranks, hardware);
}

}  // namespace tacit::flux_tube
