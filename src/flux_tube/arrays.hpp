#pragma once

#include <array>

#include "flux_tube/kernels.hpp"
#include "flux_tube/phase_space.hpp"
#include "gpu/space.hpp"

namespace tacit::flux_tube {

/// All that a step writes. kernels.hpp says how each is laid out.
template <class Real>
class Arrays {
 public:
  Arrays(const PhaseSpace& space, const Layout& layout, gpu::Space memory) : memory_(memory) {
    const Index modes = layout.modes();
    const Index layers = layout.z.size();
    // The arrays start at different places within a page, or their loads and stores would be taken for each other's.
    for (Index n = 0; n < 2; ++n) {
      const Index before = -layout.all_planes().begin * layout.plane_values() + (1 + 10 * n) * Layout::plane_padding;
      g[n] = make<Real>(before + layout.all_planes().end * layout.plane_values()) + before;
    }
    q = make<Real>(layout.planes() * layout.plane_values() + 21 * Layout::plane_padding) + 21 * Layout::plane_padding;
    row_sums = make<Potentials<Real>>(layout.planes() * modes);
    sources = make<Complex<double>>(2 * layers * modes);
    zonal = make<Complex<double>>(modes);
    potentials = make<Potentials<Real>>(layout.all_layers().size() * modes) + layout.ghost_layers * modes;
    measures = make<double>(layers * layout.species.size() * modes * measure_count);
    clock = make<Clock>(1);
    paces = make<Pace>(layout.ky.size());
    if (layout.v_ghosts) {
      v_ends = make<Real>(layout.v_ghost(2, 0, 0));
      v_ghosts = make<Real>(layout.v_ghost(2, 0, 0));
    }
    if (space.tube.collides())
      collision_moments = make<Complex<double>>(layers * layout.species.size() * modes * restoring_terms);
    if (space.tube.box) {
      potentials_of_all_ky = make<Potentials<Real>>(space.nky * layers * space.nkx);
      bracket_rates = make<double>(layout.planes());
      fastest_rate = make<double>(1);
    }
  }

  StageState<Real> state(int buffer) const { return {g[buffer], potentials, v_ghosts}; }

  std::array<Real*, 2> g{};  ///< Stages go back and forth. Between steps the state is in the first.
  Real* q = nullptr;
  Potentials<Real>* row_sums = nullptr;
  Complex<double>* sources = nullptr;
  Complex<double>* zonal = nullptr;
  Potentials<Real>* potentials = nullptr;
  Potentials<Real>* potentials_of_all_ky = nullptr;
  Real* v_ends = nullptr;
  Real* v_ghosts = nullptr;
  Complex<double>* collision_moments = nullptr;
  double* measures = nullptr;
  double* bracket_rates = nullptr;
  double* fastest_rate = nullptr;
  Clock* clock = nullptr;
  Pace* paces = nullptr;

 private:
  template <class T>
  T* make(Index count) {
    return static_cast<T*>(owned_.emplace_back(memory_.allocate<T>(count).memory).get());
  }

  gpu::Space memory_;
  std::vector<std::shared_ptr<void>> owned_;
};

}  // namespace tacit::flux_tube
