// The passes of a step over the distribution and the fields.
#pragma once

#include "solvers/flux_tube/physics/equations.hpp"

namespace tacit::flux_tube {

/// Σ g and Σ v g of a row, from which the sources of the fields follow.
template <class Real, class Lanes>
class RowSums {
 public:
  using V = typename Lanes::Value;

  TACIT_INLINE explicit RowSums(bool with_odd) : with_odd_(with_odd) {}

  TACIT_INLINE void add(const Velocity<V>& u, const Complex<V>& g) {
    sums_.even = sums_.even + g;
    if (with_odd_) sums_.odd = multiply_add(u.v, g, sums_.odd);
  }

  TACIT_INLINE void store(Lanes lanes, ByParity<Real>& totals) const {
    ByParity<Real> found{{lanes.sum(sums_.even.re), lanes.sum(sums_.even.im)}, {}};
    if (with_odd_) found.odd = {lanes.sum(sums_.odd.re), lanes.sum(sums_.odd.im)};
    if (lanes.lead()) totals = found;
  }

 private:
  bool with_odd_;
  ByParity<V> sums_{{V(0), V(0)}, {V(0), V(0)}};
};

/// Gives the same bits as Advance, so that a resumed run has the fields that it had.
template <class Real>
struct SumRows {
  using Form = TeamKernel<5, Real, row_threads>;

  Coefficients<Real> c;
  View<const Real, 7> g;
  View<ByParity<Real>, 5> sums;

  template <class Team>
  TACIT_INLINE void operator()(Team& team, auto... row) const {
    team.together(c.v_stride, [&]<class Lanes>(Lanes lanes) TACIT_INLINE_LAMBDA {
      RowSums<Real, Lanes> of_row(c.fields > 1);
      const Real* values = g.row(row...);
      lanes.each_batch([&]<class V>(V /*zero*/, Index n)
                           TACIT_INLINE_LAMBDA { of_row.add(Velocity<V>(c, n), load_row<V>(values + n, c.v_stride)); });
      of_row.store(lanes, sums(row...));
    });
  }
};

/// Gill's Runge-Kutta method, which needs one array q besides the stage's input and output. With k the step times
/// the rate: g += a k + b q, and q = c k + d q.
/// Source: GKV manual, section 4.2.1, after Gill (1951). The coefficients are in GKV code, gkvp_advnc.f90, rkg.
struct GillStage {
  double a;
  double b;
  double c;
  double d;
  double reaches;  ///< The share of the step at which the result stands, if that is later than before. Otherwise 0.
};

template <class Real>
struct Stage {
  Coefficients<Real> c;
  StageState<Real> state;
  View<Real, 7> next;  ///< With `adds_rate`, it holds the bracket on entry.
  View<Real, 7> q;
  bool adds_rate;
  GillStage gill;
  View<const Clock, 1> clock;
  View<const Subcycle, 1> subcycles;
  View<ByParity<Real>, 5> sums;
};

/// One stage for the rows that move in this step, and their sums. It is compiled for each kind of case, so that the
/// others cost it nothing.
template <class Real, int FieldCount, bool Rotates>
struct Advance {
  using Form = TeamKernel<5, Real, row_threads>;
  static constexpr int registers_in_f64 = Rotates ? 255 : 168;
  static constexpr GpuHints gpu_hints{.registers = sizeof(Real) == 8 ? registers_in_f64 : 128,
                                      .has_stencil_along_slowest_axis = true};

  Stage<Real> in;

  template <class Team>
  TACIT_INLINE void operator()(Team& team, Index z, Index s, Index mu, Index ky, Index kx) const {
    const RowIndex at{z, s, mu, ky, kx};
    team.together(in.c.v_stride, [&]<class Lanes>(Lanes lanes) TACIT_INLINE_LAMBDA {
      if (!in.subcycles(ky).moves_in(team.step())) return;
      RowSums<Real, Lanes> sums(FieldCount > 1);
      update(at, lanes, sums);
      sums.store(lanes, in.sums(z, s, mu, ky, kx));
    });
  }

  template <class Lanes>
  TACIT_INLINE void update(const RowIndex& at, Lanes lanes, RowSums<Real, Lanes>& sums) const {
    using V = typename Lanes::Value;
    const Index stride = in.c.v_stride;
    Real* next = row_of(in.next, at);
    if (in.c.plane(at).is_weightless())
      return lanes.each_batch([&](V zero, Index n) TACIT_INLINE_LAMBDA {
        store_row(next + n, stride, Complex<V>{zero, zero});
      });
    const LinearTerms<Real, FieldCount, Rotates> terms(in.c, in.state, at);
    const Real* g = row_of(in.state.g, at);
    Real* q = row_of(in.q, at);
    const double dt = in.clock(0).step * in.subcycles(at.ky).stretch();
    const V g_per_rate(Real(in.gill.a * dt));
    const V q_per_rate(Real(in.gill.c * dt));
    const V g_per_q(static_cast<Real>(in.gill.b));
    const V q_per_q(static_cast<Real>(in.gill.d));
    const bool reads_q = in.gill.b != 0;
    const bool writes_q = in.gill.c != 0;
    lanes.each_batch([&](V zero, Index n) TACIT_INLINE_LAMBDA {
      const Index ahead = 2 * stride + 512 / Index{sizeof(Real)} + 2 * n;
      terms.template prefetch_rows<V>(ahead);
      prefetch_batch<V>(next + ahead);
      prefetch_batch<V>(q + ahead);
      const Velocity<V> u(in.c, n);
      Complex<V> rate = terms.rate(u);
      if (in.adds_rate) rate = rate + load_row<V>(next + n, stride);
      Complex<V> carried{zero, zero};
      if (reads_q) carried = load_row<V>(q + n, stride);
      const Complex<V> advanced =
          multiply_add(g_per_rate, rate, multiply_add(g_per_q, carried, load_row<V>(g + n, stride)));
      store_row(next + n, stride, advanced);
      sums.add(u, advanced);
      if (writes_q) store_row(q + n, stride, multiply_add(q_per_rate, rate, q_per_q * carried));
    });
  }
};

/// This rank's share of the charge, the current and the like.
/// Source: GKV manual, the right sides of eqs. (3.3) and (3.4), with g for f.
template <class Real>
struct SumSources {
  using Form = PointKernel<3>;

  Coefficients<Real> c;
  View<const ByParity<Real>, 5> sums;
  View<Complex<double>, 4> sources;

  TACIT_INLINE void operator()(Lane<> /*lane*/, Index z, Index ky, Index kx) const {
    Fields<double> totals{};
    for (Index s = c.species.begin; s < c.species.end; ++s) {
      for (Index mu = c.mu.begin; mu < c.mu.end; ++mu) {
        const RowIndex at{z, s, mu, ky, kx};
        const ByParity<Real>& sum = sums(z, s, mu, ky, kx);
        unroll<field_count>([&](auto field) TACIT_INLINE_LAMBDA {
          if (field > 0 && field >= c.fields) return;
          const double weight = c.plane(at).charge * c.gyroaverage(field, at);
          totals[field] = is_odd(field) ? multiply_add(weight * c.plane(at).speed, as<double>(sum.odd), totals[field])
                                        : multiply_add(weight, as<double>(sum.even), totals[field]);
        });
      }
    }
    unroll<field_count>([&](int field) TACIT_INLINE_LAMBDA {
      if (field < c.fields) sources(z, ky, kx, field) = totals[field];
    });
  }
};

/// This rank's share of ⟨r/(p + a)⟩, for adiabatic electrons.
/// Source: GKV manual, eq. (A.4), solved for ⟨φ⟩, with the average of eq. (B.29).
template <class Real>
struct SumZonalCharge {
  using Form = PointKernel<2>;

  Coefficients<Real> c;
  View<const Complex<double>, 4> sources;
  View<Complex<double>, 2> zonal;

  TACIT_INLINE void operator()(Lane<> /*lane*/, Index ky, Index kx) const {
    if (c.modes(ky, kx).zonal_gain == 0) return;
    Complex<double> sum{};
    for (Index z = c.z.begin; z < c.z.end; ++z)
      sum = multiply_add(c.field_constants(z, ky, kx).zonal_weight, sources(z, ky, kx, int{potential}), sum);
    zonal(ky, kx) = sum;
  }
};

/// Source: GKV manual, eqs. (3.3) and (3.4), and (A.2) and (A.4) for an adiabatic species. See FieldEquations for
/// B∥.
template <class Real>
struct SolveFields {
  using Form = PointKernel<3>;

  Coefficients<Real> c;
  View<const Complex<double>, 4> sources;
  View<const Complex<double>, 2> zonal;
  View<Fields<Real>, 3> fields;
  View<Complex<Real>, 4> for_bracket;  ///< By ky, z, field and kx. Empty in a linear run.

  TACIT_INLINE void operator()(Lane<> /*lane*/, Index z, Index ky, Index kx) const {
    Fields<Real> solved{};
    const double zonal_gain = c.modes(ky, kx).zonal_gain;
    unroll<field_count>([&](int field) TACIT_INLINE_LAMBDA {
      if (field >= c.fields) return;
      Complex<double> source = sources(z, ky, kx, field);
      if (field == potential && zonal_gain != 0) source = multiply_add(zonal_gain, zonal(ky, kx), source);
      Complex<double> value = c.field_constants(z, ky, kx).per_source[field] * source;
      if (c.fields > compression && !is_odd(field)) {
        const int other = field == potential ? compression : potential;
        value = multiply_add(c.field_constants(z, ky, kx).coupling, sources(z, ky, kx, other), value);
      }
      solved[field] = as<Real>(value);
      if (for_bracket) for_bracket(ky, z, field, kx) = solved[field];
    });
    fields(z, ky, kx) = solved;
  }
};

/// Ends an adapting step and chooses the next, which shrinks at once and grows slowly.
struct ChooseStep {
  using Form = PointKernel<0>;

  Rates linear_rates;
  double growth;
  View<const double, 1> fastest;
  View<Clock, 1> clock;

  TACIT_INLINE void operator()(Lane<> /*lane*/) const {
    const Clock now = clock(0);
    const double safe = Rates{linear_rates.oscillation + fastest(0), linear_rates.damping}.safe_step();
    const double grown = growth * now.step < now.longest_step ? growth * now.step : now.longest_step;
    clock(0) = {now.time + now.step, now.time, safe < grown ? safe : grown, now.longest_step};
  }
};

}  // namespace tacit::flux_tube
