#pragma once

#include "solvers/lbm/physics/circuit.hpp"
#include "solvers/lbm/step/hierarchy.hpp"

namespace tacit::lbm {

/// Joins the openings' links to their circuit, and gives back the mass that the walls lose. All ranks make each call
/// together, and get the same bits whatever the decomposition. Numbers are in the case's units.
class Coupling {
 public:
  /// Throws an InputError if no link crosses an opening.
  Coupling(const FlowCase& flow, Hierarchy& hierarchy, const Communicator& ranks);
  Coupling(const Coupling&) = delete;
  Coupling& operator=(const Coupling&) = delete;
  ~Coupling() = default;

  /// An opening as its links make it up.
  struct Footprint {
    double area = 0;            ///< Σ 6w
    double developed_area = 0;  ///< The flow rate of its profile at a mean speed of 1.
    double inertia = 0;         ///< What that loses with the square of the speed.
    Point outward_area;         ///< Σ 6w c
    double cell_size = 0;

    /// Both are over the lattice's unit of velocity.
    double mean_speed(double flow_rate) const {
      return 2 * flow_rate / (developed_area + std::sqrt(developed_area * developed_area - 4 * inertia * flow_rate));
    }
  };
  const Footprint& footprint(std::size_t opening) const { return footprints_[opening]; }
  /// Infinite without openings.
  double cells_across_narrowest() const;

  struct Value {
    double flow_rate = 0;  ///< Into the fluid, in the coming step.
    double pressure = 0;   ///< The lattice's own, without the datum.
    Circuit::Measured for_circuit{};
  };
  const std::vector<Value>& values(Index step);
  double rise_of_level(Index step);
  double distance_from_steady() const { return circuit_.distance_from_steady(); }

  bool is_due(Index step) const { return !flow_.openings.empty() && step % coupling_interval == 0; }
  /// Whenever it is due. `face_inflow` is that through the faces of the box.
  void couple(Index step, double face_inflow);
  /// Now and then after that, with the volume by which the fluid is compressed.
  void balance_mass(Index step, double compression);

  void add_state(std::vector<GlobalArray>& arrays);
  void add_notes(Json& notes) const;
  /// Before the links are saved. `step_ratio` is the time step over that of the checkpoint.
  void resume(const Json& notes, double step_ratio);

 private:
  /// What has come in since a step, and what the fluid held then.
  struct MassBudget {
    Index since = -1;
    double compression = 0;
    double inflow = 0;
    double returned_rate = 0;
  };
  struct StoredLink {
    Index key;
    std::array<double, 4> memory;
  };

  std::vector<Footprint> measure_footprints() const;
  std::vector<double> impedances() const;
  void compute_factors(const Level& level, Index own_step, double* factors);
  /// Calls visit(link, a number that no decomposition changes).
  template <class Visit>
  void for_each_link(Visit visit);

  const FlowCase& flow_;
  Hierarchy& hierarchy_;
  const Communicator& ranks_;
  std::vector<Footprint> footprints_ = measure_footprints();
  Circuit circuit_{flow_, impedances()};
  Circuit::Drive earlier_drive_ = circuit_.drive();  ///< A resume needs it, to save the links of its step again.
  Index coupled_step_ = 0;
  double leaky_area_ = 0;
  MassBudget budget_;
  std::pair<Index, std::vector<Value>> last_values_{-1, {}};
  std::vector<StoredLink> stored_links_;  ///< Of all ranks, by key, on their way to or from a checkpoint.
};

}  // namespace tacit::lbm
