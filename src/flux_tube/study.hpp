#pragma once

#include <complex>
#include <memory>

#include "flux_tube/census.hpp"
#include "flux_tube/distribution.hpp"
#include "run/solver.hpp"

namespace tacit::flux_tube {

/// φ and A∥ by ky, z and kx.
using WholePotentials = std::vector<std::array<std::complex<double>, 2>>;

/// What linear and nonlinear runs share. They differ in how they start, and in what they look for.
class Study : public Solver {
 public:
  Study(std::shared_ptr<const PhaseSpace> space, Pacing pacing, RankGrid ranks, Hardware& hardware);

  Index points() const final { return space_.points(); }
  void record_step(Recorder& step) final { g_->record_step(step); }
  std::vector<GlobalArray> state(Index /*step*/) final { return {g_->array()}; }

 protected:
  using Row = std::vector<std::pair<std::string, double>>;

  Census take_census(std::span<const double> measures) const;
  /// Fluxes and the free energy.
  Row shared_history(const Census& census) const;
  Table geometry_table() const;
  /// In these layers, from the ranks of `holders`, which together have all ky.
  WholePotentials gather_potentials(Range layers, const Communicator& holders) const;
  /// Throws a RunError on all ranks if the potentials are not finite.
  void require_finite(Index step);

  std::shared_ptr<const PhaseSpace> shared_space_;
  const PhaseSpace& space_ = *shared_space_;
  const TubeCase& tube_ = space_.tube;
  Pacing pacing_;
  RankGrid ranks_;
  const Communicator& world_;
  Layout layout_;
  std::unique_ptr<Distribution> g_;
};

std::unique_ptr<Solver> make_linear_study(std::shared_ptr<const PhaseSpace> space, Pacing pacing, RankGrid ranks,
                                          Hardware& hardware);
std::unique_ptr<Solver> make_turbulence_study(std::shared_ptr<const PhaseSpace> space, Pacing pacing, RankGrid ranks,
                                              Hardware& hardware);

}  // namespace tacit::flux_tube
