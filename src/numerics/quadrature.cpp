#include "numerics/quadrature.hpp"

#include <cmath>
#include <functional>

namespace tacit {
namespace {

/// Orthonormal polynomials: coupling(k+1) p[k+1] = (x − centre(k)) p[k] − coupling(k) p[k−1].
struct Recurrence {
  std::function<double(int)> centre;
  std::function<double(int)> coupling;
};

/// Of the polynomial of degree `count`, by Sturm's sequence.
int roots_below(const Recurrence& family, int count, double x) {
  int roots = 0;
  double pivot = 1;
  for (int k = 0; k < count; ++k) {
    pivot = family.centre(k) - x - (k == 0 ? 0 : family.coupling(k) * family.coupling(k) / pivot);
    if (pivot == 0) pivot = -1e-300;
    roots += pivot < 0 ? 1 : 0;
  }
  return roots;
}

double bisect_root(const Recurrence& family, int count, int root, double low, double high) {
  for (int halving = 0; halving < 80; ++halving) {
    const double middle = (low + high) / 2;
    (roots_below(family, count, middle) > root ? high : low) = middle;
  }
  return (low + high) / 2;
}

/// 1 / Σ p[k]², the polynomials scaled so that p[0] = `first`.
double christoffel_weight(const Recurrence& family, int count, double x, double first) {
  double sum = 0;
  double before = 0;
  double now = first;
  for (int k = 0; k < count; ++k) {
    sum += now * now;
    const double next = ((x - family.centre(k)) * now - (k == 0 ? 0 : family.coupling(k) * before));
    before = now;
    now = next / family.coupling(k + 1);
  }
  return 1 / sum;
}

}  // namespace

Quadrature gauss_legendre(int count, double low, double high) {
  const Recurrence legendre{[](int) { return 0.0; }, [](int k) { return k / std::sqrt(4.0 * k * k - 1); }};
  Quadrature rule;
  for (int root = 0; root < count; ++root) {
    const double x = bisect_root(legendre, count, root, -1, 1);
    rule.nodes.push_back(low + (high - low) * (x + 1) / 2);
    rule.weights.push_back((high - low) * christoffel_weight(legendre, count, x, 1));
  }
  return rule;
}

Quadrature gauss_laguerre(int count) {
  const Recurrence laguerre{[](int k) { return 2.0 * k + 1; }, [](int k) { return 1.0 * k; }};
  Quadrature rule;
  for (int root = 0; root < count; ++root) {
    const double x = bisect_root(laguerre, count, root, 0, 4.0 * count + 2);
    rule.nodes.push_back(x);
    rule.weights.push_back(christoffel_weight(laguerre, count, x, std::exp(-x / 2)));
  }
  return rule;
}

Quadrature trapezoid(int count, double low, double high) {
  const double spacing = (high - low) / (count - 1);
  Quadrature rule;
  for (int i = 0; i < count; ++i) {
    rule.nodes.push_back((low * (count - 1 - i) + high * i) / (count - 1));
    rule.weights.push_back(i == 0 || i == count - 1 ? spacing / 2 : spacing);
  }
  return rule;
}

}  // namespace tacit
