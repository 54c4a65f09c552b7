#pragma once

#include "comm/communicator.hpp"
#include "lbm/lattice.hpp"

namespace tacit::lbm {

/// Means over the box, in the case's units.
struct Totals {
  double mass_drift;
  double kinetic_energy;
  Point mean_velocity;
};

/// Keeps an eye on the whole flow: its totals, whether it has diverged, and whether it has become steady.
/// All ranks call it together, and all get the same RunError if it has diverged.
class Watch {
 public:
  Watch(const FlowCase& flow, Lattice& lattice, Index fluid_cells, const Communicator& ranks);

  Index next_check(Index step) const;
  /// Makes the checks that are due.
  void check(Index step);
  Totals totals(Index step);

  /// What a checkpoint keeps of it.
  struct Memory {
    double initial_density_sum = 0;
    double change = -1;  ///< Per passage, at the last comparison; negative before the first.
  };
  Memory memory;
  bool is_steady() const { return flow_.steady_change && memory.change >= 0 && memory.change < *flow_.steady_change; }

 private:
  void survey(Index step, bool compare);
  [[noreturn]] void report_divergence(const Survey& found, Index step) const;
  Index3 fastest_cell_of_all(const Survey& found) const;
  double sum(Survey::Sum which) const { return survey_.sums[which].value(); }

  const FlowCase& flow_;
  Lattice& lattice_;
  const Communicator& ranks_;
  double fluid_cells_;
  Cadence comparisons_;
  Survey survey_;  ///< The last sound one. Its sums are over all ranks, its fastest cell is this rank's.
  Index surveyed_step_ = -1;
};

}  // namespace tacit::lbm
