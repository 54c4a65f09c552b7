#pragma once

#include "solvers/flux_tube/results/floquet_monitor.hpp"
#include "solvers/flux_tube/results/mode_state.hpp"
#include "solvers/flux_tube/results/study.hpp"

namespace tacit::flux_tube {

/// Independent modes on one grid, each followed until it is an eigenmode, or under E×B shear a Floquet mode.
class LinearStudy : public Study {
 public:
  using Study::Study;

  void start() override;
  /// In place of start(), for a study of one mode: from its state on any grid.
  void start_from_mode(const ModeState& earlier);
  void resume(Index step, const Json& notes, bool same_physics) override;
  Json notes(Index step) override;

  double updates(Index step) const override;
  Index next_observation(Index step) const override;
  bool observe(Index step) override;
  bool is_out_of_time(Index step) const { return step >= timing_.timetable.last_step; }

  /// A guess from 0 to below 1, of how much of its time a study of one mode has taken.
  double share_done(Index step) const;

  Row history_row(Index step) override;
  Snapshot fields(Index step) override;
  std::vector<Table> closing_tables(Index step) override;
  Json results(Index step) override;
  std::vector<Check> checks(Index step) override;

  bool has_converged(Index j) const { return modes_[j].converged(); }
  std::complex<double> latest(Index j) const { return modes_[j].monitor.latest(); }
  /// ⟨φ⟩ over its first value.
  double zonal_potential(Index j) const { return mean_potential(all_potentials(), j) * modes_[j].zonal_scale; }
  Row energy_and_fluxes(Index step);
  const Resolution& grid() const { return tube_.resolution; }
  double time_step() const { return timing_.step; }

  /// On this grid alone, and without the shares at its scale.
  ModeResult result_of(Index j, Index step) const;

  struct Outcome {
    ModeResult result;  ///< With those shares.
    ModeState state;
  };
  Outcome outcome_of(Index j, Index step);

 protected:
  virtual std::vector<ModeResult> all_results(Index step) const;

 private:
  struct Mode {
    EigenvalueMonitor monitor;
    Index steps = 0;         ///< Its own, up to the last look.
    double zonal_scale = 0;  ///< 1/⟨φ⟩ at the start, rescaled with the mode.
    RunningMeans zonal_potential;
    double decay = 1;  ///< By which it has been scaled up, so that the history can show it falling on.
    std::optional<FloquetMonitor> floquet;  ///< Under E×B shear. The other monitor then gives only the latest rates.

    bool converged() const { return floquet ? floquet->converged() : monitor.converged(); }
  };

  Index steps_since_look(Index j, Index step) const;
  WholeFields all_potentials() const { return gather_fields({0, space_.nz}, world_); }
  std::vector<std::complex<double>> shape_of(const WholeFields& potentials, Index j) const;
  double mean_potential(const WholeFields& potentials, Index j) const;
  std::complex<double> peak_of(const WholeFields& potentials, Index j) const;
  std::vector<FluxWeights> weights_of(Index j) const;
  /// By z, species, mu and v.
  std::vector<std::complex<double>> gather_mode(Index j);
  Index start_of(const RowIndex& row) const {
    return ((row.z * space_.species_count() + row.s) * space_.nmu + row.mu) * space_.nv;
  }
  std::vector<Mode> fresh_modes() const;
  void look(Index step);
  /// How far E×B shear has carried a mode from kx = 0, in Floquet periods.
  double place_in_period(Index j, double strain) const;
  /// Shifts back by whole turns the modes that have been carried more than half a turn from the middle of the tube.
  void recentre();
  void shift_along_z(Index j, Index points);
  void rescale(const std::vector<double>& factors);
  void stop_converged_modes();
  static Index steps_between_looks(const PhaseSpace& space, double step);

  Index steps_between_looks_ = steps_between_looks(space_, timing_.step);
  std::vector<Mode> modes_ = fresh_modes();
  Index last_look_ = -1;
  double steady_growth_times_ = 3;
};

/// To a row of the history.
void add_eigenvalue(Study::Row& row, Index j, std::complex<double> sigma);

}  // namespace tacit::flux_tube
