// What lies beyond the openings that take any flow: given pressures and Windkessels.
//
// It is solved once in a coupling interval, and exchanges sound waves with the lattice: W = p + Z q comes out, and
// V = p − Z q goes in, where q is the flow rate outwards and Z the opening's impedance. A delay adds no energy to a
// wave, so this is stable at any resistance, which a pressure from the last flow rate is not.
//
// Unless a face of the box fixes it, the level of pressure floats. The lattice then carries only the differences
// between the openings, and the circuit gets exactly what is pushed in. Any further outflow is sound, and is absorbed.
#pragma once

#include <span>
#include <vector>

#include "run/json.hpp"
#include "solvers/lbm/case/flow_case.hpp"

namespace tacit::lbm {

/// ζ of opening_links.hpp, on any level.
double link_impedance(const Opening& opening, const FlowCase& flow);

/// All in the case's units. Pressures are the lattice's own, without the datum, and lists are by opening.
class Circuit {
 public:
  struct Measured {
    double outflow;            ///< The mean over the last interval.
    double backflow_pressure;  ///< What the guard against backflow adds to the mean pressure.
  };
  /// What the openings are told for an interval.
  struct Drive {
    std::vector<double> pressures;
    std::vector<double> outflows;
    double given_inflow = 0;  ///< At the time for which they were found.
  };

  Circuit(const FlowCase& flow, std::vector<double> impedances);

  const Drive& drive() const { return drive_; }
  /// Finds the next. `face_inflow` is that through the faces of the box.
  void couple(double time, std::span<const Measured> measured, double face_inflow);

  // One thread at a time.
  double flow_rate(std::size_t opening, double time) { return openings_[opening].drive({time}); }
  /// To be added to all pressures of a drive, so that they keep up with the given flow rates within its interval.
  double correction(const Drive& drive, double time);
  /// How far the level has risen since the start, if it floats, from the openings' pressures on the lattice.
  double rise_of_level(double time, std::span<const double> pressures);

  /// The largest share by which a capacitance is off the pressure that its flow would bring it to.
  double distance_from_steady() const;

  Json to_json() const;
  void restore(const Json& stored);

 private:
  /// Of one opening, at the last coupling. Its pressures are in the case's level.
  struct Branch {
    double pressure = 0;
    double pressure_rate = 0;
    double stored_pressure = 0;
    double outflow = 0;
    double backflow_pressure = 0;
  };
  /// Over an interval, a branch comes to the pressure `source` + `resistance` q.
  struct Equivalent {
    double source;
    double resistance;
  };

  double given_inflow(double time);
  Equivalent equivalent(std::size_t opening, double time);
  double datum_at(std::size_t opening) const { return flow_.datum.at_start(openings_[opening].centre); }
  void advance(std::size_t opening, double time, Equivalent load, double outflow);

  const FlowCase& flow_;
  std::vector<Opening> openings_;
  std::vector<std::size_t> outlets_;  ///< Those that take any flow.
  std::vector<double> impedances_;
  double joint_impedance_ = 0;  ///< Of them all side by side if the level floats, and otherwise 0.
  std::vector<Branch> branches_;
  Drive drive_;
  double time_ = 0;
};

void to_json(Json& json, const Circuit::Drive& drive);
void from_json(const Json& json, Circuit::Drive& drive);

}  // namespace tacit::lbm
