#pragma once

#include <complex>
#include <optional>
#include <vector>

#include "flux_tube/tube_case.hpp"

namespace tacit::flux_tube {

/// The whole grid, by global index, and what is known on it before the run.
struct PhaseSpace {
  explicit PhaseSpace(TubeCase of_case);

  TubeCase tube;
  Index nz;
  Index nv;
  Index nmu;
  Index nky;
  Index nkx;  ///< For each ky: 1 in a linear run.
  double dz;
  double dv;
  double dw;  ///< Of sqrt(2 mu).
  std::vector<LinePoint> line;
  std::vector<double> field_slope;
  std::vector<double> surface_weight;  ///< Of each z in the average over the surface.

  Index species_count() const { return std::ssize(tube.species); }
  Index points() const { return nky * nkx * nz * nv * nmu * species_count(); }

  double z(Index n) const { return (static_cast<double>(n) - static_cast<double>(nz) / 2) * dz; }
  double v(Index n) const { return (static_cast<double>(n) - static_cast<double>(nv - 1) / 2) * dv; }
  double mu(Index n) const { return std::pow(static_cast<double>(n) * dw, 2) / 2; }
  double v_perp(Index iz, Index m) const { return static_cast<double>(m) * dw * std::sqrt(line[iz].field); }
  double ky(Index j) const { return tube.box ? static_cast<double>(j) * tube.box->ky_min : tube.linear.ky[j]; }
  double kx(Index j, Index i) const {
    const Index from_middle = i - nkx / 2;
    return tube.box ? static_cast<double>(from_middle) * tube.box->kx_min : tube.linear.kx[j];
  }

  /// The Maxwellian is the product of these two.
  double maxwellian_v(Index n) const { return std::exp(-v(n) * v(n) / 2); }
  double maxwellian_mu(Index iz, Index m) const;
  /// Of each v in the integral over velocity.
  double weight(Index iz, Index m) const;

  double k_perp_squared(Index iz, Index j, Index i) const { return line[iz].k_perp_squared(kx(j, i), ky(j)); }
  /// b
  double larmor(const Species& species, Index iz, Index j, Index i) const {
    return k_perp_squared(iz, j, i) * species.gyroradius_squared() / std::pow(line[iz].field, 2);
  }
  /// What multiplies φ in the field equation, without the adiabatic response.
  double polarisation(Index iz, Index j, Index i) const;

  /// The kx whose bottom joins the top of this one (`side` 1), or the reverse (−1). None at the end of a chain.
  std::optional<Index> partner(Index j, Index i, int side) const;
  /// Whether f and φ are zero beyond this end of a chain, in place of the rule for outflow.
  bool ends_in_zeros(Index j, Index i, int side) const;
  /// What the values above the top are multiplied by.
  std::complex<double> twist_phase(Index j) const;
};

}  // namespace tacit::flux_tube
