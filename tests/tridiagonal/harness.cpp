#include "harness.hpp"

namespace tacit::tridiagonal_test {
namespace {

using tridiagonal::detail::Calls;

/// Calls visit(a null pointer to the type).
template <class Visit>
auto with_type(char type, Visit visit) {
  if (type == 's') return visit(static_cast<float*>(nullptr));
  if (type == 'd') return visit(static_cast<double*>(nullptr));
  if (type == 'c') return visit(static_cast<std::complex<float>*>(nullptr));
  return visit(static_cast<Z*>(nullptr));
}

template <class T>
tridiagonal::Matrices<T> matrices_of(const Batch& batch, const std::array<const std::byte*, 3>& arrays) {
  const auto array = [&](int k) { return reinterpret_cast<const T*>(arrays[k]); };
  return {batch.n, batch.count, array(0), array(1), array(2), batch.layout.row_stride, batch.layout.system_stride};
}

template <class T>
tridiagonal::Matrices<T> matrices_of(const Batch& batch) {
  return matrices_of<T>(batch,
                        {batch.arrays[0].bytes.data(), batch.arrays[1].bytes.data(), batch.arrays[2].bytes.data()});
}

/// Queues solve(right sides on the device, queue), waits, and fetches the answers.
template <class Solve>
Report round_trip(Numbers& rhs, Index workspace_bytes, Solve solve) {
  gpu::Device& device = *test_device();
  const auto sides = device.upload(rhs.bytes);
  const auto workspace = device.upload(std::vector(workspace_bytes, std::byte{0xff}));
  const tridiagonal::Queue queue{device.main_stream().handle.get(), workspace.data(), workspace_bytes};
  if (solve(sides.data(), queue) == TACIT_GTSV_OK) tacit_gtsv_wait(&queue);
  device.copy_now(rhs.bytes.data(), sides.data(), rhs.bytes.size());
  return tacit_gtsv_last_report();
}

Index extent_of(const std::vector<System>& systems, Layout layout) {
  if (systems.empty() || systems[0].empty()) return 0;
  return (std::ssize(systems) - 1) * layout.system_stride + (std::ssize(systems[0]) - 1) * layout.row_stride + 1;
}

std::array<Numbers, 4> four_of(const Numbers& numbers) { return {numbers, numbers, numbers, numbers}; }

}  // namespace

Numbers::Numbers(char its_type, Index size)
    : type(its_type), bytes(size * with_type(type, []<class T>(T*) { return sizeof(T); }), std::byte{0xff}) {}

Z Numbers::get(Index i) const {
  return with_type(type, [&]<class T>(T*) { return Z(reinterpret_cast<const T*>(bytes.data())[i]); });
}

void Numbers::set(Index i, Z value) {
  with_type(type, [&]<class T>(T*) {
    if constexpr (std::is_floating_point_v<T>) {
      reinterpret_cast<T*>(bytes.data())[i] = static_cast<T>(value.real());
    } else {
      reinterpret_cast<T*>(bytes.data())[i] = T(value);
    }
  });
}

Batch::Batch(const std::vector<System>& systems, char type, Layout its_layout, bool is_periodic)
    : n(systems.empty() ? 1 : std::ssize(systems[0])),
      count(std::ssize(systems)),
      layout(its_layout),
      periodic(is_periodic),
      arrays(four_of({type, extent_of(systems, layout)})) {
  for (Index s = 0; s < count; ++s) {
    for (Index i = 0; i < n; ++i) {
      const Equation& row = systems[s][i];
      if (periodic || i > 0) arrays[0].set(at(s, i), row.lower);
      arrays[1].set(at(s, i), row.diagonal);
      if (periodic || i < n - 1) arrays[2].set(at(s, i), row.upper);
      arrays[3].set(at(s, i), row.rhs);
    }
  }
}

Batch::Batch(const System& system, char type, bool is_periodic)
    : Batch({system}, type, Layout::contiguous(std::ssize(system)), is_periodic) {}

std::vector<Z> Batch::rhs(Index system) const {
  std::vector<Z> values(n);
  for (Index i = 0; i < n; ++i) values[i] = arrays[3].get(at(system, i));
  return values;
}

double Batch::scaled_residual(Index system, const std::vector<Z>& rhs, const std::vector<Z>& x) const {
  using Wide = long double;
  const auto square = [](Wide re, Wide im) { return re * re + im * im; };
  Wide residual = 0;
  Wide matrix_norm = 0;
  Wide largest = 0;
  for (Index i = 0; i < n; ++i) {
    Wide re = rhs[i].real();
    Wide im = rhs[i].imag();
    Wide row_norm = 0;
    for (Index k = 0; k < 3; ++k) {
      const Index j = i + k - 1;
      if (!periodic && (j < 0 || j == n)) continue;
      const Z a = arrays[k].get(at(system, i));
      const Z unknown = x[j < 0 ? n - 1 : j % n];
      re -= Wide{a.real()} * unknown.real() - Wide{a.imag()} * unknown.imag();
      im -= Wide{a.real()} * unknown.imag() + Wide{a.imag()} * unknown.real();
      row_norm += std::sqrt(square(a.real(), a.imag()));
    }
    if (!std::isfinite(square(re, im))) return std::numeric_limits<double>::infinity();
    residual = std::max(residual, square(re, im));
    matrix_norm = std::max(matrix_norm, row_norm);
    largest = std::max(largest, square(x[i].real(), x[i].imag()));
  }
  const Wide roundoff = is_single(arrays[0].type) ? 0x1p-24 : 0x1p-53;
  return residual == 0 ? 0 : static_cast<double>(std::sqrt(residual / largest) / (roundoff * matrix_norm));
}

PlanHandle make_plan(const Batch& matrices, unsigned flags) {
  tacit_gtsv_plan* plan = nullptr;
  with_type(matrices.arrays[0].type, [&]<class T>(T*) {
    const auto m = matrices_of<T>(matrices);
    Calls<T>::plan(&plan, m.n, m.count, m.lower, m.diagonal, m.upper, m.row_stride, m.system_stride,
                   flags | (matrices.periodic ? TACIT_PERIODIC : 0));
  });
  return {plan, tacit_gtsv_plan_destroy};
}

gpu::Device* test_device() {
  static const std::unique_ptr<gpu::Device> device =
      gpu::find_devices().devices.empty() ? nullptr : gpu::open_device(0);
  return device.get();
}

Report solve(Processor processor, Batch& batch, unsigned flags) {
  flags |= batch.periodic ? TACIT_PERIODIC : 0;
  return with_type(batch.arrays[0].type, [&]<class T>(T*) {
    if (processor == Processor::cpu) {
      std::ignore =
          tridiagonal::solve(matrices_of<T>(batch), reinterpret_cast<T*>(batch.arrays[3].bytes.data()), flags);
      return tacit_gtsv_last_report();
    }
    const auto upload = [&](int k) { return test_device()->upload(batch.arrays[k].bytes); };
    const std::array copies{upload(0), upload(1), upload(2)};
    const auto matrices = matrices_of<T>(batch, {copies[0].data(), copies[1].data(), copies[2].data()});
    return round_trip(batch.arrays[3], tridiagonal::workspace_bytes<T>(batch.n, batch.count, flags),
                      [&](std::byte* rhs, const tridiagonal::Queue& queue) {
                        return tridiagonal::solve_on_device(matrices, reinterpret_cast<T*>(rhs), queue, flags);
                      });
  });
}

Report solve(Processor processor, const PlanHandle& plan, Numbers& rhs, const tacit_gtsv_sides& sides, unsigned flags) {
  return with_type(rhs.type, [&]<class T>(T*) {
    if (processor == Processor::cpu) {
      Calls<T>::solve(plan.get(), reinterpret_cast<T*>(rhs.bytes.data()), &sides, flags);
      return tacit_gtsv_last_report();
    }
    tridiagonal::check(tacit_gtsv_plan_upload(plan.get()));
    return round_trip(rhs, TACIT_GTSV_REPORT_BYTES, [&](std::byte* on_device, const tridiagonal::Queue& queue) {
      return Calls<T>::solve_device(plan.get(), reinterpret_cast<T*>(on_device), &sides, &queue);
    });
  });
}

Report solve_with_plan(Processor processor, Batch& batch, unsigned plan_flags) {
  return solve(processor, make_plan(batch, plan_flags), batch.arrays[3],
               {1, batch.layout.row_stride, 0, batch.count, batch.layout.system_stride, 0});
}

testing::AssertionResult is_solved(const Batch& before, const Batch& after, const std::vector<Index>& bad) {
  std::array<Numbers, 2> gaps{before.arrays[3], after.arrays[3]};
  for (Index s = 0; s < before.count; ++s) {
    for (Index i = 0; i < before.n; ++i) {
      for (Numbers& numbers : gaps) numbers.set(before.at(s, i), 0);
    }
    if (std::find(bad.begin(), bad.end(), s) != bad.end()) continue;
    if (const double residual = before.scaled_residual(s, before.rhs(s), after.rhs(s)); !(residual <= residual_limit)) {
      return testing::AssertionFailure() << "system " << s << " of type " << before.arrays[0].type << " and "
                                         << before.n << " rows has a scaled residual of " << residual;
    }
  }
  if (gaps[0].bytes != gaps[1].bytes)
    return testing::AssertionFailure() << "memory between the right sides has changed";
  return testing::AssertionSuccess();
}

void OnEach::SetUp() {
  if (on_gpu() && test_device() == nullptr) GTEST_SKIP() << gpu::find_devices().why_none;
  seed_uniform(1);
}

Report OnEach::expect_solved(const Batch& batch, unsigned flags) {
  Batch solved = batch;
  const Report report = solve(GetParam(), solved, flags);
  EXPECT_EQ(report.status, TACIT_GTSV_OK) << "type " << batch.arrays[0].type << ", " << batch.n << " rows";
  EXPECT_TRUE(is_solved(batch, solved)) << "by the methods " << report.methods;
  return report;
}

INSTANTIATE_TEST_SUITE_P(Tridiagonal, OnEach, testing::Values(Processor::cpu, Processor::gpu),
                         [](const auto& test) { return test.param == Processor::cpu ? "cpu" : "gpu"; });

}  // namespace tacit::tridiagonal_test
