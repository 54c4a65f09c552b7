#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "graph/recorder.hpp"
#include "lbm/flow_case.hpp"

namespace tacit::lbm {

/// The drive table: the number that each link of a moving face adds, and the δρ of each cell of a pressure face.
/// If they change with time there is a table for each recorded step, since those steps are under way together.
class FaceDrive {
 public:
  explicit FaceDrive(const FlowCase& flow);

  /// Each adds an entry and returns its number. Refuses a formula that has no value there.
  std::int32_t add_bounce(int face, Index3 cell, int incoming_direction);
  std::int32_t add_pressure(int face, Point position);
  /// Call after the last entry.
  void make_tables();

  bool changes() const { return !terms_.empty(); }
  /// Fills the table of a step, unless nothing changes. One thread at a time.
  void update(Index step);
  std::span<const double> table(Index step) const { return {tables_.data() + table_start(step), steady_.size()}; }

 private:
  /// A formula that depends on time, and the entries that it contributes to.
  struct Term {
    CaseFormula* source;
    double lag;  ///< Of the moment at which it acts, in steps.
    /// If the formula is a profile times an amplitude, the profile goes into the weights, and a step costs one
    /// evaluation. Otherwise it costs one for each position.
    std::optional<std::pair<Formula, Formula>> amplitude_and_profile;
    std::vector<std::int32_t> entries;
    std::vector<double> weights;
    std::vector<Point> positions;
  };

  void contribute(CaseFormula& source, Point position, double weight, double lag);
  std::size_t table_start(Index step) const { return changes() ? step % max_recorded_steps * steady_.size() : 0; }

  Units units_;
  int q_;
  std::vector<Face> faces_;
  std::vector<double> steady_;
  std::vector<Term> terms_;
  std::vector<double> tables_;
};

}  // namespace tacit::lbm
