#include "flux_tube/phase_space.hpp"

#include <numbers>
#include <numeric>
#include <utility>

#include "numerics/bessel.hpp"

namespace tacit::flux_tube {

using std::numbers::pi;

PhaseSpace::PhaseSpace(TubeCase of_case)
    : tube(std::move(of_case)),
      nz(tube.resolution.z_points),
      nv(tube.resolution.v_points),
      nmu(tube.resolution.mu_points),
      nky(tube.box ? tube.box->ky_modes : std::ssize(tube.linear.ky)),
      nkx(tube.box ? tube.box->kx_modes : 1),
      dz(2 * pi * static_cast<double>(tube.resolution.turns) / static_cast<double>(nz)),
      dv(2 * tube.resolution.v_max / static_cast<double>(nv - 1)),
      dw(tube.resolution.v_max / static_cast<double>(nmu - 1)) {
  for (Index n = 0; n < nz; ++n) {
    line.push_back(tube.geometry.at(z(n)));
    field_slope.push_back(tube.geometry.field_slope(z(n)));
    surface_weight.push_back(1 / (line[n].field * line[n].parallel_gradient));
  }
  const double total = std::accumulate(surface_weight.begin(), surface_weight.end(), 0.0);
  for (double& share : surface_weight) share /= total;
}

double PhaseSpace::maxwellian_mu(Index iz, Index m) const {
  return std::exp(-mu(m) * line[iz].field) / std::pow(2 * pi, 1.5);
}

// The trapezoidal rule in v⊥, with Euler and Maclaurin's corrections at v⊥ = 0.
double PhaseSpace::weight(Index iz, Index m) const {
  const double correction = m == 1 ? 401.0 / 360 : m == 2 ? 709.0 / 720 : 1;
  return 2 * pi * dv * line[iz].field * static_cast<double>(m) * dw * dw * correction;
}

double PhaseSpace::polarisation(Index iz, Index j, Index i) const {
  double sum = tube.debye_length_squared * k_perp_squared(iz, j, i);
  for (const Species& one : tube.species)
    sum += one.charge * one.charge * one.density / one.temperature * one_minus_gamma0(larmor(one, iz, j, i));
  return sum;
}

std::optional<Index> PhaseSpace::partner(Index j, Index i, int side) const {
  const double twist = tube.geometry.twist;
  if (ky(j) == 0 || twist == 0) return i;
  if (!tube.box) return std::nullopt;
  const Index other = i + (twist > 0 ? side : -side) * tube.box->box_multiple * tube.resolution.turns * j;
  return other >= 0 && other < nkx ? std::optional(other) : std::nullopt;
}

// The rule for outflow does work on the plasma in proportion to φ f. Where the polarisation is weak, φ is so large
// that this drives the Alfvén wave: with kinetic electrons and three turns, for ky below about 0.04. Zeros do no work.
bool PhaseSpace::ends_in_zeros(Index j, Index i, int side) const {
  constexpr double weak_response = 0.1;
  if (tube.resolution.chain_ends != ChainEnds::automatic) return tube.resolution.chain_ends == ChainEnds::zero;
  return polarisation(side < 0 ? 0 : nz - 1, j, i) + tube.adiabatic_response < weak_response;
}

std::complex<double> PhaseSpace::twist_phase(Index j) const {
  if (!tube.box) return 1;
  return std::polar(1.0, -2 * pi * static_cast<double>(tube.resolution.turns * j) * tube.box->twist_phase);
}

}  // namespace tacit::flux_tube
