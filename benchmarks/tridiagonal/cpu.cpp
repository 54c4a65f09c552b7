// usage: tridiagonal_bench [PART OF A CASE'S NAME]
// Times the tridiagonal library on one core, in double precision, beside LAPACK and a scalar Thomas loop.
#include <functional>

#include "core/stopwatch.hpp"
#include "tacit/tridiagonal.hpp"
#include "workload.hpp"

// NOLINTBEGIN(readability-identifier-naming): Fortran's names
extern "C" {
void dgtsv_(const int* n, const int* sides, double* lower, double* diagonal, double* upper, double* rhs,
            const int* stride, int* info);
void dgttrf_(const int* n, double* lower, double* diagonal, double* upper, double* fill, int* swaps, int* info);
void dgttrs_(const char* transpose, const int* n, const int* sides, const double* lower, const double* diagonal,
             const double* upper, const double* fill, const int* swaps, double* rhs, const int* stride, int* info,
             std::size_t transpose_length);
}
// NOLINTEND(readability-identifier-naming)

namespace tacit::tridiagonal_bench {
namespace {

/// One case in one layout. Whatever a solver overwrites is put back between its runs, outside the timing.
struct Trial {
  std::string work;
  Shape shape;
  Arrays given;
  Arrays used = given;

  tridiagonal::Matrices<double> matrices(Index count) const {
    return {shape.n, count, used[0].data(), used[1].data(), used[2].data(), shape.row_stride(), shape.system_stride()};
  }

  void time(const std::string& solver, const std::function<void()>& solve, bool overwrites_matrices = false) {
    std::vector<double> seconds;
    for (const Stopwatch total; seconds.size() < 3 || total.seconds() < 0.08;) {
      for (int k = overwrites_matrices ? 0 : 3; k < 4; ++k) used[k] = given[k];
      const Stopwatch clock;
      solve();
      seconds.push_back(clock.seconds());
    }
    verify(shape, given, used[3], solver);
    print_median(work, solver, seconds, shape);
    if (overwrites_matrices) used = given;
  }
};

void scalar_thomas(Index n, const double* a, const double* b, const double* c, double* x, double* u) {
  double y = 0;
  double last_u = 0;
  for (Index i = 0; i < n; ++i) {
    const double inverse = 1 / multiply_add(-a[i], last_u, b[i]);
    u[i] = last_u = c[i] * inverse;
    x[i] = y = multiply_add(-a[i], y, x[i]) * inverse;
  }
  for (Index i = n - 2; i >= 0; --i) x[i] = y = multiply_add(-u[i], y, x[i]);
}

/// The peers get contiguous systems, which is their best layout and LAPACK's only one.
void time_peers(Trial& trial, bool shared, bool dominant) {
  const int n = static_cast<int>(trial.shape.n);
  const int count = static_cast<int>(trial.shape.count);
  const auto of = [&](int array, Index system) { return &trial.used[array][shared && array < 3 ? 0 : system * n]; };
  std::vector<double> spare(n);
  if (dominant)
    trial.time("scalar Thomas", [&] {
      for (Index s = 0; s < count; ++s) scalar_thomas(n, of(0, s), of(1, s), of(2, s), of(3, s), spare.data());
    });
  int info = 0;
  if (!shared) {
    const int one = 1;
    return trial.time(
        "LAPACK",
        [&] {
          for (Index s = 0; s < count; ++s) dgtsv_(&n, &one, of(0, s) + 1, of(1, s), of(2, s), of(3, s), &n, &info);
        },
        true);
  }
  std::vector<int> swaps(n);
  dgttrf_(&n, of(0, 0) + 1, of(1, 0), of(2, 0), spare.data(), swaps.data(), &info);
  trial.time("LAPACK", [&] {
    dgttrs_("N", &n, &count, of(0, 0) + 1, of(1, 0), of(2, 0), spare.data(), swaps.data(), of(3, 0), &n, &info, 1);
  });
}

struct Case {
  std::string kind;
  Shape shape;
  double dominance;
  unsigned method;  ///< To force beside the default call; none for a shared matrix.
};

void time_case(const Case& c, const std::string& work) {
  const bool shared = c.method == 0;
  const Shape contiguous{c.shape.n, c.shape.count};
  Trial peers{work, contiguous, random_systems(contiguous, c.dominance, shared)};
  time_peers(peers, shared, c.dominance >= 1);

  Trial trial{work, c.shape, random_systems(c.shape, c.dominance, shared)};
  double* const rhs = trial.used[3].data();
  if (shared) {
    const tridiagonal::Plan plan(trial.matrices(1));
    const tridiagonal::Sides sides{c.shape.count, c.shape.row_stride(), c.shape.system_stride()};
    return trial.time("default", [&] { tridiagonal::check(plan.solve(rhs, sides)); });
  }
  const auto matrices = trial.matrices(c.shape.count);
  trial.time("default", [&] { tridiagonal::check(tridiagonal::solve(matrices, rhs)); });
  trial.time("forced", [&] { tridiagonal::check(tridiagonal::solve(matrices, rhs, c.method)); });
}

std::vector<Case> cases() {
  std::vector<Case> all;
  for (const unsigned method : {TACIT_GTSV_THOMAS, 0U}) {
    for (const Index count : {512, 16384}) {
      for (const bool interleaved : {true, false})
        all.push_back({method == 0 ? "shared matrix" : "own matrices", {256, count, interleaved}, 2, method});
    }
  }
  for (const bool interleaved : {true, false}) all.push_back({"shared matrix", {32, 32, interleaved}, 2, 0});
  const Shape one_long{Index{1} << 22, 1};
  all.push_back({"δ = 2", one_long, 2, TACIT_GTSV_DECOUPLED});
  all.push_back({"δ = 1.1", one_long, 1.1, TACIT_GTSV_DECOUPLED});
  all.push_back({"δ = 1", one_long, 1, TACIT_GTSV_PARTITION});
  all.push_back({"no dominance", {256, 512}, 0.25, TACIT_GTSV_PIVOTING});
  return all;
}

}  // namespace
}  // namespace tacit::tridiagonal_bench

int main(int argc, char** argv) try {
  using namespace tacit::tridiagonal_bench;
  for (const Case& c : cases()) {
    const std::string work = c.kind + ", " + c.shape.name();
    if (argc < 2 || work.find(argv[1]) != std::string::npos) time_case(c, work);
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
