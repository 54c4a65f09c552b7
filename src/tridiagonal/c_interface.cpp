// tacit/tridiagonal.h: checks the arguments, and turns whatever happens into a status.
#include <array>
#include <variant>

#include "tridiagonal/arguments.hpp"
#include "tridiagonal/batch.hpp"
#include "tridiagonal/device.hpp"
#include "tridiagonal/plan.hpp"
#include "tridiagonal/substitution.hpp"

namespace tacit::tridiagonal {
using AnyMatrices = std::variant<FactoredMatrices<float>, FactoredMatrices<double>, FactoredMatrices<Complex<float>>,
                                 FactoredMatrices<Complex<double>>>;
}

struct tacit_gtsv_plan {
  tacit::tridiagonal::AnyMatrices matrices;
};

namespace tacit::tridiagonal {
namespace {

thread_local tacit_gtsv_report last_report{TACIT_GTSV_OK, 0, -1, 0};

template <class Call>
int reported(Call call) noexcept {
  Outcome outcome;
  try {
    outcome = call();
  } catch (const Refusal& refusal) {
    outcome = Outcome(refusal.status);
  } catch (...) {  // the standard library throws here for want of memory alone
    outcome = Outcome(TACIT_GTSV_NO_MEMORY);
  }
  last_report = outcome;
  return outcome.status;
}

template <std::floating_point Real>
Real* ours(Real* values) {
  return values;
}
template <class Real>
Complex<Real>* ours(std::complex<Real>* values) {
  return reinterpret_cast<Complex<Real>*>(values);
}
template <class Real>
const Complex<Real>* ours(const std::complex<Real>* values) {
  return reinterpret_cast<const Complex<Real>*>(values);
}

/// These two return whether there is anything to solve.
template <class T>
bool check_matrices(const Systems<T>& systems) {
  if (!check_array({systems.n, systems.row_stride}, {systems.count, systems.system_stride})) return false;
  check_pointers({systems.lower, systems.diagonal, systems.upper});
  return true;
}

template <class T>
bool check_systems(const Systems<T>& systems) {
  if (!check_matrices(systems)) return false;
  check_pointers({systems.rhs});
  require(systems.rhs != systems.lower && systems.rhs != systems.diagonal && systems.rhs != systems.upper,
          TACIT_GTSV_OVERLAP);
  return true;
}

const DeviceQueue& checked(const DeviceQueue* queue, Index bytes_needed) {
  check_pointers({queue});
  check_pointers({queue->workspace});
  require(queue->workspace_bytes >= bytes_needed && reinterpret_cast<std::uintptr_t>(queue->workspace) % 16 == 0,
          TACIT_GTSV_BAD_WORKSPACE);
  return *queue;
}

constexpr unsigned device_flags = TACIT_PERIODIC | method_flags;

template <class T>
int batch_on_host(const Systems<T>& systems, unsigned flags) {
  return reported([&] {
    const Options options = read_flags(flags, (device_flags | thread_flags) & ~TACIT_GTSV_CYCLIC_REDUCTION);
    return check_systems(systems) ? solve_batch(systems, options) : Outcome();
  });
}

template <class T>
int batch_on_device(const Systems<T>& systems, unsigned flags, const DeviceQueue* queue) {
  return reported([&] {
    const Options options = read_flags(flags, device_flags);
    check_systems(systems);
    queue_batch(systems, options, checked(queue, device_workspace_bytes<T>(systems.n, systems.count, options)));
    return Outcome();
  });
}

template <class T>
int make_plan(tacit_gtsv_plan** plan, const Systems<T>& matrices, unsigned flags) {
  return reported([&] {
    check_pointers({plan});
    *plan = nullptr;
    const Options options = read_flags(flags, TACIT_PERIODIC | TACIT_GTSV_THOMAS | TACIT_GTSV_PIVOTING);
    check_matrices(matrices);
    *plan = new tacit_gtsv_plan{AnyMatrices(std::in_place_type<FactoredMatrices<T>>, matrices, options)};
    return std::get<FactoredMatrices<T>>((*plan)->matrices).outcome();
  });
}

/// Calls solve(the plan's matrices, whether there is anything to solve).
template <class X, class Solve>
Outcome with_plan(const tacit_gtsv_plan* plan, const X* rhs, const SideGroups* sides, Solve solve) {
  check_pointers({plan, sides});
  const auto checked_solve = [&](const auto& matrices) {
    const auto& factors = matrices.on_host();
    const bool any = check_array({factors.n, sides->row_stride}, {sides->count, sides->side_stride},
                                 {sides->groups, sides->group_stride});
    const Index matrices_used = factors.count == 1 ? std::min<Index>(sides->groups, 1) : sides->groups;
    require(sides->first_matrix >= 0 && sides->first_matrix <= factors.count - matrices_used, TACIT_GTSV_WRONG_PLAN);
    if (any) check_pointers({rhs});
    return solve(matrices, any);
  };
  if (const auto* real = std::get_if<FactoredMatrices<RealOf<X>>>(&plan->matrices)) return checked_solve(*real);
  const auto* alike = std::get_if<FactoredMatrices<X>>(&plan->matrices);
  require(alike != nullptr, TACIT_GTSV_WRONG_PLAN);
  return checked_solve(*alike);
}

template <class X>
int solve_on_host(const tacit_gtsv_plan* plan, X* rhs, const SideGroups* sides, unsigned flags) {
  return reported([&] {
    const int threads = read_flags(flags, thread_flags).threads;
    return with_plan(plan, rhs, sides, [&](const auto& matrices, bool any) {
      return any ? substitute(matrices.on_host(), rhs, *sides, threads) : Outcome();
    });
  });
}

template <class X>
int solve_with_uploaded(const tacit_gtsv_plan* plan, X* rhs, const SideGroups* sides, const DeviceQueue* queue) {
  return reported([&] {
    check_pointers({queue});
    if (queue->workspace != nullptr) checked(queue, TACIT_GTSV_REPORT_BYTES);
    return with_plan(plan, rhs, sides, [&](const auto& matrices, bool /*any*/) {
      require(matrices.on_device().has_value(), TACIT_GTSV_WRONG_PLAN);
      queue_substitution(*matrices.on_device(), rhs, *sides, *queue);
      return Outcome();
    });
  });
}

template <class Theirs>
auto view_of(Index n, Index count, const Theirs* lower, const Theirs* diagonal, const Theirs* upper,
             std::type_identity_t<Theirs>* rhs, Index row_stride, Index system_stride, unsigned flags) {
  using T = std::remove_pointer_t<decltype(ours(rhs))>;
  // The stride of an axis with one element means nothing, and may be too large to compute with.
  return Systems<T>{n,
                    count,
                    ours(lower),
                    ours(diagonal),
                    ours(upper),
                    ours(rhs),
                    n == 1 ? std::min<Index>(row_stride, 1) : row_stride,
                    count == 1 ? std::min<Index>(system_stride, 0) : system_stride,
                    (flags & TACIT_PERIODIC) != 0};
}

}  // namespace
}  // namespace tacit::tridiagonal

namespace gtsv = tacit::tridiagonal;

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define TACIT_DEFINE_GTSV_CALLS(T, x)                                                                                  \
  int tacit_##x##gtsv_batch(int64_t n, int64_t count, const T* lower, const T* diagonal, const T* upper, T* rhs,       \
                            int64_t row_stride, int64_t system_stride, unsigned flags) {                               \
    return gtsv::batch_on_host(gtsv::view_of(n, count, lower, diagonal, upper, rhs, row_stride, system_stride, flags), \
                               flags);                                                                                 \
  }                                                                                                                    \
  int tacit_##x##gtsv_batch_device(int64_t n, int64_t count, const T* lower, const T* diagonal, const T* upper,        \
                                   T* rhs, int64_t row_stride, int64_t system_stride, unsigned flags,                  \
                                   const tacit_gtsv_queue* queue) {                                                    \
    return gtsv::batch_on_device(                                                                                      \
        gtsv::view_of(n, count, lower, diagonal, upper, rhs, row_stride, system_stride, flags), flags, queue);         \
  }                                                                                                                    \
  int tacit_##x##gtsv_plan(tacit_gtsv_plan** plan, int64_t n, int64_t count, const T* lower, const T* diagonal,        \
                           const T* upper, int64_t row_stride, int64_t system_stride, unsigned flags) {                \
    return gtsv::make_plan(                                                                                            \
        plan, gtsv::view_of(n, count, lower, diagonal, upper, nullptr, row_stride, system_stride, flags), flags);      \
  }                                                                                                                    \
  int tacit_##x##gtsv_solve(const tacit_gtsv_plan* plan, T* rhs, const tacit_gtsv_sides* sides, unsigned flags) {      \
    return gtsv::solve_on_host(plan, gtsv::ours(rhs), sides, flags);                                                   \
  }                                                                                                                    \
  int tacit_##x##gtsv_solve_device(const tacit_gtsv_plan* plan, T* rhs, const tacit_gtsv_sides* sides,                 \
                                   const tacit_gtsv_queue* queue) {                                                    \
    return gtsv::solve_with_uploaded(plan, gtsv::ours(rhs), sides, queue);                                             \
  }
// NOLINTEND(bugprone-macro-parentheses)

TACIT_DEFINE_GTSV_CALLS(float, s)
TACIT_DEFINE_GTSV_CALLS(double, d)
TACIT_DEFINE_GTSV_CALLS(tacit_complex_float, c)
TACIT_DEFINE_GTSV_CALLS(tacit_complex_double, z)

void tacit_gtsv_plan_destroy(tacit_gtsv_plan* plan) { delete plan; }

int tacit_gtsv_plan_upload(tacit_gtsv_plan* plan) {
  return gtsv::reported([&] {
    gtsv::check_pointers({plan});
    std::visit([](auto& matrices) { matrices.upload(); }, plan->matrices);
    return gtsv::Outcome();
  });
}

int tacit_gtsv_workspace_bytes(char type, int64_t n, int64_t count, unsigned flags, int64_t* bytes) {
  using namespace gtsv;
  return reported([&] {
    check_pointers({bytes});
    const Options options = read_flags(flags, device_flags);
    check_array({n, 1}, {count, std::max<int64_t>(n, 0)});
    constexpr std::array sizes{device_workspace_bytes<float>, device_workspace_bytes<double>,
                               device_workspace_bytes<Complex<float>>, device_workspace_bytes<Complex<double>>};
    const std::size_t which = std::string_view("sdcz").find(type);
    require(which < sizes.size(), TACIT_GTSV_BAD_FLAGS);
    *bytes = sizes[which](n, count, options);
    return Outcome();
  });
}

int tacit_gtsv_wait(const tacit_gtsv_queue* queue) {
  return gtsv::reported([&] { return gtsv::wait_for_report(gtsv::checked(queue, TACIT_GTSV_REPORT_BYTES)); });
}

tacit_gtsv_report tacit_gtsv_last_report() { return gtsv::last_report; }

const char* tacit_gtsv_status_text(int status) {
  switch (status) {
    case TACIT_GTSV_OK:
      return "every system is solved";
    case TACIT_GTSV_SINGULAR:
      return "the matrix is singular";
    case TACIT_GTSV_NOT_FINITE:
      return "the system or its answer holds a NaN or an infinity";
    case TACIT_GTSV_UNFIT_METHOD:
      return "the forced method cannot solve this system; name no method in the flags";
    case TACIT_GTSV_NULL_POINTER:
      return "a pointer is null";
    case TACIT_GTSV_BAD_SIZE:
      return "a size is negative, or the array is too large to address";
    case TACIT_GTSV_BAD_STRIDE:
      return "a stride is negative";
    case TACIT_GTSV_OVERLAP:
      return "the strides put two rows in one place, or the right side is one of the matrix's arrays";
    case TACIT_GTSV_BAD_FLAGS:
      return "the flags name several methods or something that this call does not take, or the type is not s, d, c or "
             "z";
    case TACIT_GTSV_WRONG_PLAN:
      return "the plan is of another type, lacks these matrices, or has not been uploaded";
    case TACIT_GTSV_BAD_WORKSPACE:
      return "the workspace is too small or not aligned to 16 bytes; ask tacit_gtsv_workspace_bytes";
    case TACIT_GTSV_NO_MEMORY:
      return "there is not enough memory";
    case TACIT_GTSV_NO_DEVICE:
      return "there is no GPU or driver, or the library was built without CUDA";
    case TACIT_GTSV_DEVICE_ERROR:
      return "a CUDA call failed; cudaGetLastError has the cause if it came from a kernel";
    default:
      return "this is no status of the tridiagonal library";
  }
}
