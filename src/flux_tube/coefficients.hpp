// All that the kernels read besides the distribution: plain pointers into the rank's gpu::Space, and small records.
#pragma once

#include <array>

#include "core/complex.hpp"
#include "flux_tube/layout.hpp"
#include "flux_tube/pace.hpp"

namespace tacit::flux_tube {

/// φ and A∥ of one mode at one z.
template <class Real>
struct Potentials {
  Complex<Real> phi;
  Complex<Real> a;
};

template <class Real>
struct PlaneConstants {
  int layer;
  int species;
  int mu;
  Real speed;      ///< u
  Real response;   ///< e/T times the Maxwellian's factor in mu
  Real streaming;  ///< −u G times that
  Real mirror;     ///< u mu G ∂z B
  Real mu_b;       ///< mu B
  Real drift_x;    ///< (T/e) Kx
  Real drift_y;
  Real drift_pressure;  ///< (T/e) P′/B²
  Real drive;           ///< ω∗/ky at v = 0
  Real drive_v2;        ///< What multiplies v² in it.
  Real collision_frequency;
  Real larmor;                                          ///< b/k⊥²
  std::array<Real, 2 * Layout::mu_reach + 1> along_mu;  ///< The stencil of the collisions.
  double weight;                                        ///< Of the quadrature.
  double maxwellian;                                    ///< Its factor in mu.
  double charge;                                        ///< e n times the weight
};

template <class Real>
struct ModeConstants {
  Real kx;
  Real ky;
  Real hyperdiffusion;
  int row;    ///< The local number of its ky.
  int below;  ///< The modes that it is linked to, or minus a ZStencil::End.
  int above;
  Complex<Real> phase;  ///< Of the link above.
  double zonal_gain;    ///< a/⟨p/(p + a)⟩ where electrons short out all but ⟨φ⟩; otherwise 0.
};

/// By layer and mode.
struct FieldConstants {
  double k_perp_squared;
  double phi_per_charge;
  double a_per_current;
  double zonal_weight;
};

// A table along v has several columns. It holds them all for one batch of v, then for the next, so that a kernel
// needs but one pointer into it. The padding holds zeros.

struct VelocityTable {
  enum Column { v, maxwellian, current, inverse_maxwellian, columns };
};

/// A five-point stencil along v: its weights for this rank's v and for the ghosts, and what it makes of F and v F.
struct VStencil {
  enum Column { own = 0, ghost = 5, on_maxwellian = 9, on_current, columns };
  enum Kind { derivative, dissipation, collisions, kinds };
};

/// The stencil along z has weights for f, which depend on v, and weights for J0 φ.
struct ZStencil {
  static constexpr int most_reach = 3;
  static constexpr int width = 2 * most_reach + 1;
  /// What lies beyond the end of z that is within reach.
  enum End { link, outflow, zeros, ends };
  /// The whole; and for the free-energy balance, its dissipation and what the ghosts at a chain's end add.
  enum Kind { whole, dissipation, chain_end, kinds };
};

/// Conserving collisions add so many shapes in velocity, each times a moment of h. The first two carry J0 on both
/// sides, and the third J1.
inline constexpr int restoring_terms = 9;

template <class Real>
struct Coefficients {
  Layout layout;
  bool electromagnetic;
  bool rotates;  ///< Some link has a phase.
  bool dissipates_along_v;

  const PlaneConstants<Real>* planes;  ///< These three also have the ghost planes.
  const Real* bessel0;                 ///< By plane and mode.
  const Real* bessel1;
  const ModeConstants<Real>* modes;
  const FieldConstants* field_constants;
  const Real* velocities;
  const Real* v_stencils;
  const Real* z_stencils;
  const Real* z_stencils_of_phi;
  const Real* restoring_weights;  ///< A table by layer and mu. Null for Lenard-Bernstein collisions.
  const Real* restoring_shapes;

  TACIT_HD const Real* v_stencil(int kind) const { return v_stencils + kind * VStencil::columns * layout.v_stride; }
  TACIT_HD Index z_stencil(int kind, Index layer, Index species, int end) const {
    return (((kind * ZStencil::ends + end) * layout.z.size() + layer) * layout.species.size() + species) *
           ZStencil::width;
  }
  TACIT_HD Index restoring_table(Index layer, Index mu) const {
    return (layer * layout.mu.size() + mu) * restoring_terms * layout.v_stride;
  }
};

}  // namespace tacit::flux_tube
