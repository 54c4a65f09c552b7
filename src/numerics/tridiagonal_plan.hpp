// The tridiagonal library, with ownership and exceptions.
#pragma once

#include <tacit/tridiagonal.h>

#include <memory>
#include <vector>

#include "gpu/space.hpp"

namespace tacit {

/// Throws unless the call was carried out. A system whose values are not finite is left for the solver to notice.
void check_tridiagonal(int status);

/// Real matrices of one size, row after row and one after the other.
struct TridiagonalRows {
  std::vector<double> lower;
  std::vector<double> diagonal;
  std::vector<double> upper;

  void add(double below, double on, double above) {
    lower.push_back(below);
    diagonal.push_back(on);
    upper.push_back(above);
  }
};

/// Factored once, for solves in this space.
class TridiagonalPlan {
 public:
  TridiagonalPlan(const TridiagonalRows& rows, Index n, bool periodic, gpu::Space space);

  /// For the values at the nodes, these give a sixth of the coefficients of the cubic B-splines. Ends that are not
  /// periodic are natural: the coefficients beyond them are c[−k] = 2 c[0] − c[k].
  static TridiagonalPlan for_splines(Index n, bool periodic, gpu::Space space);

  const tacit_gtsv_plan* get() const { return plan_.get(); }

 private:
  std::shared_ptr<tacit_gtsv_plan> plan_;
};

}  // namespace tacit
