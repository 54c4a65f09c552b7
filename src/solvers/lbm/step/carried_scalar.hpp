#pragma once

#include "solvers/lbm/mesh/scalar_tables.hpp"
#include "solvers/lbm/physics/scalar_sums.hpp"
#include "solvers/lbm/step/scalar_cells.hpp"

namespace tacit::lbm {

/// Over the fluid of all levels and ranks, with each cell counting by its volume.
struct ScalarSums {
  double lowest;
  double highest;
  double stiffness;  ///< The steps that it needs for one of the run.
  double above_lowest;
  double room;
  double lost;
  double change;
};

/// One scalar's arrays on one rank, and the work on them. Times are in steps of the run. All ranks make each call
/// together, but for those that read and write.
class CarriedScalar {
 public:
  /// Throws an InputError if a formula has no value at a boundary, or a solid would take too many stages.
  CarriedScalar(const Scalar& scalar, ScalarCells& cells);
  CarriedScalar(const CarriedScalar&) = delete;
  CarriedScalar& operator=(const CarriedScalar&) = delete;
  ~CarriedScalar() = default;

  const Scalar& scalar() const { return scalar_; }
  const ScalarTables& tables() const { return tables_; }
  /// Its time step and that of the stages are set by advance().
  ScalarControls controls;

  void advance(double from, double span);
  /// Whenever the run has taken a step that the scalars follow.
  void settle_solids(Index step);
  /// After its values have been written.
  void fill_ghosts() { filling_.queue(steps_); }
  /// Puts the state aside, and goes back to it.
  void keep();
  void restore();

  /// It completes the request. Throws a RunError if a value is not finite.
  ScalarSums add_up(SumRequest request, Index step);
  std::vector<LinkCurrent> currents(Index step);
  ScalarArrays arrays() const;
  /// Its own steps, by which the arrays take turns.
  Index steps() const { return steps_; }

  enum class Column { value, rate, lost, earlier, mean, solid };
  bool has(Column column) const;
  void read(Column column, Index place, std::span<double> values) const;
  void write(Column column, Index place, std::span<const double> values) const;

 private:
  void choose_stages();
  double* wide(Column column) const;
  LinkTable link_table() const { return {links_.data(), inputs_.data(), solids_.data()}; }
  GhostColumns fluid_columns() const { return {values_.data(), rates_.data(), 1, cells_.stride, cells_.stride}; }
  GhostColumns solid_columns() const { return {solids_.data(), nullptr, 0, 0, solids_.size / 2}; }
  Routine routine(void (CarriedScalar::*record)(Step&) const);
  void record_carrying(Step& step) const;
  void record_filling(Step& step) const;
  void record_loading(Step& step) const;
  void record_stage(Step& step) const;
  void record_extremes(Step& step) const;
  void record_sums(Step& step) const;
  void record_currents(Step& step) const;
  void set_time(double step);
  void send_controls();
  void conduct(Index stages);
  /// Calls copy(the state's array, its copy, count).
  template <class Copy>
  void for_each_kept(Copy copy);

  const Scalar& scalar_;
  ScalarCells& cells_;
  gpu::Space space_ = cells_.space;
  const Communicator& ranks_ = cells_.hierarchy.subdomain().world();
  ScalarTables tables_{scalar_, cells_.mesh, cells_.flow, ranks_};
  Index steps_ = 0;
  Index kept_steps_ = 0;
  std::optional<ScalarControls> sent_controls_;

  bool seeks_steady_state_ = false;
  double solid_stiffness_ = 0;
  Index settling_interval_ = 0;
  Index settling_stages_ = 0;

  gpu::Array<double> values_ = space_.allocate<double>(3 * cells_.stride);  ///< Both turns, and what is lost.
  gpu::Array<float> rates_ = space_.allocate<float>(2 * cells_.stride);
  gpu::Array<double> solids_ = space_.allocate<double>(scalar_.has_conductors() ? 2 * cells_.mesh.solid.size() : 0);
  gpu::Array<double> earlier_ = space_.allocate<double>(cells_.flow.steady_distance ? cells_.stride : 0);
  gpu::Array<double> means_ = space_.allocate<double>(cells_.flow.mean_fields ? cells_.stride : 0);
  gpu::Array<double> kept_values_;
  gpu::Array<float> kept_rates_;
  gpu::Array<ScalarControls> controls_ = space_.allocate<ScalarControls>(1);
  gpu::Array<SumRequest> request_ = space_.allocate<SumRequest>(1);

  gpu::Array<LinkedCell> wall_cells_ = space_.upload(std::exchange(tables_.wall_cells, {}));
  gpu::Array<ScalarLink> links_ = space_.upload(tables_.links);
  gpu::Array<LinkInput> inputs_ = space_.upload(tables_.inputs);
  gpu::Array<SolidCell> solid_cells_ = space_.upload(tables_.solid_cells);
  gpu::Array<std::uint32_t> first_neighbours_ = space_.upload(std::exchange(tables_.first_neighbours, {}));
  gpu::Array<SolidNeighbour> neighbours_ = space_.upload(std::exchange(tables_.neighbours, {}));
  gpu::Array<SolidLoad> loads_ = space_.allocate<SolidLoad>(solid_cells_.size);
  gpu::Array<LinkCurrent> currents_ = space_.allocate<LinkCurrent>(links_.size);
  gpu::Array<RunExtremes> extremes_ = space_.allocate<RunExtremes>(cells_.runs.size);
  gpu::Array<RunSums> sums_ = space_.allocate<RunSums>(cells_.runs.size);

  Routine carrying_ = routine(&CarriedScalar::record_carrying);
  Routine filling_ = routine(&CarriedScalar::record_filling);
  Routine loading_ = routine(&CarriedScalar::record_loading);
  Routine stage_ = routine(&CarriedScalar::record_stage);
  Routine finding_extremes_ = routine(&CarriedScalar::record_extremes);
  Routine adding_up_ = routine(&CarriedScalar::record_sums);
  Routine measuring_ = routine(&CarriedScalar::record_currents);
};

}  // namespace tacit::lbm
