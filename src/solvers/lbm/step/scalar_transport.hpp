#pragma once

#include "solvers/lbm/step/carried_scalar.hpp"

namespace tacit::lbm {

/// Takes all scalars along with the flow. Fluid needs many of the lattice's steps to cross a cell, so the scalars catch
/// up with it every few steps, on all levels at once. All ranks make each call together.
class ScalarTransport {
 public:
  ScalarTransport(const Forest& forest, Hierarchy& hierarchy);

  ScalarCells& cells() { return cells_; }
  std::deque<CarriedScalar>& scalars() { return scalars_; }

  /// So many steps of the scalars, after every so many of the run. The interval divides that of the checks.
  struct Pace {
    Index interval = 1;
    Index steps = 1;
  };
  Pace pace;
  /// The cheapest that is stable, at a check.
  void choose_pace(double stiffness);

  /// Once the scalars' values have been written, at the start or on a resume.
  void begin(Index step);
  Index next_stop(Index step) const { return round_up(step + 1, pace.interval); }
  /// At any step of the run. It queues the work that is due.
  void follow(Index step);

  /// Brings the scalars to a step between their own, until restore() or follow() takes that back. So neither an output
  /// nor the end of a run changes what comes after it.
  void preview(Index step);
  void restore();

 private:
  void advance(Index step);
  void record_buoyancy(Step& step) const;

  ScalarCells cells_;
  std::deque<CarriedScalar> scalars_;
  std::vector<gpu::Array<double>> neutral_;  ///< By level and height.
  Routine writing_buoyancy_;
  Index reached_ = 0;
  std::optional<Index> previewed_;
};

}  // namespace tacit::lbm
