// The difference stencils along z, v and mu, with the boundary conditions folded into their weights.
#pragma once

#include <array>
#include <vector>

#include "flux_tube/coefficients.hpp"
#include "flux_tube/phase_space.hpp"

namespace tacit::flux_tube {

using FivePoints = std::array<double, 5>;

/// ∂v² + v ∂v at the v of this global number.
FivePoints collisions_along_v(const PhaseSpace& space, Index n);
/// ∂⊥² + (1/v⊥ + v⊥) ∂⊥ + 3. Weights beyond the grid are zero.
FivePoints collisions_along_mu(const PhaseSpace& space, Index iz, Index m);

// In the order that Coefficients gives.
std::vector<double> v_stencils(const PhaseSpace& space, const Layout& layout);
std::vector<double> z_stencils(const PhaseSpace& space, const Layout& layout);
std::vector<double> z_stencils_of_phi(const PhaseSpace& space, const Layout& layout);

}  // namespace tacit::flux_tube
