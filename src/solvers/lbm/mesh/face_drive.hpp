#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <utility>
#include <vector>

#include "solvers/lbm/case/flow_case.hpp"
#include "solvers/lbm/mesh/inlet_gusts.hpp"
#include "solvers/lbm/mesh/layout.hpp"
#include "solvers/lbm/physics/cell_force.hpp"
#include "solvers/lbm/physics/links.hpp"

namespace tacit::lbm {

/// Makes the drive table from the faces' formulas: an entry for each link of a moving face and each cell of an
/// open face, and for each step the factors that hold all that depends on time, in the body force too.
class FaceDrive {
 public:
  /// `units` are those of one level, and so are its cells and steps.
  FaceDrive(const FlowCase& flow, const Units& units);

  /// Each adds an entry and returns its number. Refuses a formula that has no value there.
  std::int32_t add_bounce(int face, Index3 cell, int incoming_direction);
  std::int32_t add_pressure(int face, Point position);
  /// The components are the entry's parts.
  std::int32_t add_velocity(int face, Point position);

  Point velocity_at_start(int face, Point position);
  bool changes(int face) const { return faces_[face].changes(); }

  /// Adds to the last entry, that of a link straight through the face, a share of the inflow at a wall.
  void add_inflow(int face, Index3 cell, Point position, double share);

  /// Returns the first of three factors, with the gust at a cell as a share of the mean speed.
  std::int32_t add_gust(const Opening& opening, Index3 cell);

  /// The amplitude of a component of the body force, for the cells of a layout.
  ForceFactor add_force(const Formula& force, const Layout& layout);

  /// Factors that compute(step, the first of them) fills. Returns the place of the first.
  Index add_factors(Index count, std::function<void(Index step, double* first)> compute) {
    others_.emplace_back(factor_count_, std::move(compute));
    return std::exchange(factor_count_, factor_count_ + count);
  }

  const std::vector<DriveEntry>& entries() const { return entries_; }
  Index factor_count() const { return factor_count_; }
  bool changes() const {
    return !terms_.empty() || !forces_.empty() || !others_.empty() || !inlets_.empty() || has_openings_;
  }

  /// One thread at a time.
  void compute_factors(Index step, double* factors);

  /// Computes the OpeningFactors.
  std::function<void(Index step, double* factors)> opening_factors;

 private:
  /// A formula that depends on time.
  struct Term {
    CaseFormula* source;
    double lag;  ///< Of the moment at which it acts, in steps.
    /// If the formula is a profile times an amplitude, the profile goes into the weights, and the amplitude is the
    /// one factor. Otherwise there is a factor for each position.
    std::optional<std::pair<Formula, Formula>> amplitude_and_profile;
    std::vector<std::pair<std::int32_t, Point>> factors;
  };

  struct ForceTerm {
    Formula formula;
    ForceFactor factor;
    std::vector<Stretch> cells;  ///< If each has a factor.
  };

  /// Each cell of a turbulent inlet has three factors. At a face they hold the whole velocity.
  struct TurbulentInlet {
    struct Cell {
      Point position;
      Point mean;
      std::int32_t first_factor;
    };

    const TurbulentInflow* inflow;
    std::optional<int> face;
    InletGusts gusts;
    std::vector<Cell> cells;
    std::map<std::array<Index, 3>, std::int32_t> first_factors;
  };

  std::int32_t gust_factors(const std::shared_ptr<const TurbulentInflow>& inflow, std::optional<int> face, Index3 cell);
  void compute_gusts(TurbulentInlet& inlet, Index step, double* factors);
  void compute_force(ForceTerm& force, double time, double* factors) const;
  void contribute(int part, CaseFormula& source, Point position, double weight, double lag);

  Units units_;
  int q_;
  std::vector<Face> faces_;
  PressureDatum datum_;
  double coarseness_;  ///< The size of a cell in those of the coarsest level.
  std::vector<DriveEntry> entries_;
  std::vector<Term> terms_;
  std::vector<ForceTerm> forces_;
  std::vector<std::pair<Index, std::function<void(Index, double*)>>> others_;
  std::vector<TurbulentInlet> inlets_;
  bool has_openings_;
  Index factor_count_;  ///< The first is always 1.
};

}  // namespace tacit::lbm
