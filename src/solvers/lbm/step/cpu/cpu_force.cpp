#include "solvers/lbm/step/cpu/cpu_storage.hpp"
// Next, so that its templates see the SIMD overloads.
#include "solvers/lbm/step/cpu/cpu_force.hpp"

namespace tacit::lbm {
namespace {

template <int Q, class Stored, class Real = Arithmetic<Stored>>
void push_stretch(Populations<Stored> g, CellAddress first, Index length, const CellForce<Real>& force) {
  using V = Batch<Real>;
  std::array<Stored*, Q> slots;
  unroll<Q>([&](auto i) TACIT_INLINE_LAMBDA { slots[i] = &g.written(first, i); });
  for_each_batch<Stored>(length, [&](Index n, auto lanes) TACIT_INLINE_LAMBDA {
    const FirstLanes<Real> force_lanes(length - n);
    const Index place = first.place() + n;
    Vec3<V> due{V(0.0F), V(0.0F), V(0.0F)};
    unroll<dimensions_of(Q)>([&](auto axis) TACIT_INLINE_LAMBDA {
      if (force[axis].applied == nullptr) return;
      due[axis] = force_lanes.load(force[axis].applied + place);
      if constexpr (carries_remainder<Stored>) due[axis] += force_lanes.load(force[axis].remainder + place);
    });
    std::array<V, Q> values;
    unroll<Q>([&](auto i) TACIT_INLINE_LAMBDA { values[i] = lanes.load(slots[i] + n); });
    const Vec3<V> lost = push<Q, Real>(values, due, [&](auto i, V value) TACIT_INLINE_LAMBDA {
      lanes.store(slots[i] + n, value);
      return std::is_same_v<Stored, Real> ? value : lanes.load(slots[i] + n);
    });
    unroll<dimensions_of(Q)>([&](auto axis) TACIT_INLINE_LAMBDA {
      if (carries_remainder<Stored> && force[axis].applied != nullptr)
        force_lanes.store(force[axis].remainder + place, lost[axis]);
    });
  });
}

/// Taken by value, so that the loop is vectorised.
template <class Real>
void update_stretch(ForceComponent<Real> component, Index first, Index length, const double* factors) {
  if (component.applied == nullptr) return;
  for (Index place = first; place < first + length; ++place) component.update(place, factors);
}

}  // namespace

template <class Stored>
void push_rows(const Layout& layout, int q, Populations<Stored> g, const Rows& rows,
               const CellForce<Arithmetic<Stored>>& force, const double* factors) {
  with_stencil(q, [&]<int Q>(std::integral_constant<int, Q> /*q*/) {
    for (Index y = 0; y < rows.count(); ++y) {
      for (const Span& span : layout.spans(rows.first + y)) {
        const Index begin = std::max<Index>(span.begin, rows.cells.lo.x);
        const Index length = std::min<Index>(span.end, rows.cells.hi.x) - begin;
        if (length <= 0) continue;
        const CellAddress first = span.address + (begin - span.begin);
        for (const auto& component : force) update_stretch(component, first.place(), length, factors);
        push_stretch<Q>(g, first, length, force);
      }
    }
  });
}

template void push_rows(const Layout&, int, Populations<double>, const Rows&, const CellForce<double>&, const double*);
template void push_rows(const Layout&, int, Populations<float>, const Rows&, const CellForce<float>&, const double*);
template void push_rows(const Layout&, int, Populations<Half>, const Rows&, const CellForce<float>&, const double*);

}  // namespace tacit::lbm
