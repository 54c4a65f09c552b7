// The viscosity of the eddies that are smaller than a cell, from the cell's own strain rate S.
//
//   Smagorinsky (1963):             ν = Cs² √(2 S:S)
//   the QR model (Verstappen 2011): ν = C max(r, 0)/q,  r = −det S,  q = S:S/2
//
// The second is the least viscosity that stops the stretching of vortices below the cell's size. It vanishes in any
// shear flow, and in two dimensions.
#pragma once

#include <algorithm>

#include "solvers/lbm/physics/moments.hpp"

namespace tacit::lbm {

template <class V>
TACIT_INLINE V self_product(const Stress<V>& a) {
  const auto square = [](const Vec3<V>& b)
                          TACIT_INLINE_LAMBDA { return multiply_add(b.x, b.x, multiply_add(b.y, b.y, b.z * b.z)); };
  return multiply_add(V(2.0F), square(a.shear), square(a.normal));
}

/// max(det A, 0)/(A:A), for the traceless part A of a tensor.
template <class V>
TACIT_INLINE V stretching(Stress<V> a) {
  using std::max;
  const V mean = V(1.0F / 3) * (a.normal.x + a.normal.y + a.normal.z);
  a.normal = a.normal - Vec3<V>{mean, mean, mean};
  const Vec3<V>& n = a.normal;
  const Vec3<V>& s = a.shear;
  const V cofactor = multiply_subtract(s.x, s.x, n.y * n.z);
  const V rest = multiply_subtract(n.y * s.y, s.y, s.z * multiply_subtract(n.z, s.z, (s.x + s.x) * s.y));
  return max(multiply_add(n.x, cofactor, rest), V(0.0F)) / (self_product(a) + V(1e-30F));
}

/// The relaxation time with either model. The stress is Π = Σ c c (f − f_eq) = −2 τ S/3, so τ = τ₀ + 3ν is the root of
/// a quadratic (Hou et al. 1996).
template <class V>
struct Subgrid {
  V strength;
  SubgridModel model;

  template <class Real>
  static Subgrid make(const Relaxation& rates) {
    const double constant = rates.subgrid_constant;
    const bool is_qr = rates.subgrid == SubgridModel::qr;
    return {V(static_cast<Real>(is_qr ? 36 * constant : 18 * std::sqrt(2.0) * constant * constant)), rates.subgrid};
  }

  TACIT_INLINE V relaxation_time(V time, const Stress<V>& stress) const {
    using std::sqrt;
    const V size = model == SubgridModel::qr ? stretching(stress) : sqrt(self_product(stress));
    return V(0.5F) * (time + sqrt(multiply_add(strength, size, time * time)));
  }
};

/// From a strain rate, in lattice units.
template <class V>
TACIT_INLINE V eddy_viscosity(SubgridModel model, V constant, const Stress<V>& strain) {
  using std::sqrt;
  if (model == SubgridModel::qr) return V(2.0F) * constant * stretching(Stress<V>{-strain.normal, -strain.shear});
  return constant * constant * sqrt(V(2.0F) * self_product(strain));
}

}  // namespace tacit::lbm
