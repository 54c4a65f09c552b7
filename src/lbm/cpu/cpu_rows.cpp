#include "lbm/cpu/cpu_storage.hpp"
// Next, so that its templates see the SIMD overloads.
#include "lbm/cpu/cpu_rows.hpp"
#include "lbm/physics/collision.hpp"

namespace tacit::lbm {
namespace {

/// Finds a direction's link from the four places of a cell, so that a short span needs no pointers of its own.
template <int Q, class Stored>
class LinkFinder {
 public:
  TACIT_INLINE explicit LinkFinder(Populations<Stored> g) {
    unroll<Q>([&](auto i) TACIT_INLINE_LAMBDA {
      constexpr Index3 corner = corner_of(i);
      arrays_[i] = g.array(i) + corner.x;
    });
  }

  TACIT_INLINE void go_to(CellAddress first, Index cells) {
    unroll<4>([&](auto row) TACIT_INLINE_LAMBDA { places_[row] = first.rows[row] + cells; });
    forget();
  }

  /// Keeps the compiler from holding on to Q addresses, for which there are no registers.
  TACIT_INLINE void forget() { asm("" : "+r"(places_[0]), "+r"(places_[1]), "+r"(places_[2]), "+r"(places_[3])); }

  template <int I>
  TACIT_INLINE Stored* written() const {
    constexpr Index3 corner = corner_of(I);
    return arrays_[I] + places_[corner.y + 2 * corner.z];
  }

 private:
  std::array<Stored*, Q> arrays_;
  std::array<Index, 4> places_{};
};

template <int Q, class Stored, class Rule>
struct CollideRows {
  using Real = Arithmetic<Stored>;
  using V = Batch<Real>;

  static constexpr int second_cache = 2;

  Rule collide;
  const Layout& layout;
  std::array<std::vector<Real>, 3> times;
  Index cells_ahead;

  void operator()(Populations<Stored> g, const Rows& rows) const {
    LinkFinder<Q, Stored> links(g);
    const Real* along_x = times[0].data();
    const Index ahead = cells_ahead;
    for (Index y = 0; y < rows.count(); ++y) {
      const V across(times[1][rows.cells.lo.y + y] + times[2][rows.cells.lo.z]);
      for (const Span& span : layout.spans(rows.first + y)) {
        const Index begin = std::max<Index>(span.begin, rows.cells.lo.x);
        const Index end = std::min<Index>(span.end, rows.cells.hi.x);
        for_each_batch<Stored>(end - begin, [&](Index n, auto lanes) TACIT_INLINE_LAMBDA {
          links.go_to(span.address, begin - span.begin + n);
          std::array<V, Q> values;
          unroll<Q>([&](auto i) TACIT_INLINE_LAMBDA {
            values[i] = lanes.load(links.template written<opposite(i)>());
            // There are more streams than a processor follows by itself.
            __builtin_prefetch(links.template written<opposite(i)>() + ahead, 0, second_cache);
          });
          links.forget();
          collide(values, V::load_unaligned(along_x + begin + n) + across,
                  [&](auto i, V value) TACIT_INLINE_LAMBDA { lanes.store(links.template written<i>(), value); });
        });
      }
    }
  }
};

template <int Q, class Stored>
struct ReadMoments {
  using Real = Arithmetic<Stored>;
  using V = Batch<Real>;

  Readout<V> readout;

  void operator()(Populations<Stored> g, std::span<const Stretch> cells, const std::array<Real*, 4>& out) const {
    LinkFinder<Q, Stored> links(g);
    for (const Stretch& stretch : cells) {
      for_each_batch<Stored>(stretch.length, [&](Index n, auto lanes) TACIT_INLINE_LAMBDA {
        links.go_to(stretch.address, n);
        std::array<V, Q> values;
        unroll<Q>([&](auto i) TACIT_INLINE_LAMBDA { values[i] = lanes.load(links.template written<i>()); });
        const Moments<V> moments = readout(values);
        const FirstLanes<Real> results(stretch.length - n);
        results.store(out[0] + stretch.offset + n, moments.density);
        unroll<3>([&](auto axis) TACIT_INLINE_LAMBDA {
          results.store(out[axis + 1] + stretch.offset + n, moments.velocity[axis]);
        });
      });
    }
  }
};

}  // namespace

template <class Stored>
RowKernels<Stored> make_row_kernels(const Layout& layout, int q, const Relaxation& rates,
                                    const std::array<std::vector<double>, 3>& times, Index cells_ahead) {
  using Real = Arithmetic<Stored>;
  using V = Batch<Real>;
  std::array<std::vector<Real>, 3> rounded;
  for (int axis = 0; axis < 3; ++axis) rounded[axis].assign(times[axis].begin(), times[axis].end());
  rounded[0].resize(rounded[0].size() + V::size, 1);  // for the lanes beyond a row
  return with_stencil(q, [&]<int Q>(std::integral_constant<int, Q> /*q*/) {
    return with_collision<Q, V, Real>(rates, [&]<class Rule>(const Rule& rule) {
      return RowKernels<Stored>{CollideRows<Q, Stored, Rule>{rule, layout, std::move(rounded), cells_ahead},
                                ReadMoments<Q, Stored>{Readout<V>::template make<Real>(rates)}};
    });
  });
}

template RowKernels<double> make_row_kernels(const Layout&, int, const Relaxation&,
                                             const std::array<std::vector<double>, 3>&, Index);
template RowKernels<float> make_row_kernels(const Layout&, int, const Relaxation&,
                                            const std::array<std::vector<double>, 3>&, Index);
template RowKernels<Half> make_row_kernels(const Layout&, int, const Relaxation&,
                                           const std::array<std::vector<double>, 3>&, Index);

}  // namespace tacit::lbm
