// What a case says of the lattice, in lattice units. Kernels include it, so it stays plain data.
#pragma once

#include "core/vec3.hpp"

namespace tacit::lbm {

inline constexpr double sound_speed = 0.57735026918962576;

/// A cut link has 16 bits for the number of its body.
inline constexpr int most_bodies = 65535;

/// Of the stencil with q directions.
TACIT_HD constexpr int dimensions_of(int q) { return q == 9 ? 2 : 3; }

enum class Collision { srt, trt, cumulant };

enum class SubgridModel { none, smagorinsky, qr };

struct TableSegment;

/// What a collision needs to know of the fluid on one level.
struct Relaxation {
  Collision collision;
  double time;  ///< τ, above ½. The viscosity is (τ − ½)/3.
  Point acceleration;
  SubgridModel subgrid = SubgridModel::none;
  double subgrid_constant = 0;  ///< Cs or C
  double least_kept_skew = 0;   ///< The share of its third cumulants that a cumulant collision keeps at least.
  /// TRT's Λ = (1/ω − ½)(1/ω⁻ − ½). At 3/16 a bounce-back wall lies exactly half-way for Poiseuille flow.
  double magic_product = 3.0 / 16;
  /// Of a shear-thinning fluid, where the kernels see it. It overrides τ, Λ and the subgrid model, which it includes.
  const TableSegment* rate_table = nullptr;
};

}  // namespace tacit::lbm
