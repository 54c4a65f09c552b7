#include "solvers/lbm/step/cpu/cpu_storage.hpp"
// Next, so that its templates see the SIMD overloads.
#include <cstring>

#include "solvers/lbm/physics/advection.hpp"
#include "solvers/lbm/physics/scalar_coupling.hpp"
#include "solvers/lbm/step/cpu/cpu_scalars.hpp"
#include "solvers/lbm/step/scalar_kernels.hpp"

namespace tacit::lbm {

template <class Real>
struct Lanes<Batch<Real>> {
  using V = Batch<Real>;
  using Mask = typename V::batch_bool_type;
  // For conversions, which are between batches of doubles and arrays of floats.
  using Floats [[gnu::vector_size(sizeof(Batch<double>) / 2)]] = float;
  using Doubles [[gnu::vector_size(sizeof(Batch<double>))]] = double;

  /// GCC makes one instruction of this, and several of __builtin_convertvector.
  template <std::size_t... N>
  TACIT_INLINE static Doubles widened(Floats narrow, std::index_sequence<N...> /*lanes*/) {
    return Doubles{narrow[N]...};
  }
  template <class T>
  TACIT_INLINE static V load(const T* place) {
    if constexpr (std::is_same_v<Arithmetic<T>, Real>) {
      return load_batch(place);
    } else {
      Floats narrow;
      std::memcpy(&narrow, place, sizeof narrow);
      return std::bit_cast<V>(widened(narrow, std::make_index_sequence<V::size>{}));
    }
  }
  template <class T>
  TACIT_INLINE static void store(T* place, V value) {
    if constexpr (std::is_same_v<Arithmetic<T>, Real>) {
      store_batch(place, value);
    } else {
      const auto narrow = __builtin_convertvector(std::bit_cast<Doubles>(value), Floats);
      std::memcpy(place, &narrow, sizeof narrow);
    }
  }
  template <class T>
  TACIT_INLINE static V stream(const T* place) {
    constexpr int second_cache = 2;
    __builtin_prefetch(place + 512 / sizeof(T), 0, second_cache);
    return load(place);
  }
  TACIT_INLINE static V select(Mask condition, V a, V b) { return xsimd::select(condition, a, b); }
  TACIT_INLINE static V min(V a, V b) { return xsimd::min(a, b); }
  TACIT_INLINE static V max(V a, V b) { return xsimd::max(a, b); }
  /// Beside 2⁵², a whole number fills the last bits.
  TACIT_INLINE static Mask has_bit(V number, int bit) {
    const V pattern(0x1p52 + (1 << bit));
    return ((number + V(0x1p52)) & pattern) == pattern;
  }
  TACIT_INLINE static bool are_all(V values, V value) { return xsimd::all(values == value); }
};

namespace {

/// Calls visit(a value of the type to compute in, offset) for whole batches, and then for the cells that are left.
template <class Real, class Visit>
TACIT_INLINE void in_batches(Index length, Visit visit) {
  constexpr auto width = static_cast<Index>(Batch<Real>::size);
  Index n = 0;
  for (; n + width <= length; n += width) visit(Batch<Real>(0), n);
  for (; n < length; ++n) visit(Real{0}, n);
}

/// Calls visit(first cell, length) for the rows' fluid.
template <class Visit>
TACIT_INLINE void for_each_span(const Layout& layout, const Rows& rows, Visit visit) {
  for (Index y = 0; y < rows.count(); ++y) {
    for (const Span& span : layout.spans(rows.first + y)) {
      const Index begin = std::max<Index>(span.begin, rows.cells.lo.x);
      visit(span.address + (begin - span.begin), std::min<Index>(span.end, rows.cells.hi.x) - begin);
    }
  }
}

/// As lift() where it keeps no remainder, but a direction at a time, which leaves the loop nothing else to do.
template <int Q, class Real>
void lift_span(Populations<Real> g, CellAddress first, Index length, const BuoyantForce<Real>& force) {
  const Real* size = force.size + first.place();
  unroll<Q / 2>([&](auto pair) TACIT_INLINE_LAMBDA {
    constexpr int i = 2 * pair + 1;
    constexpr double w = weight(Q, i);
    const Real share = force.share(i, w);
    if (share == 0) return;
    Real* forward = &g.written(first, i);
    Real* backward = &g.written(first, i + 1);
    for_each_batch<Real>(length, [&](Index n, auto lanes) TACIT_INLINE_LAMBDA {
      const Batch<Real> due = lanes.load(size + n);
      lanes.store(forward + n, multiply_add(Batch<Real>(share), due, lanes.load(forward + n)));
      lanes.store(backward + n, multiply_subtract(Batch<Real>(share), due, lanes.load(backward + n)));
    });
  });
}

}  // namespace

template <class Rule>
void apply_to_runs(const Rule& rule, std::span<const ScalarRun> runs, Index step) {
  const FlushDenormals flush;
  // These are copies, and so is each run, so that the compiler knows that no store changes them.
  Rule own = rule;
  [[maybe_unused]] ScalarControls controls;
  if constexpr (requires { rule.scalar; }) own.scalar.controls = &(controls = *rule.scalar.controls);
  for (const ScalarRun run : runs) {
    in_batches<typename Rule::Real>(run.length,
                                    [&](auto type, Index n) TACIT_INLINE_LAMBDA { own(type, run, n, step); });
  }
}

#define TACIT_ON_HOST(...) template void apply_to_runs(const __VA_ARGS__&, std::span<const ScalarRun>, Index)
TACIT_RULES_OVER_RUNS(TACIT_ON_HOST);

template <class Stored>
void lift_rows(const Layout& layout, int q, Populations<Stored> g, const Rows& rows,
               const BuoyantForce<Arithmetic<Stored>>& force) {
  with_stencil(q, [&]<int Q>(std::integral_constant<int, Q> /*q*/) {
    for_each_span(layout, rows, [&](CellAddress first, Index length) {
      if constexpr (std::is_same_v<Stored, Half>) {
        in_batches<float>(length,
                          [&]<class V>(V /*type*/, Index n) TACIT_INLINE_LAMBDA { lift<Q, V>(g, first, n, force); });
      } else {
        lift_span<Q>(g, first, length, force);
      }
    });
  });
}

template void lift_rows(const Layout&, int, Populations<double>, const Rows&, const BuoyantForce<double>&);
template void lift_rows(const Layout&, int, Populations<float>, const Rows&, const BuoyantForce<float>&);
template void lift_rows(const Layout&, int, Populations<Half>, const Rows&, const BuoyantForce<float>&);

}  // namespace tacit::lbm
