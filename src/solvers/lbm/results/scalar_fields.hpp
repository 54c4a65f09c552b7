// The scalars by global index and at points. They must be at the step whose state is given.
#pragma once

#include "solvers/lbm/results/level_arrays.hpp"
#include "solvers/lbm/results/scalar_monitor.hpp"

namespace tacit::lbm {

/// All that a scalar's next step and its means depend on.
void add_scalar_state(const CarriedScalar& carried, const ScalarCells& cells, const LevelArrays& level,
                      std::vector<GlobalArray>& arrays);

/// The present values, or the means. In a body that does not conduct they are its given value, or else the fluid's
/// average, which widens no range of colours.
GlobalArray scalar_field(const CarriedScalar& carried, const ScalarCells& cells, const LevelArrays& level,
                         const ScalarState& state, Index step, bool is_mean);

class ScalarProbes {
 public:
  ScalarProbes(std::vector<Point> points, const ScalarCells& cells);

  /// All ranks call it together.
  std::vector<double> values(const CarriedScalar& carried, const ScalarState& state, Index step) const;

 private:
  struct Term {
    std::size_t point;
    std::uint32_t place;
    double weight;
  };

  void add_solid_terms(std::size_t point, const Level& level);

  const ScalarCells& cells_;
  std::vector<Point> points_;
  std::vector<std::optional<int>> bodies_;  ///< That hold them.
  std::vector<Term> fluid_terms_;
  std::vector<Term> solid_terms_;
};

}  // namespace tacit::lbm
