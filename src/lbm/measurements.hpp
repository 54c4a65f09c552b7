#pragma once

#include <string>
#include <utility>
#include <vector>

#include "lbm/gauges.hpp"
#include "lbm/watch.hpp"
#include "run/solver.hpp"

namespace tacit::lbm {

/// What a run reports about its flow: the history, the lines, and the results with their means over time.
class Measurements {
 public:
  Measurements(const FlowCase& flow, const Mesh& mesh, Lattice& lattice, const Communicator& ranks);

  Index fluid_cells() const { return fluid_cells_; }
  Index next_observation(Index step) const;
  bool observe(Index step);
  std::vector<std::pair<std::string, double>> history_row(Index step);
  std::vector<Table> lines(Index step) const;
  Json results(Index step);

 private:
  using Series = std::vector<double>;

  Json to_json(Point vector) const;
  Json body_results(std::size_t body, Point force) const;
  Json probe_results(std::size_t probe, const PointValue& value) const;
  double coefficient(double force) const;

  const FlowCase& flow_;
  const Mesh& mesh_;
  const Lattice& lattice_;
  const Communicator& ranks_;
  Index fluid_cells_;
  Watch watch_;
  PointGauges probes_;
  // Means have samples of their own, so that they do not depend on how often the history is written.
  Cadence samples_;
  std::vector<std::array<Series, 2>> body_series_;   ///< Drag and lift coefficients.
  std::vector<std::array<Series, 4>> probe_series_;  ///< Velocity and pressure.
};

}  // namespace tacit::lbm
