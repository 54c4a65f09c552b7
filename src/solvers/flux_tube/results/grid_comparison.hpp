#pragma once

#include <map>
#include <span>

#include "run/solver.hpp"
#include "solvers/flux_tube/results/mode_result.hpp"

namespace tacit::flux_tube {

/// Says on which grids one mode is to be followed, and combines their answers.
///
/// Each grid differs in one way from the base, at first the mode's own grid. A way that the case leaves open is
/// refined, and if that changes the eigenvalue too much, the finer grid becomes the base and is refined again. The last
/// change in each way then corrects the base's answer, as errors of different ways add up (the combination technique),
/// and counts as that way's error. The ways that are left are only compared.
class GridComparison {
 public:
  GridComparison(const TubeCase& tube, double ky);
  GridComparison(const TubeCase& tube, const Resolution& first) : tube_(&tube), zonal_(false), next_(first) {}

  /// None when all is known.
  const std::optional<Resolution>& next() const { return next_; }
  /// Takes the result on that grid. Returns whether it has become the base.
  bool take(const ModeResult& trial);

  /// Only a base that grows has forgotten its start, and can hand its state on to the next grid.
  bool continues_base() const { return base_ && trials_[*base_].grows(); }
  const std::vector<ModeResult>& trials() const { return trials_; }
  /// So far. It needs a trial.
  ModeResult result() const;

  /// The trials.
  Json to_json() const;
  void take_all(const Json& trials);

 private:
  struct Change {
    std::complex<double> correction;
    std::complex<double> error;
  };

  bool is_too_coarse(const ModeResult& base, const ModeResult& finer) const;
  bool take_refined(const ModeResult& trial);
  bool take_compared(const ModeResult& trial);
  void choose_next();
  /// The last changes of all ways, added in quadrature part by part.
  std::complex<double> error_of_grid() const;
  ModeResult as_decay(ModeResult result) const;

  const TubeCase* tube_;
  bool zonal_;
  std::optional<Resolution> next_;
  Refinement way_ = Refinement::mu;  ///< In which the next grid differs from the base.
  bool refining_ = true;
  std::vector<ModeResult> trials_;
  std::optional<std::size_t> base_;
  std::size_t reported_ = 0;  ///< The last base of the refinement.
  std::map<Refinement, Change> changes_;
  double wander_ = 0;  ///< A further error, of a mode that needed finer velocities.
};

/// One for each ky. They refer to the case.
std::vector<GridComparison> comparisons_of(const TubeCase& tube);
/// Every grid that was tried, with its own answer.
Table table_of_grids(std::span<const std::vector<ModeResult>> trials);
Table table_of_grids(std::span<const GridComparison> comparisons);

}  // namespace tacit::flux_tube
