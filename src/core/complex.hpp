// Complex numbers whose parts may be SIMD batches, with the multiply-adds spelt out.
#pragma once

#include "core/portable.hpp"

namespace tacit {

template <class V>
struct Complex {
  V re;
  V im;
};

template <class V>
TACIT_INLINE Complex<V> operator+(const Complex<V>& a, const Complex<V>& b) {
  return {a.re + b.re, a.im + b.im};
}

template <class V>
TACIT_INLINE Complex<V> operator-(const Complex<V>& a, const Complex<V>& b) {
  return {a.re - b.re, a.im - b.im};
}

template <class V>
TACIT_INLINE Complex<V> operator*(const V& factor, const Complex<V>& a) {
  return {factor * a.re, factor * a.im};
}

template <class V>
TACIT_INLINE Complex<V> operator*(const Complex<V>& a, const Complex<V>& b) {
  return {multiply_subtract(a.im, b.im, a.re * b.re), multiply_add(a.re, b.im, a.im * b.re)};
}

/// factor·a + b
template <class V>
TACIT_INLINE Complex<V> multiply_add(const V& factor, const Complex<V>& a, const Complex<V>& b) {
  return {multiply_add(factor, a.re, b.re), multiply_add(factor, a.im, b.im)};
}

/// b − factor·a
template <class V>
TACIT_INLINE Complex<V> multiply_subtract(const V& factor, const Complex<V>& a, const Complex<V>& b) {
  return {multiply_subtract(factor, a.re, b.re), multiply_subtract(factor, a.im, b.im)};
}

/// i·factor·a + b
template <class V>
TACIT_INLINE Complex<V> turn_and_add(const V& factor, const Complex<V>& a, const Complex<V>& b) {
  return {multiply_subtract(factor, a.im, b.re), multiply_add(factor, a.re, b.im)};
}

template <class V>
TACIT_INLINE Complex<V> times_i(const Complex<V>& a) {
  return {-a.im, a.re};
}

template <class V>
TACIT_INLINE Complex<V> conjugate(const Complex<V>& a) {
  return {a.re, -a.im};
}

/// Re(conj(a) b)
template <class V>
TACIT_INLINE V dot(const Complex<V>& a, const Complex<V>& b) {
  return multiply_add(a.re, b.re, a.im * b.im);
}

/// The same number as another type: in another precision, or in every lane.
template <class V, class Real>
TACIT_INLINE Complex<V> as(const Complex<Real>& a) {
  return {V(a.re), V(a.im)};
}

}  // namespace tacit
