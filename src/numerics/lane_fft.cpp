#include "numerics/lane_fft.hpp"

#include <array>
#include <numbers>
#include <numeric>
#include <utility>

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
  turn_apart(multiply_add(cos1, sum2, multiply_add(cos2, sum1, x[0])), multiply_add(-sin1, gap2, sin2 * gap1), x[2],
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
  assign(x[5], multiply_add(-root_half, first, minus));
  assign(x[3], multiply_add(-root_half, third, plus));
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

template <int Radix, bool Twiddled, class Real>
void run_pass(const typename LaneFft<Real>::Pass& pass, const Complex<Batch<Real>>* in, Complex<Batch<Real>>* out) {
  using V = Batch<Real>;
  const int* place = pass.places.data();
  const Complex<Real>* twiddle = pass.twiddles.data();
  const Index stride = pass.stride;
  for (Index groups = pass.groups; groups > 0; --groups, twiddle += Twiddled ? Radix : 0, out += (Radix - 1) * stride) {
    for (const Complex<V>* end = out + stride; out != end; ++out, place += Radix) {
      Points<V, Radix> x;
      unroll<Radix>([&](auto k) TACIT_INLINE_LAMBDA {
        assign(x[k], *reinterpret_cast<const Complex<V>*>(reinterpret_cast<const char*>(in) + place[k]));
      });
      butterfly<Radix>(x);
      unroll<Radix>([&](auto k) TACIT_INLINE_LAMBDA {
        if constexpr (Twiddled && k > 0) assign(x[k], x[k] * as<V>(twiddle[k]));
        assign(out[k * stride], x[k]);
      });
    }
  }
}

/// As few as can be, and two at least, so that the input may be the output. The largest is last, which has no
/// twiddle factors to keep in registers.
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

template <class Real, int... Radix>
auto pass_function(int radix, bool twiddled, std::integer_sequence<int, Radix...> /*radices*/) {
  auto function = &run_pass<12, false, Real>;
  ((function = radix != Radix ? function
               : twiddled     ? &run_pass<Radix, true, Real>
                              : &run_pass<Radix, false, Real>),
   ...);
  return function;
}

}  // namespace

template <class Real>
LaneFft<Real>::LaneFft(Index size, std::vector<int> places) : size_(size) {
  int stride = 1;
  for (const int radix : radices_of(size)) {
    const int groups = static_cast<int>(size) / (stride * radix);
    Pass& pass = passes_.emplace_back(
        Pass{pass_function<Real>(radix, groups > 1, std::integer_sequence<int, 2, 3, 4, 5, 6, 8>{}), groups, stride});
    for (int n = 0; n < size; ++n)
      pass.places.push_back(places[n / radix + n % radix * stride * groups] * sizeof(Element));
    for (int n = 0; n < groups * radix; ++n) {
      const int turns = n / radix * (n % radix);
      const double angle = -2 * std::numbers::pi * turns / (groups * radix);
      pass.twiddles.push_back({Real(std::cos(angle)), Real(std::sin(angle))});
    }
    std::iota(places.begin(), places.end(), 0);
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
