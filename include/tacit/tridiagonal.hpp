// The C interface of tridiagonal.h, with overloads in place of the letters and a plan that frees itself.
// Set-up throws an Error. A solve returns its status, which check() turns into one.
#pragma once

#include <complex>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>

#include "tridiagonal.h"

namespace tacit::tridiagonal {

using Report = tacit_gtsv_report;
using Queue = tacit_gtsv_queue;

class Error : public std::runtime_error {
 public:
  explicit Error(const Report& cause)
      : std::runtime_error((cause.first_bad < 0 ? "" : "system " + std::to_string(cause.first_bad) + ": ") +
                           tacit_gtsv_status_text(cause.status)),
        report(cause) {}

  Report report;
};

/// Takes the status of this thread's last call.
inline void check(int status) {
  if (status != TACIT_GTSV_OK) throw Error(tacit_gtsv_last_report());
}

/// Row i of matrix s is at [s*system_stride + i*row_stride].
template <class T>
struct Matrices {
  std::int64_t n = 0;
  std::int64_t count = 1;
  const T* lower = nullptr;
  const T* diagonal = nullptr;
  const T* upper = nullptr;
  std::int64_t row_stride = 1;
  std::int64_t system_stride = n;
};

/// See tacit_gtsv_sides.
struct Sides {
  std::int64_t count = 1;
  std::int64_t row_stride = 1;
  std::int64_t side_stride = 0;
  std::int64_t groups = 1;
  std::int64_t group_stride = 0;
  std::int64_t first_matrix = 0;
};

namespace detail {

template <class T>
struct Calls;

#define TACIT_GTSV_CALLS(T, x)                                         \
  template <>                                                          \
  struct Calls<T> {                                                    \
    static constexpr char letter = #x[0];                              \
    static constexpr auto batch = tacit_##x##gtsv_batch;               \
    static constexpr auto batch_device = tacit_##x##gtsv_batch_device; \
    static constexpr auto plan = tacit_##x##gtsv_plan;                 \
    static constexpr auto solve = tacit_##x##gtsv_solve;               \
    static constexpr auto solve_device = tacit_##x##gtsv_solve_device; \
  };
TACIT_GTSV_CALLS(float, s)
TACIT_GTSV_CALLS(double, d)
TACIT_GTSV_CALLS(std::complex<float>, c)
TACIT_GTSV_CALLS(std::complex<double>, z)
#undef TACIT_GTSV_CALLS

inline tacit_gtsv_sides to_c(const Sides& s) {
  return {s.count, s.row_stride, s.side_stride, s.groups, s.group_stride, s.first_matrix};
}

}  // namespace detail

/// The right sides are laid out as the matrices are.
template <class T>
[[nodiscard]] int solve(const Matrices<T>& m, T* rhs, unsigned flags = 0) {
  return detail::Calls<T>::batch(m.n, m.count, m.lower, m.diagonal, m.upper, rhs, m.row_stride, m.system_stride, flags);
}

template <class T>
[[nodiscard]] int solve_on_device(const Matrices<T>& m, T* rhs, const Queue& queue, unsigned flags = 0) {
  return detail::Calls<T>::batch_device(m.n, m.count, m.lower, m.diagonal, m.upper, rhs, m.row_stride, m.system_stride,
                                        flags, &queue);
}

template <class T>
std::int64_t workspace_bytes(std::int64_t n, std::int64_t count, unsigned flags = 0) {
  std::int64_t bytes = 0;
  check(tacit_gtsv_workspace_bytes(detail::Calls<T>::letter, n, count, flags, &bytes));
  return bytes;
}

/// Factored matrices. Any number of threads may solve with one plan at once.
class Plan {
 public:
  template <class T>
  explicit Plan(const Matrices<T>& m, unsigned flags = 0) {
    tacit_gtsv_plan* plan = nullptr;
    const int status =
        detail::Calls<T>::plan(&plan, m.n, m.count, m.lower, m.diagonal, m.upper, m.row_stride, m.system_stride, flags);
    plan_.reset(plan);
    check(status);
  }

  template <class T>
  [[nodiscard]] int solve(T* rhs, const Sides& sides = {}, unsigned flags = 0) const {
    const tacit_gtsv_sides layout = detail::to_c(sides);
    return detail::Calls<T>::solve(plan_.get(), rhs, &layout, flags);
  }

  /// To the current device, once, before any solve there.
  void upload() { check(tacit_gtsv_plan_upload(plan_.get())); }

  template <class T>
  [[nodiscard]] int solve_on_device(T* rhs, const Sides& sides, const Queue& queue) const {
    const tacit_gtsv_sides layout = detail::to_c(sides);
    return detail::Calls<T>::solve_device(plan_.get(), rhs, &layout, &queue);
  }

 private:
  struct Destroy {
    void operator()(tacit_gtsv_plan* plan) const { tacit_gtsv_plan_destroy(plan); }
  };
  std::unique_ptr<tacit_gtsv_plan, Destroy> plan_;
};

}  // namespace tacit::tridiagonal
