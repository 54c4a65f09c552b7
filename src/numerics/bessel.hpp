#pragma once

#include <cmath>
#include <numbers>

namespace tacit {

/// 1 − I0(b) exp(−b) for b ≥ 0, with neither the cancellation at small b nor the overflow at large b.
inline double one_minus_gamma0(double b) {
  double term = 1;
  double sum = 0;
  if (b < 30) {
    for (int k = 1; term > 1e-17 * sum; ++k) sum += term *= b * b / (4.0 * k * k);  // I0 − 1
    return -std::expm1(-b) - sum * std::exp(-b);
  }
  for (int k = 1; term > 1e-17; ++k) sum += term *= (2 * k - 1) * (2 * k - 1) / (8 * k * b);
  return 1 - (1 + sum) / std::sqrt(2 * std::numbers::pi * b);
}

}  // namespace tacit
