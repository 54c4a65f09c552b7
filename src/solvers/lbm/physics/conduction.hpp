// Conduction in solids, by the Runge-Kutta-Legendre method of Meyer, Balsara and Aslam (2014). Its s stages need only a
// cell's neighbours, and cover s (s + 1)/2 explicit steps, so a metal does not shorten the flow's step.
#pragma once

#include "solvers/lbm/physics/scalar_links.hpp"

namespace tacit::lbm {

struct SolidCell {
  std::uint32_t first_link;
  std::uint32_t end_link;
  double capacity;
  double source;
  double conductance;  ///< To all its neighbours in solids.
};

struct SolidNeighbour {
  std::uint32_t place;
  double conductance;
};

/// All that a cell gains but from other solid cells, which is `gain` − `pull` × its value.
struct SolidLoad {
  double gain;
  double pull;
  double per_capacity;
};

/// In time, a cell gives the fluid just what that has taken. On the way to a steady state its capacity is the least
/// that is stable, and it settles against the fluid as that is.
struct LoadSolids {
  using Form = PointKernel<1>;

  const SolidCell* cells;
  LinkTable table;
  CarryingFlow flow;
  ScalarArrays scalar;
  bool seeks_steady_state;
  SolidLoad* loads;

  TACIT_INLINE void operator()(Lane<> lane, Index item) const {
    const SolidCell cell = cells[item];
    SolidLoad load{cell.source, 0, 0};
    double least_capacity = 0;
    for (std::uint32_t n = cell.first_link; n < cell.end_link; ++n) {
      const ScalarLink& link = table.links[n];
      const double conductance = link.conductance_in(flow);
      const bool is_wet = link.fluid != ScalarLink::none;
      const double beyond = is_wet ? scalar.values_after(lane.step)[link.fluid] : table.inputs[n].value;
      if (is_wet && !seeks_steady_state) {
        load.gain += conductance * (beyond - table.solids[item]);
        // A foam may hold less heat than the fluid's cell takes from it in a step.
        const double taken = scalar.controls->time_step * conductance;
        least_capacity += taken / (1 + taken);
      } else {
        load.gain += conductance * beyond + table.inputs[n].flow;
        load.pull += conductance;
      }
    }
    const double capacity =
        seeks_steady_state ? cell.conductance + load.pull : Lanes<double>::max(cell.capacity, least_capacity);
    load.per_capacity = capacity > 0 ? 1 / capacity : 0;
    loads[item] = load;
  }
};

/// The step is the number of the stage, from 1. An even stage leaves its values in the first of the two arrays.
struct ConductionStage {
  using Form = PointKernel<1>;

  const std::uint32_t* first_neighbours;
  const SolidNeighbour* neighbours;
  const SolidLoad* loads;
  const ScalarControls* controls;
  double* values;
  Index stride;

  TACIT_INLINE void operator()(Lane<> lane, Index item) const {
    const double* last = values + (~lane.step & 1) * stride;
    double& next = values[(lane.step & 1) * stride + item];
    const double own = last[item];
    const SolidLoad load = loads[item];
    double gain = load.gain - load.pull * own;
    for (std::uint32_t n = first_neighbours[item]; n < first_neighbours[item + 1]; ++n)
      gain += neighbours[n].conductance * (last[neighbours[n].place] - own);
    const double memory = 1 - 1 / static_cast<double>(lane.step);
    next = own + (memory * (own - next) + (1 + memory) * controls->stage_step * load.per_capacity * gain);
  }
};

}  // namespace tacit::lbm
