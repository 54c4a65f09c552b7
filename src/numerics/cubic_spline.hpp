#pragma once

#include <vector>

namespace tacit {

/// Through two or more points at rising x, with natural ends.
class CubicSpline {
 public:
  CubicSpline(std::vector<double> x, std::vector<double> y);

  /// Beyond the ends, the last piece goes on.
  double operator()(double x) const;

 private:
  std::vector<double> x_;
  std::vector<double> y_;
  std::vector<double> curvature_;
};

}  // namespace tacit
