#include "numerics/tridiagonal_plan.hpp"

#include <stdexcept>
#include <string>

namespace tacit {

void check_tridiagonal(int status) {
  if (status == TACIT_GTSV_OK || status == TACIT_GTSV_NOT_FINITE) return;
  throw std::runtime_error(std::string("a tridiagonal solve failed: ") + tacit_gtsv_status_text(status));
}

TridiagonalPlan::TridiagonalPlan(const TridiagonalRows& rows, Index n, bool periodic, gpu::Space space) {
  tacit_gtsv_plan* plan = nullptr;
  const int status = tacit_dgtsv_plan(&plan, n, std::ssize(rows.diagonal) / n, rows.lower.data(), rows.diagonal.data(),
                                      rows.upper.data(), 1, n, periodic ? TACIT_PERIODIC : 0);
  plan_ = {plan, tacit_gtsv_plan_destroy};
  check_tridiagonal(status);
  if (space.device != nullptr) check_tridiagonal(tacit_gtsv_plan_upload(plan));
}

TridiagonalPlan TridiagonalPlan::for_splines(Index n, bool periodic, gpu::Space space) {
  TridiagonalRows rows;
  for (Index i = 0; i < n; ++i) {
    const double neighbour = !periodic && (i == 0 || i == n - 1) ? 0 : 1;
    rows.add(neighbour, 6 - 2 * neighbour, neighbour);
  }
  return {rows, n, periodic, space};
}

}  // namespace tacit
