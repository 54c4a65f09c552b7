#pragma once

#include <string>
#include <utility>
#include <vector>

#include "lbm/results/gauges.hpp"
#include "lbm/results/watch.hpp"
#include "run/solver.hpp"

namespace tacit::lbm {

/// What a run reports about its flow: the history, the lines, and the results with their means over time.
class Measurements {
 public:
  Measurements(const FlowCase& flow, Hierarchy& hierarchy, const Communicator& ranks);

  /// How many the means of the fields hold.
  Index field_samples() const { return field_samples_; }
  Index next_observation(Index step) const;
  bool observe(Index step);
  std::vector<std::pair<std::string, double>> history_row(Index step);
  std::vector<Table> lines(Index step) const;
  Json results(Index step);

  Json notes(Index step);
  void resume(Index step, const Json& notes, bool same_physics);

 private:
  /// Means have samples of their own, so that they do not depend on how often the history is written.
  /// The root rank alone keeps them.
  struct Record {
    std::vector<double> steps;
    std::vector<std::array<std::vector<double>, 2>> bodies;  ///< Force along x and y.
    std::vector<std::array<std::vector<double>, 3>> torques;
    std::vector<std::array<std::vector<double>, 4>> probes;  ///< Velocity and pressure.
  };

  bool sample_due(Index step) const;
  bool field_sample_due(Index step) const;
  void add_sample(Index step, Record& record);
  const std::vector<Wrench>& loads(Index step);
  Json to_json(Point vector) const;
  Json body_results(std::size_t body, const Wrench& load, const Record& record) const;
  Json probe_results(std::size_t probe, const PointValue& value, const Record& record) const;
  double coefficient(double force) const;

  const FlowCase& flow_;
  Hierarchy& hierarchy_;
  const Communicator& ranks_;
  Watch watch_;
  PointGauges probes_;
  Record record_;
  Index resumed_step_ = -1;
  Index field_samples_ = 0;
  std::pair<Index, std::vector<Wrench>> last_loads_{-1, {}};  ///< And their step.
};

}  // namespace tacit::lbm
