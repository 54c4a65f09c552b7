// The terms of the gyrokinetic equation for one row of the distribution, written once: V is a SIMD batch of
// neighbouring v on the CPU, and one number on a GPU. docs/flux-tube.md has the equations.
#pragma once

#include <array>

#include "core/lanes.hpp"
#include "flux_tube/coefficients.hpp"

namespace tacit::flux_tube {

/// The distribution g at one stage, with what has been derived from it or sent for it.
template <class Real>
struct StageState {
  const Real* g;
  const Potentials<Real>* potentials;  ///< By layer and mode, with the ghost layers.
  const Real* v_ghosts;
};

template <class V, class Real>
TACIT_INLINE Complex<V> load_row(const Real* row, Index v_stride) {
  return {load<V>(row), load<V>(row + v_stride)};
}

template <class V, class Real>
TACIT_INLINE void store_row(Real* row, Index v_stride, const Complex<V>& value) {
  store(row, value.re);
  store(row + v_stride, value.im);
}

/// Asks for as much memory as one visit to a row takes.
template <class V, class Real>
TACIT_INLINE void prefetch_visit(const Real* from) {
  constexpr int line = 64 / sizeof(Real);
  for (int n = 0; n < 2 * lanes_of<V, Real>; n += line) prefetch<V>(from + n);
}

/// Some v, from the one numbered `at` on.
template <class V>
struct Velocity {
  template <class Real>
  TACIT_INLINE Velocity(const Coefficients<Real>& c, Index first)
      : at(first),
        v(look_up<VelocityTable::columns>(c.velocities, VelocityTable::v)),
        maxwellian(look_up<VelocityTable::columns>(c.velocities, VelocityTable::maxwellian)),
        current(look_up<VelocityTable::columns>(c.velocities, VelocityTable::current)) {}

  template <int Columns, class Real>
  TACIT_INLINE V look_up(const Real* table, int column) const {
    return load<V>(table + at * Columns + column * lanes_of<V, Real>);
  }

  Index at;
  V v;
  V maxwellian;
  V current;
};

/// One mode in one plane. With F the Maxwellian's factor in v: f = g − v F a, and h = f + F phi.
template <class Real, bool Electromagnetic>
struct Row {
  Row() = default;
  TACIT_INLINE Row(const Coefficients<Real>& c, const StageState<Real>& state, Index plane, Index mode)
      : g(state.g + c.layout.row(plane, mode)), stride(c.layout.v_stride) {
    const PlaneConstants<Real>& constants = c.planes[plane];
    const Potentials<Real>& fields = state.potentials[constants.layer * c.layout.modes() + mode];
    const Real bessel = c.bessel0[plane * c.layout.modes() + mode];
    averaged_phi = bessel * fields.phi;
    phi = constants.response * averaged_phi;
    if constexpr (Electromagnetic) a = constants.response * constants.speed * bessel * fields.a;
  }

  template <class V>
  TACIT_INLINE Complex<V> f(const Velocity<V>& u) const {
    if constexpr (Electromagnetic) return multiply_subtract(u.current, as<V>(a), load_row<V>(g + u.at, stride));
    return load_row<V>(g + u.at, stride);
  }

  template <class V>
  TACIT_INLINE Complex<V> h(const Velocity<V>& u) const {
    return multiply_add(u.maxwellian, as<V>(phi), f(u));
  }

  /// (e/T) F χ
  template <class V>
  TACIT_INLINE Complex<V> chi(const Velocity<V>& u) const {
    if constexpr (Electromagnetic) return multiply_subtract(u.current, as<V>(a), u.maxwellian * as<V>(phi));
    return u.maxwellian * as<V>(phi);
  }

  const Real* g;
  Index stride;
  Complex<Real> averaged_phi;  ///< J0 φ
  Complex<Real> phi;
  Complex<Real> a;
};

/// A row with the values beyond its ends that other ranks hold.
template <class Real, bool Electromagnetic>
struct RowAlongV : Row<Real, Electromagnetic> {
  using Row<Real, Electromagnetic>::stride;

  TACIT_INLINE RowAlongV(const Coefficients<Real>& c, const StageState<Real>& state, Index plane, Index mode)
      : Row<Real, Electromagnetic>(c, state, plane, mode) {
    if (!c.layout.v_ghosts) return;
    ghosts = {state.v_ghosts + c.layout.v_ghost(0, plane, mode), state.v_ghosts + c.layout.v_ghost(1, plane, mode)};
  }

  /// A stencil applied to f. `Centre` is false where the middle weight is zero.
  template <bool Centre, class V>
  TACIT_INLINE Complex<V> apply(const Real* stencil, const Velocity<V>& u) const {
    const auto weight = [&](int column)
                            TACIT_INLINE_LAMBDA { return u.template look_up<VStencil::columns>(stencil, column); };
    const Real* first = this->g + u.at - Layout::v_reach;
    Complex<V> sum = weight(0) * load_row<V>(first, stride);
    for (int n = 1; n < VStencil::ghost; ++n) {
      if (Centre || n != Layout::v_reach) sum = multiply_add(weight(n), load_row<V>(first + n, stride), sum);
    }
    if (ghosts[0] != nullptr) [[unlikely]] {
      for (int n = 0; n < 2 * Layout::v_reach; ++n) {
        const Real* ghost = ghosts[n / Layout::v_reach] + 2 * (n % Layout::v_reach);
        sum = multiply_add(weight(VStencil::ghost + n), Complex<V>{V(ghost[0]), V(ghost[1])}, sum);
      }
    }
    if constexpr (Electromagnetic) sum = multiply_subtract(weight(VStencil::on_current), as<V>(this->a), sum);
    return sum;
  }

  std::array<const Real*, 2> ghosts{};
};

/// A row's neighbours along the field line, which past an end of z belong to the linked mode.
/// Only with `Extras` does it reach three points, or heed the phase of a link.
template <class Real, bool Electromagnetic, bool Extras>
struct RowsAlongZ {
  static constexpr int reach = Extras ? ZStencil::most_reach : 2;
  static constexpr int width = 2 * reach + 1;
  static constexpr int first_column = ZStencil::most_reach - reach;

  TACIT_INLINE RowsAlongZ(const Coefficients<Real>& c, const StageState<Real>& state, Index plane, Index mode)
      : layer(c.planes[plane].layer), species(c.planes[plane].species) {
    const Layout& layout = c.layout;
    const ModeConstants<Real>& links = c.modes[mode];
    const Index z = layout.z.begin + layer;
    const Index round_trip = layout.ghost_layers == 0 ? layout.planes() : 0;
    unroll<width>([&](auto n) TACIT_INLINE_LAMBDA {
      const Index offset = n - reach;
      Index there = plane + offset * layout.layer_planes();
      Index linked = mode;
      if (offset * offset > 4 && layout.reach == 2) {  // its weight is zero, and there may be no such layer
        there = plane;
      } else if (offset < 0 ? z + offset < 0 : offset > 0 && z + offset >= layout.nz) {
        linked = offset < 0 ? links.below : links.above;
        there += offset < 0 ? round_trip : -round_trip;
        if (linked < 0) {  // the weight of this ghost is zero, or has been moved to the last two points
          end = static_cast<int>(-linked);
          linked = mode;
          there = plane;
        } else if (Extras && c.rotates) {
          rotated |= 1U << n;
          phase = offset < 0 ? conjugate(links.phase) : links.phase;
        }
      }
      rows[n] = {c, state, there, linked};
    });
  }

  /// ∂z(J0 φ), or the part of it that goes with this kind of stencil.
  TACIT_INLINE Complex<Real> phi_slope(const Coefficients<Real>& c, int kind) const {
    const Real* weights = c.z_stencils_of_phi + c.z_stencil(kind, layer, species, end) + first_column;
    Complex<Real> sum{};
    unroll<width>([&](auto n)
                      TACIT_INLINE_LAMBDA { sum = multiply_add(weights[n], turned(n, rows[n].averaged_phi), sum); });
    return sum;
  }

  TACIT_INLINE const Real* weights(const Coefficients<Real>& c, int kind) const {
    return c.z_stencils + c.z_stencil(kind, layer, species, end) * c.layout.v_stride;
  }

  /// Adds a stencil applied to f.
  template <class V>
  TACIT_INLINE Complex<V> add(const Real* stencil, const Velocity<V>& u, Complex<V> sum) const {
    unroll<width>([&](auto n) TACIT_INLINE_LAMBDA {
      sum = multiply_add(u.template look_up<ZStencil::width>(stencil, first_column + n), turned(n, rows[n].f(u)), sum);
    });
    return sum;
  }

  template <class V>
  TACIT_INLINE Complex<V> turned(int n, const Complex<V>& value) const {
    if (Extras && (rotated >> n & 1U) != 0) [[unlikely]]
      return as<V>(phase) * value;
    return {value.re, value.im};
  }

  std::array<Row<Real, Electromagnetic>, width> rows;
  Index layer;
  Index species;
  int end = ZStencil::link;
  unsigned rotated = 0;
  Complex<Real> phase{};
};

/// ∂g/∂t without the bracket and the collisions.
template <class Real, bool Electromagnetic, bool Extras>
class LinearTerms {
 public:
  TACIT_INLINE LinearTerms(const Coefficients<Real>& c, const StageState<Real>& state, Index plane, Index mode)
      : c_(c),
        row_(c, state, plane, mode),
        line_(c, state, plane, mode),
        z_weights_(line_.weights(c, ZStencil::whole)) {
    const PlaneConstants<Real>& here = c.planes[plane];
    const ModeConstants<Real>& k = c.modes[mode];
    const Real bend = here.drift_x * k.kx + here.drift_y * k.ky;
    drift_ = -here.mu_b * bend;
    drift_v2_ = -(bend + here.drift_pressure * k.ky);
    drive_ = here.drive * k.ky + drift_;
    drive_v2_ = here.drive_v2 * k.ky + drift_v2_;
    mirror_ = here.mirror;
    hyperdiffusion_ = k.hyperdiffusion;
    acceleration_ = here.streaming * line_.phi_slope(c, ZStencil::whole);
  }

  template <class V>
  TACIT_INLINE Complex<V> rate(const Velocity<V>& u) const {
    const V v2 = u.v * u.v;
    const V drift = multiply_add(V(drift_v2_), v2, V(drift_));
    const V drive = multiply_add(V(drive_v2_), v2, V(drive_));
    // With h = g + (e/T) F χ, the drift acts on g, and joins the drive in acting on χ.
    Complex<V> sum = V(mirror_) * row_.template apply<false>(c_.v_stencil(VStencil::derivative), u);
    sum = turn_and_add(drive, row_.chi(u), turn_and_add(drift, load_row<V>(row_.g + u.at, row_.stride), sum));
    if (c_.dissipates_along_v) sum = sum + row_.template apply<true>(c_.v_stencil(VStencil::dissipation), u);
    return sum +
           line_.add(z_weights_, u, multiply_subtract(V(hyperdiffusion_), row_.f(u), u.current * as<V>(acceleration_)));
  }

  /// The values that lie so far beyond the start of each row.
  template <class V>
  TACIT_INLINE void prefetch_rows(Index ahead) const {
    for (const auto& row : line_.rows) prefetch_visit<V>(row.g + ahead);
  }

 private:
  const Coefficients<Real>& c_;
  RowAlongV<Real, Electromagnetic> row_;
  RowsAlongZ<Real, Electromagnetic, Extras> line_;
  const Real* z_weights_;
  Real drift_;
  Real drift_v2_;
  Real drive_;
  Real drive_v2_;
  Real mirror_;
  Real hyperdiffusion_;
  Complex<Real> acceleration_;
};

/// The factor that a restoring term of the collisions carries on both sides.
template <class Real>
TACIT_INLINE Real restoring_factor(const Coefficients<Real>& c, int term, Index plane, Index mode) {
  return term > 2 ? Real(1) : (term < 2 ? c.bessel0 : c.bessel1)[plane * c.layout.modes() + mode];
}

/// C(h). `moments` are those of the restoring terms, by layer, species and mode.
template <class Real>
class CollisionTerm {
 public:
  TACIT_INLINE CollisionTerm(const Coefficients<Real>& c, const StageState<Real>& state, const Complex<double>* moments,
                             Index plane, Index mode)
      : c_(c), here_(c.planes[plane]), row_(c, state, plane, mode) {
    const Layout& layout = c.layout;
    damping_ = here_.larmor * Real(c.field_constants[here_.layer * layout.modes() + mode].k_perp_squared);
    for (int n = 0; n <= 2 * Layout::mu_reach; ++n) {
      const Index m = here_.mu + n - Layout::mu_reach;
      along_mu_[n] = {c, state, here_.along_mu[n] == 0 ? plane : layout.plane_along_mu(here_.layer, here_.species, m),
                      mode};
    }
    if (c.restoring_shapes == nullptr) return;
    moments += ((here_.layer * layout.species.size() + here_.species) * layout.modes() + mode) * restoring_terms;
    for (int term = 0; term < restoring_terms; ++term)
      amplitudes_[term] = restoring_factor(c, term, plane, mode) * as<Real>(moments[term]);
  }

  template <class V>
  TACIT_INLINE Complex<V> rate(const Velocity<V>& u) const {
    const Real* stencil = c_.v_stencil(VStencil::collisions);
    Complex<V> sum = row_.template apply<true>(stencil, u);
    sum = multiply_add(u.template look_up<VStencil::columns>(stencil, VStencil::on_maxwellian), as<V>(row_.phi), sum);
    sum = multiply_subtract(V(damping_), row_.h(u), sum);
    for (int n = 0; n <= 2 * Layout::mu_reach; ++n) sum = multiply_add(V(here_.along_mu[n]), along_mu_[n].h(u), sum);
    for (int term = 0; c_.restoring_shapes != nullptr && term < restoring_terms; ++term) {
      const V shape =
          u.template look_up<restoring_terms>(c_.restoring_shapes + c_.restoring_table(here_.layer, here_.mu), term);
      sum = multiply_add(shape, as<V>(amplitudes_[term]), sum);
    }
    return V(here_.collision_frequency) * sum;
  }

 private:
  const Coefficients<Real>& c_;
  const PlaneConstants<Real>& here_;
  RowAlongV<Real, true> row_;
  Real damping_;
  std::array<Row<Real, true>, 2 * Layout::mu_reach + 1> along_mu_;
  std::array<Complex<Real>, restoring_terms> amplitudes_{};
};

}  // namespace tacit::flux_tube
