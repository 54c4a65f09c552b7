#include "numerics/lane_fft.hpp"

#include <array>
#include <numbers>

#include "core/errors.hpp"

namespace tacit {
namespace {

template <class V, int N>
using Points = std::array<Complex<V>, N>;

/// Member by member: the compiler would copy the whole through memory.
template <class V>
TACIT_INLINE void assign(Complex<V>& to, const Complex<V>& from) {
  to.re = from.re;
  to.im = from.im;
}

/// a − i b and a + i b
template <class V>
TACIT_INLINE void turn_apart(const Complex<V>& a, const Complex<V>& b, Complex<V>& minus, Complex<V>& plus) {
  assign(minus, {a.re + b.im, a.im - b.re});
  assign(plus, {a.re - b.im, a.im + b.re});
}

template <int N, class V>
TACIT_INLINE void butterfly(Points<V, N>& x);

/// Good's algorithm for A·B points, which needs no twiddle factors since A and B are coprime.
template <int A, int B, class V>
TACIT_INLINE void coprime_butterfly(Points<V, A * B>& x) {
  std::array<Points<V, A>, B> inner;
  unroll<B>([&](auto b) TACIT_INLINE_LAMBDA {
    unroll<A>([&](auto a) TACIT_INLINE_LAMBDA { assign(inner[b][a], x[(a * B + b * A) % (A * B)]); });
    butterfly<A>(inner[b]);
  });
  unroll<A>([&](auto a) TACIT_INLINE_LAMBDA {
    Points<V, B> outer;
    unroll<B>([&](auto b) TACIT_INLINE_LAMBDA { assign(outer[b], inner[b][a]); });
    butterfly<B>(outer);
    unroll<B>([&](auto n) TACIT_INLINE_LAMBDA { assign(x[a + n * A], outer[(a + n * A) % B]); });
  });
}

template <class V>
TACIT_INLINE void butterfly_of_5(Points<V, 5>& x) {
  const V cos1(0.30901699437494742410);
  const V cos2(-0.80901699437494742410);
  const V sin1(0.95105651629515357212);
  const V sin2(0.58778525229247312917);
  const Complex<V> sum1 = x[1] + x[4];
  const Complex<V> sum2 = x[2] + x[3];
  const Complex<V> gap1 = x[1] - x[4];
  const Complex<V> gap2 = x[2] - x[3];
  turn_apart(multiply_add(cos2, sum2, multiply_add(cos1, sum1, x[0])), multiply_add(sin1, gap1, sin2 * gap2), x[1],
             x[4]);
  turn_apart(multiply_add(cos1, sum2, multiply_add(cos2, sum1, x[0])), multiply_subtract(sin1, gap2, sin2 * gap1), x[2],
             x[3]);
  assign(x[0], x[0] + sum1 + sum2);
}

template <class V>
TACIT_INLINE void butterfly_of_8(Points<V, 8>& x) {
  const V root_half(std::numbers::sqrt2 / 2);
  Points<V, 4> even{x[0] + x[4], x[1] + x[5], x[2] + x[6], x[3] + x[7]};
  const Complex<V> gap1 = x[1] - x[5];
  const Complex<V> gap3 = x[3] - x[7];
  Complex<V> minus;
  Complex<V> plus;
  turn_apart(x[0] - x[4], x[2] - x[6], minus, plus);
  Complex<V> first;
  Complex<V> third;
  turn_apart(gap1 - gap3, gap1 + gap3, first, third);
  assign(x[1], multiply_add(root_half, first, minus));
  assign(x[5], multiply_subtract(root_half, first, minus));
  assign(x[3], multiply_subtract(root_half, third, plus));
  assign(x[7], multiply_add(root_half, third, plus));
  butterfly<4>(even);
  unroll<4>([&](auto n) TACIT_INLINE_LAMBDA { assign(x[2 * n], even[n]); });
}

template <int N, class V>
TACIT_INLINE void butterfly(Points<V, N>& x) {
  if constexpr (N == 2) {
    const Complex<V> gap = x[0] - x[1];
    assign(x[0], x[0] + x[1]);
    assign(x[1], gap);
  } else if constexpr (N == 3) {
    const Complex<V> sum = x[1] + x[2];
    turn_apart(multiply_add(V(-0.5), sum, x[0]), V(std::numbers::sqrt3 / 2) * (x[1] - x[2]), x[1], x[2]);
    assign(x[0], x[0] + sum);
  } else if constexpr (N == 4) {
    const Complex<V> even = x[0] + x[2];
    const Complex<V> odd = x[1] + x[3];
    turn_apart(x[0] - x[2], x[1] - x[3], x[1], x[3]);
    assign(x[0], even + odd);
    assign(x[2], even - odd);
  } else if constexpr (N == 5) {
    butterfly_of_5(x);
  } else if constexpr (N == 8) {
    butterfly_of_8(x);
  } else {
    coprime_butterfly<3, N / 3>(x);
  }
}

enum class Place { first, middle, last };

/// The first pass gathers its input, and the last has no twiddle factors.
template <int Radix, Place Where, class Real>
void run_pass(const typename LaneFft<Real>::Pass& pass, const Complex<Batch<Real>>* in, Complex<Batch<Real>>* out) {
  using V = Batch<Real>;
  const int* place = pass.places.data();
  const Complex<V>* twiddle = pass.twiddles.data();
  const Index stride = Where == Place::first ? 1 : pass.stride;
  const Index groups = Where == Place::last ? 1 : pass.groups;
  const Index apart = stride * groups;
  for (Index group = 0; group < groups; ++group, twiddle += Radix - 1, out += (Radix - 1) * stride) {
    for (Index n = 0; n < stride; ++n, ++out) {
      Points<V, Radix> x;
      unroll<Radix>([&](auto k) TACIT_INLINE_LAMBDA {
        if constexpr (Where == Place::first) {
          assign(x[k], *reinterpret_cast<const Complex<V>*>(reinterpret_cast<const char*>(in) + *place++));
        } else {
          assign(x[k], in[group * stride + n + k * apart]);
        }
      });
      butterfly<Radix>(x);
      unroll<Radix>([&](auto k) TACIT_INLINE_LAMBDA {
        if constexpr (Where != Place::last && k > 0) assign(x[k], x[k] * twiddle[k - 1]);
        assign(out[k * stride], x[k]);
      });
    }
  }
}

/// As few as can be, but two at least. The largest is last, where no twiddle factors take up registers.
std::vector<int> radices_of(Index size, int largest = 12) {
  std::vector<int> best;
  for (const int radix : {2, 3, 4, 5, 6, 8, 12}) {
    if (radix > largest || size % radix != 0 || (radix == size && largest == 12)) continue;
    std::vector<int> radices = radices_of(size / radix, std::min(radix, 8));
    if (radices.empty() && size != radix) continue;
    radices.push_back(radix);
    if (best.empty() || radices.size() < best.size()) best = radices;
  }
  return best;
}

template <class Real, Place Where>
auto pass_function(int radix) {
  switch (radix) {
    case 2:
      return &run_pass<2, Where, Real>;
    case 3:
      return &run_pass<3, Where, Real>;
    case 4:
      return &run_pass<4, Where, Real>;
    case 5:
      return &run_pass<5, Where, Real>;
    case 6:
      return &run_pass<6, Where, Real>;
    case 8:
      return &run_pass<8, Where, Real>;
    default:
      return &run_pass<12, Place::last, Real>;
  }
}

}  // namespace

template <class Real>
LaneFft<Real>::LaneFft(Index size, const std::vector<int>& places) : size_(size) {
  Index stride = 1;
  for (const int radix : radices_of(size)) {
    const Index groups = size / (stride * radix);
    const auto choose = stride == 1  ? pass_function<Real, Place::first>
                        : groups > 1 ? pass_function<Real, Place::middle>
                                     : pass_function<Real, Place::last>;
    Pass& pass = passes_.emplace_back(Pass{choose(radix), groups, stride});
    for (Index n = 0; n < groups * radix; ++n) {
      const Index group = n / radix;
      const double angle =
          -2 * std::numbers::pi * static_cast<double>(group * (n % radix)) / static_cast<double>(groups * radix);
      if (stride == 1) pass.places.push_back(places[group + n % radix * groups] * sizeof(Element));
      if (n % radix > 0)
        pass.twiddles.push_back({Batch<Real>(Real(std::cos(angle))), Batch<Real>(Real(std::sin(angle)))});
    }
    stride *= radix;
  }
  expect(passes_.size() >= 2, "the size of a transform has small factors");
}

template <class Real>
void LaneFft<Real>::transform(const Element* in, Element* out, Element* scratch) const {
  for (std::size_t n = 0; n < passes_.size(); ++n) {
    Element* next = n + 1 == passes_.size() ? out : scratch + n % 2 * size_;
    passes_[n].run(passes_[n], in, next);
    in = next;
  }
}

template class LaneFft<float>;
template class LaneFft<double>;

}  // namespace tacit
