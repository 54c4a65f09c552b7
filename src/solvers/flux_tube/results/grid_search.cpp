// A linear run that follows each mode in turn through grids of its own. Its steps and its time run on through them all.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "solvers/flux_tube/results/grid_comparison.hpp"
#include "solvers/flux_tube/results/linear_output.hpp"
#include "solvers/flux_tube/results/mode_trial.hpp"
#include "solvers/flux_tube/results/studies.hpp"

namespace tacit::flux_tube {
namespace {

class GridSearch final : public Solver {
 public:
  GridSearch(TubeCase tube, Hardware& hardware) : tube_(std::move(tube)), hardware_(hardware) {}

  void start() override { begin_trial(0); }

  void expect(const Json& notes) override {
    mode_ = notes.at("mode");
    trial_ = make_trial(one_mode(tube_, mode_, grid_from_json(notes.at("grid"))), hardware_);
    base_.grid = grid_from_json(notes.at("base_grid"));
    base_.values.assign(base_.grid.points() * tube_.species.size(), 0);
  }

  // A longer time.end gives the modes that have not converged another try.
  void resume(Index step, const Json& notes, bool same_physics) override {
    const Json& before = notes.at("before");
    before_ = {before.at("steps"), before.at("time"), before.at("updates")};
    trial_->resume(step - before_.steps, notes.at("trial"), same_physics);
    hardware_.ranks.sum(std::span(reinterpret_cast<double*>(base_.values.data()), 2 * base_.values.size()));
    const bool longer = tube_.linear.times.end.value_or(0) > notes.at("end").get<double>();
    for (std::size_t j = 0; same_physics && j < comparisons_.size(); ++j) {
      GridComparison stored = comparisons_[j];
      stored.take_all(notes.at("comparisons").at(j));
      if (!longer || stored.next() || stored.result().converged) comparisons_[j] = stored;
    }
    finished_ = first_unfinished() == std::ssize(comparisons_);
    if (!finished_ && (!same_physics || notes.at("finished"))) begin_trial(step);
  }

  Json notes(Index step) override {
    Json comparisons = Json::array();
    for (const GridComparison& comparison : comparisons_) comparisons.push_back(comparison.to_json());
    return {{"mode", mode_},
            {"grid", grid_to_json(trial_->grid())},
            {"base_grid", grid_to_json(base_.grid)},
            {"before", {{"steps", before_.steps}, {"time", before_.time}, {"updates", before_.updates}}},
            {"end", tube_.linear.times.end.value_or(0)},
            {"finished", finished_},
            {"trial", trial_->notes(step - before_.steps)},
            {"comparisons", comparisons}};
  }

  std::vector<GlobalArray> state(Index step) override {
    std::vector<GlobalArray> arrays = trial_->state(step);
    if (!base_.values.empty()) arrays.push_back(base_.array(hardware_.ranks));
    return arrays;
  }

  Index points() const override { return trial_->points(); }
  double updates(Index step) const override { return before_.updates + trial_->updates(step - before_.steps); }

  std::optional<Instant> clock(Index step) override {
    const double time = before_.time + trial_->time_step() * static_cast<double>(step - before_.steps);
    return Instant{step, time, time - trial_->time_step(), trial_->time_step(), share_done(step)};
  }

  bool step_has_changed() const override { return recorded_ != trial_; }

  void record_step(Recorder& step) override {
    recorded_ = trial_;
    trial_->record_step(step);
  }

  Index next_observation(Index step) const override {
    return before_.steps + trial_->next_observation(step - before_.steps);
  }

  bool observe(Index step) override {
    while (!finished_ && (trial_->observe(step - before_.steps) || trial_->is_out_of_time(step - before_.steps))) {
      LinearStudy::Outcome outcome = trial_->outcome_of(0, step - before_.steps);
      if (comparisons_[mode_].take(outcome.result)) base_ = std::move(outcome.state);
      finished_ = first_unfinished() == std::ssize(comparisons_);
      if (!finished_) begin_trial(step);
    }
    return finished_ && std::ranges::all_of(comparisons_, [](const auto& one) { return one.result().converged; });
  }

  /// The columns of a run on a given grid, with NaN for the modes that wait.
  std::vector<std::pair<std::string, double>> history_row(Index step) override {
    const double none = std::nan("");
    auto row = trial_->energy_and_fluxes(step - before_.steps);
    if (std::ranges::count(tube_.linear.ky, 0) > 0)
      row.emplace_back("zonal_potential", tube_.linear.ky[mode_] == 0 ? trial_->zonal_potential(0) : none);
    for (Index j = 0; j < std::ssize(comparisons_); ++j) {
      const bool known = j == mode_ && trial_->latest(0) != 0.0;
      add_eigenvalue(row, j, known ? trial_->latest(0) : std::complex(none, none));
    }
    return row;
  }

  Snapshot fields(Index step) override { return linear_fields(tube_, all_results(step), hardware_.ranks); }
  Json results(Index step) override { return linear_results(tube_, all_results(step)); }
  std::vector<Check> checks(Index step) override { return linear_checks(tube_, all_results(step)); }

  std::vector<Table> closing_tables(Index step) override {
    std::vector<Table> tables = linear_tables(tube_, all_results(step));
    tables.push_back(table_of_grids(comparisons_));
    return tables;
  }

 private:
  /// Of all trials before the present one.
  struct Totals {
    Index steps = 0;
    double time = 0;
    double updates = 0;
  };

  Index first_unfinished() const {
    return std::ranges::find_if(comparisons_, [](const auto& one) { return one.next().has_value(); }) -
           comparisons_.begin();
  }

  /// A mode takes about eight grids.
  double share_done(Index step) const {
    if (finished_) return 1;
    double done = 0;
    for (Index j = 0; j < std::ssize(comparisons_); ++j) {
      const double present = j == mode_ ? trial_->share_done(step - before_.steps) : 0;
      const GridComparison& one = comparisons_[j];
      done += one.next() ? std::tanh((static_cast<double>(one.trials().size()) + present) / 8) : 1;
    }
    return done / static_cast<double>(comparisons_.size());
  }

  /// The present mode is finished first, since `base_` is its own.
  void begin_trial(Index step) {
    if (trial_) before_ = {step, clock(step)->time, updates(step)};
    if (!comparisons_[mode_].next() || comparisons_[mode_].trials().empty()) mode_ = first_unfinished();
    const GridComparison& comparison = comparisons_[mode_];
    trial_ = make_trial(one_mode(tube_, mode_, *comparison.next()), hardware_);
    if (comparison.continues_base()) {
      trial_->start_from_mode(base_);
    } else {
      trial_->start();
    }
  }

  std::vector<ModeResult> all_results(Index step) const {
    std::vector<ModeResult> all;
    for (const GridComparison& comparison : comparisons_) {
      if (!comparison.trials().empty()) {
        all.push_back(comparison.result());
      } else {
        all.push_back(std::ssize(all) == mode_ ? trial_->result_of(0, step - before_.steps)
                                               : ModeResult{*comparison.next()});
        all.back().compared = false;
      }
    }
    return all;
  }

  TubeCase tube_;
  Hardware& hardware_;
  std::vector<GridComparison> comparisons_ = comparisons_of(tube_);
  Index mode_ = 0;
  std::shared_ptr<LinearStudy> trial_;
  std::shared_ptr<LinearStudy> recorded_;  ///< Kept for as long as the engine holds its step.
  ModeState base_;
  Totals before_;
  bool finished_ = false;
};

}  // namespace

std::unique_ptr<Solver> make_grid_search(const TubeCase& tube, Hardware& hardware) {
  return std::make_unique<GridSearch>(tube, hardware);
}

}  // namespace tacit::flux_tube
