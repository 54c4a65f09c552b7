// Real and complex arithmetic on a V: a float, a double or a SIMD batch of them. Every V rounds alike.
#pragma once

#include <limits>

#include "core/portable.hpp"
#ifndef __CUDACC__
#include "core/simd.hpp"
#endif

namespace tacit::tridiagonal {

/// Laid out as std::complex, which takes no batch and has no device code.
template <class V>
struct Complex {
  V re;
  V im;
};

template <class N>
struct Parts {
  using Type = N;
};
template <class V>
struct Parts<Complex<V>> {
  using Type = V;
};
template <class N>
using RealOf = typename Parts<N>::Type;
template <class N>
inline constexpr bool is_complex = !std::is_same_v<N, RealOf<N>>;

/// A V or a Complex<V>, whichever T is.
template <class V, class T>
using Number = std::conditional_t<is_complex<T>, Complex<V>, V>;

template <class Real>
inline constexpr Real epsilon = std::numeric_limits<Real>::epsilon();
template <class Real>
inline constexpr Real least_normal = std::numeric_limits<Real>::min();

template <class N>
TACIT_INLINE N constant(float value) {
  using V = RealOf<N>;
  if constexpr (is_complex<N>) {
    return {V(value), V(0.0F)};
  } else {
    return V(value);
  }
}

template <class V>
TACIT_INLINE Complex<V> operator+(Complex<V> a, Complex<V> b) {
  return {a.re + b.re, a.im + b.im};
}

/// c − a·b
template <class V>
TACIT_INLINE V minus_product(V c, V a, V b) {
  return multiply_subtract(a, b, c);
}
template <class V>
TACIT_INLINE Complex<V> minus_product(Complex<V> c, V a, Complex<V> b) {
  return {minus_product(c.re, a, b.re), minus_product(c.im, a, b.im)};
}
template <class V>
TACIT_INLINE Complex<V> minus_product(Complex<V> c, Complex<V> a, Complex<V> b) {
  return minus_product(Complex<V>{minus_product(c.re, -a.im, b.im), minus_product(c.im, a.im, b.re)}, a.re, b);
}

/// −a·b
template <class N>
TACIT_INLINE N negated_product(N a, N b) {
  return minus_product(constant<N>(0), a, b);
}

template <class V>
TACIT_INLINE Complex<V> operator*(V a, Complex<V> b) {
  return {a * b.re, a * b.im};
}
template <class V>
TACIT_INLINE Complex<V> operator*(Complex<V> a, Complex<V> b) {
  return {minus_product(a.re * b.re, a.im, b.im), minus_product(a.re * b.im, -a.im, b.re)};
}

template <class V>
TACIT_INLINE V squared_modulus(Complex<V> a) {
  return minus_product(a.re * a.re, -a.im, a.im);
}

template <class V>
TACIT_INLINE V inverse_of(V a) {
  return V(1.0F) / a;
}
/// Zero or infinite where |a|² is out of range, which sends the system on to pivoting and its quotient().
template <class V>
TACIT_INLINE Complex<V> inverse_of(Complex<V> a) {
  return inverse_of(squared_modulus(a)) * Complex<V>{a.re, -a.im};
}

/// Of a complex number |re| + |im|, which is at most √2 times the modulus.
template <class V>
TACIT_INLINE V magnitude(V a) {
  using std::abs;
  return abs(a);
}
template <class V>
TACIT_INLINE V magnitude(Complex<V> a) {
  return magnitude(a.re) + magnitude(a.im);
}

template <class N>
TACIT_INLINE RealOf<N> modulus(N a) {
  using std::sqrt;
  if constexpr (is_complex<N>) {
    return sqrt(squared_modulus(a));
  } else {
    return magnitude(a);
  }
}

/// a / b for scalars, free of needless overflow.
template <std::floating_point Real>
TACIT_INLINE Real quotient(Real a, Real b) {
  return a / b;
}
template <class Real>
TACIT_INLINE Complex<Real> quotient(Complex<Real> a, Real b) {
  return {a.re / b, a.im / b};
}
template <class Real>
TACIT_INLINE Complex<Real> quotient(Complex<Real> a, Complex<Real> b) {
  if (magnitude(b.re) < magnitude(b.im)) {  // Smith's method, after turning both by a right angle
    a = {a.im, -a.re};
    b = {b.im, -b.re};
  }
  const Real slope = b.im / b.re;
  return quotient(Complex<Real>{a.re + slope * a.im, a.im - slope * a.re}, b.re + slope * b.im);
}

template <class V>
TACIT_INLINE V lesser(V a, V b) {
  if constexpr (std::is_arithmetic_v<V>) {
    return a < b ? a : b;
  } else {
    return min(a, b);
  }
}

template <class V>
TACIT_INLINE V greater(V a, V b) {
  if constexpr (std::is_arithmetic_v<V>) {
    return a > b ? a : b;
  } else {
    return max(a, b);
  }
}

template <class Mask>
TACIT_INLINE bool in_all_lanes(Mask mask) {
  if constexpr (std::is_same_v<Mask, bool>) {
    return mask;
  } else {
    return all(mask);
  }
}

/// In all lanes.
template <class V>
TACIT_INLINE bool is_finite(V a) {
  return in_all_lanes(a * V(0.0F) == V(0.0F));
}
template <class V>
TACIT_INLINE bool is_finite(Complex<V> a) {
  return is_finite(a.re) && is_finite(a.im);
}

/// Zero in place of a weight that is about to decay into the denormals, which are slow. No sooner, since the unknown
/// that it weighs may be far larger than the others.
template <class V>
TACIT_INLINE V flushed(V weight) {
  if constexpr (std::floating_point<V>) {
    return magnitude(weight) < least_normal<V> / epsilon<V> ? 0 : weight;
  } else {
    using Real = typename V::value_type;
    return select(magnitude(weight) < V(least_normal<Real> / epsilon<Real>), V(0.0F), weight);
  }
}
template <class V>
TACIT_INLINE Complex<V> flushed(Complex<V> weight) {
  return {flushed(weight.re), flushed(weight.im)};
}

}  // namespace tacit::tridiagonal
