// What the lattice's sums lack of the loads on moving bodies, and the results that only such bodies have.
#pragma once

#include "run/solver.hpp"
#include "solvers/lbm/results/flow_record.hpp"

namespace tacit::lbm {

class MovingLoads {
 public:
  /// Gives the moving bodies their areas among `wetted`.
  MovingLoads(const Hierarchy& hierarchy, const Communicator& ranks, std::vector<WettedSurface>& wetted);

  /// Takes the torques about the pivots, takes off the friction within contacts, and adds the powers. All ranks call
  /// it together.
  void complete(Index step, Loads& loads) const;

  void add_columns(Index step, const Loads& loads, std::vector<std::pair<std::string, double>>& row);
  /// To those of each body.
  void add_results(const Loads& loads, const FlowRecord& record, Json& bodies) const;
  /// The start of the whole turns or swings of the slowest body that fit into a window, in steps.
  double start_of_whole_turns(TimeWindow steps) const;

 private:
  /// A link from a cell that bodies may cover to a wall.
  struct Contact {
    Index3 cell;
    Cut cut;
  };
  struct OfLevel {
    const LocalLevel* local;
    std::vector<Contact> contacts;
    bool has_contacts;  ///< On any rank.
  };

  static std::vector<Contact> find_contacts(const LocalLevel& local);
  std::vector<BodyLoad> contact_friction(const OfLevel& level, std::span<const Pose> poses) const;

  const FlowCase& flow_;
  const Communicator& ranks_;
  std::vector<OfLevel> levels_;             ///< That have moving bodies.
  std::vector<std::optional<Path>> paths_;  ///< By body.
};

/// `stream` is the mean velocity of the box, in the case's units.
void check_moving_bodies(const Hierarchy& hierarchy, Point stream, std::vector<Check>& checks);

}  // namespace tacit::lbm
