#pragma once

#include <vector>

namespace tacit {

/// ∫ f(x) dx ≈ Σ weights[i] f(nodes[i]). The nodes rise.
struct Quadrature {
  std::vector<double> nodes;
  std::vector<double> weights;
};

/// Exact on [low, high] for polynomials of degree below 2·count.
Quadrature gauss_legendre(int count, double low, double high);

/// Exact on [0, ∞) for exp(−x) times such polynomials: the weights include the factor exp(x). Up to 128 nodes.
Quadrature gauss_laguerre(int count);

/// Evenly spaced nodes, both ends included.
Quadrature trapezoid(int count, double low, double high);

}  // namespace tacit
