// What the benchmarks solve, and how they print: a line of case, solver and nanoseconds per unknown, between tabs.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

#include "core/vec3.hpp"

namespace tacit::tridiagonal_bench {

struct Shape {
  Index n;
  Index count;
  bool interleaved = false;

  TACIT_HD Index unknowns() const { return n * count; }
  TACIT_HD Index row_stride() const { return interleaved ? count : 1; }
  TACIT_HD Index system_stride() const { return interleaved ? 1 : n; }
  TACIT_HD Index at(Index system, Index row) const { return system * system_stride() + row * row_stride(); }

  std::string name() const {
    const char* const layout = interleaved ? ", interleaved" : ", contiguous";
    return std::to_string(count) + " × " + std::to_string(n) + (count == 1 ? "" : layout);
  }
};

/// Lower, diagonal, upper and right side.
using Arrays = std::array<std::vector<double>, 4>;

/// Random systems of this dominance, with zeros in the corners. With `shared`, all have the first one's matrix.
inline Arrays random_systems(Shape shape, double dominance, bool shared = false) {
  std::mt19937_64 generator(1);
  std::uniform_real_distribution<double> uniform(-1, 1);
  Arrays arrays;
  for (std::vector<double>& array : arrays) array.resize(shape.unknowns());
  for (Index k = 0; k < shape.unknowns(); ++k) {
    const Index row = shape.interleaved ? k / shape.count : k % shape.n;
    arrays[0][k] = row == 0 ? 0 : uniform(generator);
    arrays[1][k] = 2 * dominance;
    arrays[2][k] = row == shape.n - 1 ? 0 : uniform(generator);
    arrays[3][k] = uniform(generator);
    for (int j = 0; j < 3 && shared; ++j) arrays[j][k] = arrays[j][shape.at(0, row)];
  }
  return arrays;
}

/// No time is printed for a wrong answer.
inline void verify(Shape shape, const Arrays& systems, const std::vector<double>& x, const std::string& solver) {
  const Index step = shape.row_stride();
  for (Index k = 0; k < shape.unknowns(); ++k) {
    const double above = k >= step ? systems[0][k] * x[k - step] : 0;
    const double below = k + step < shape.unknowns() ? systems[2][k] * x[k + step] : 0;
    const double scale = 1 + std::abs(above) + std::abs(below);
    if (!(std::abs(above + systems[1][k] * x[k] + below - systems[3][k]) < 1e-10 * scale))
      throw std::runtime_error(solver + " is wrong for " + shape.name());
  }
}

inline void print_median(const std::string& work, const std::string& solver, std::vector<double> seconds, Shape shape) {
  std::sort(seconds.begin(), seconds.end());
  std::printf("%s\t%s\t%.5g\n", work.c_str(), solver.c_str(),
              1e9 * seconds[seconds.size() / 2] / static_cast<double>(shape.unknowns()));
}

}  // namespace tacit::tridiagonal_bench
