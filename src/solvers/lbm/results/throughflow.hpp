#pragma once

#include "run/sample_record.hpp"
#include "solvers/lbm/results/gauges.hpp"
#include "solvers/lbm/step/coupling.hpp"

namespace tacit::lbm {

/// What a run reports about the flow through its faces and openings and past its bodies: flow rates, pressures, their
/// means over time, and the permeability. All ranks make each call together.
class Throughflow {
 public:
  /// It samples every so many steps.
  Throughflow(const FlowCase& flow, Hierarchy& hierarchy, Coupling& coupling, Index interval,
              const Communicator& ranks);

  /// Through all the faces of the box.
  double face_inflow(Index step);

  bool sample_due(Index step) const;
  void request(Index step) { gauges_.request(step); }

  // `offset` is added to the pressures, as is the datum at the start.
  void add_sample(Index step, double offset) { record_.add(static_cast<double>(step), sample(step, offset)); }
  void add_columns(Index step, double offset, std::vector<std::pair<std::string, double>>& row);
  void add_results(Index step, double offset, Point mean_velocity, Json& results);

  void add_notes(Json& notes) const;
  /// With the same physics.
  void resume(const Json& notes);

 private:
  /// A face or an opening.
  struct Port {
    std::string group;
    std::string name;
    double area;
    Point centroid;
  };

  /// Each port's flow rate and pressure.
  SampleRecord::Values sample(Index step, double offset);
  /// The acceleration of the body force and the open faces' pressures together.
  Point drive(Index step);

  const FlowCase& flow_;
  const Hierarchy& hierarchy_;
  Coupling& coupling_;
  Gauges gauges_;
  std::vector<Port> ports_;
  Index interval_;
  SampleRecord record_{0, 128};
};

/// Whether a body force or two pressures, and nothing else, drive a flow past bodies.
bool has_permeability(const FlowCase& flow);

}  // namespace tacit::lbm
