#include <set>

#include "harness.hpp"

namespace tacit::tridiagonal_test {
namespace {

/// Spoils the second and the last of the systems, and expects the first of them reported and all others solved.
void expect_reported(Processor processor, int status, bool periodic, const std::function<void(System&)>& spoil) {
  for (const auto& [n, count] : {std::pair{2, 5}, {50, 37}, {5000, 3}}) {
    std::vector<System> systems(count, dominant_system(n));
    spoil(systems[1]);
    spoil(systems.back());
    for (const char type : all_types) {
      SCOPED_TRACE(testing::Message() << type << ", " << n << " rows");
      const Batch batch(systems, type, is_single(type) ? Layout::interleaved(count) : Layout::contiguous(n), periodic);
      std::array solved{batch, batch};
      for (const Report& report : {solve(processor, solved[0]), solve_with_plan(processor, solved[1])}) {
        EXPECT_EQ(report.status, status);
        EXPECT_EQ(report.first_bad, 1);
      }
      for (const Batch& result : solved) EXPECT_TRUE(is_solved(batch, result, {1, count - 1}));
    }
  }
}

TEST_P(OnEach, ReportsSingularSystems) {
  const auto expect_singular = [](bool periodic, const std::function<void(System&)>& spoil) {
    expect_reported(GetParam(), TACIT_GTSV_SINGULAR, periodic, spoil);
  };
  expect_singular(false, [](System& s) { s[0].diagonal = s[1].lower = 0; });
  expect_singular(false, [](System& s) { s.back().diagonal = s[s.size() - 2].upper = 0; });
  expect_singular(true, [](System& s) { std::fill(s.begin() + std::ssize(s) / 2, s.end(), Equation{}); });
  // Laplacians, scaled so that the reciprocals round.
  expect_singular(false, [](System& s) {
    s = constant_system(std::ssize(s), -49, 98, -49);
    s.front().diagonal = s.back().diagonal = 49;
  });
  expect_singular(true, [](System& s) { s = constant_system(std::ssize(s), -1, 2, -1); });
  expect_singular(true, [](System& s) { s = constant_system(std::ssize(s), -0.3, 0.6, -0.3); });
}

TEST_P(OnEach, SolvesAPeriodicSystemThatIsNearlySingular) {
  for (const Index n : {1, 2, 3, 64, 5000}) expect_solved(Batch(constant_system(n, -1, 2 + 1e-13, -1), 'd', true));
}

TEST_P(OnEach, ReportsNumbersThatAreNotFinite) {
  bool periodic = false;
  for (Z Equation::*entry : {&Equation::lower, &Equation::diagonal, &Equation::upper, &Equation::rhs}) {
    for (const double value : {NAN, INFINITY}) {
      periodic = !periodic;
      expect_reported(GetParam(), TACIT_GTSV_NOT_FINITE, periodic, [&](System& s) {
        s[entry == &Equation::upper ? s.size() / 2 - 1 : s.size() / 2].*entry = value;
      });
    }
    periodic = !periodic;
  }
}

TEST_P(OnEach, ReportsAnAnswerThatOverflows) {
  std::vector<System> systems(20, dominant_system(200));
  systems[17] = constant_system(200, 0, 1, 1000);
  const Batch batch(systems, 'd', Layout::interleaved(20));
  for (const unsigned flags : {0U, TACIT_GTSV_THOMAS}) {
    Batch solved = batch;
    const Report report = solve(GetParam(), solved, flags);
    EXPECT_EQ(report.status, TACIT_GTSV_NOT_FINITE);
    EXPECT_EQ(report.first_bad, 17);
    EXPECT_TRUE(is_solved(batch, solved, {17}));
  }
}

class TridiagonalArguments : public testing::Test {
 protected:
  int batch(Index n, Index count, Index row_stride, Index system_stride, unsigned flags = 0) {
    return tacit_dgtsv_batch(n, count, ones.data(), fours.data(), ones.data(), rhs.data(), row_stride, system_stride,
                             flags);
  }

  const std::vector<double> ones = std::vector(64, 1.0);
  const std::vector<double> fours = std::vector(64, 4.0);
  std::vector<double> rhs = ones;
  const tridiagonal::Matrices<double> two_matrices{4, 2, ones.data(), fours.data(), ones.data()};
};

TEST_F(TridiagonalArguments, BadOnesChangeNothing) {
  constexpr Index huge = std::numeric_limits<Index>::max();
  EXPECT_EQ(batch(-1, 2, 1, 4), TACIT_GTSV_BAD_SIZE);
  EXPECT_EQ(batch(4, -2, 1, 4), TACIT_GTSV_BAD_SIZE);
  EXPECT_EQ(batch(huge, huge, 1, huge), TACIT_GTSV_BAD_SIZE);
  EXPECT_EQ(batch(4, 2, 1, huge), TACIT_GTSV_BAD_SIZE);
  EXPECT_EQ(batch(4, 2, -1, 4), TACIT_GTSV_BAD_STRIDE);
  EXPECT_EQ(batch(4, 2, 1, -4), TACIT_GTSV_BAD_STRIDE);
  EXPECT_EQ(batch(4, 2, 1, 3), TACIT_GTSV_OVERLAP);
  for (const unsigned flags : {2U, 1U << 31, TACIT_GTSV_THOMAS | TACIT_GTSV_PIVOTING, TACIT_GTSV_CYCLIC_REDUCTION})
    EXPECT_EQ(batch(4, 2, 1, 4, flags), TACIT_GTSV_BAD_FLAGS);
  for (int missing = 0; missing < 4; ++missing) {
    const auto unless = [&](int k, auto* array) { return k == missing ? nullptr : array; };
    EXPECT_EQ(tacit_dgtsv_batch(4, 2, unless(0, ones.data()), unless(1, fours.data()), unless(2, ones.data()),
                                unless(3, rhs.data()), 1, 4, 0),
              TACIT_GTSV_NULL_POINTER);
  }
  EXPECT_EQ(tacit_dgtsv_batch(4, 2, ones.data(), rhs.data(), ones.data(), rhs.data(), 1, 4, 0), TACIT_GTSV_OVERLAP);
  EXPECT_EQ(tacit_gtsv_last_report().first_bad, -1);
  EXPECT_EQ(tacit_dgtsv_batch(0, 5, nullptr, nullptr, nullptr, nullptr, 0, 0, 0), TACIT_GTSV_OK);
  EXPECT_EQ(rhs, ones);
}

TEST_F(TridiagonalArguments, StridesAreRefusedExactlyWhenRowsCoincide) {
  for (Index shape = 0; shape < 4 * 4 * 8 * 8; ++shape) {
    const auto [n, count, row_stride, system_stride] =
        std::array{shape % 4 + 1, shape / 4 % 4 + 1, shape / 16 % 8, shape / 128};
    std::set<Index> places;
    for (Index k = 0; k < n * count; ++k) places.insert(k % n * row_stride + k / n * system_stride);
    EXPECT_EQ(batch(n, count, row_stride, system_stride),
              std::ssize(places) == n * count ? TACIT_GTSV_OK : TACIT_GTSV_OVERLAP);
  }
}

TEST_F(TridiagonalArguments, APlanRefusesWhatItWasNotMadeFor) {
  const tridiagonal::Plan plan(two_matrices);
  std::vector<float> floats(8);
  EXPECT_EQ(plan.solve(floats.data()), TACIT_GTSV_WRONG_PLAN);
  EXPECT_EQ(plan.solve(rhs.data(), {.groups = 3, .group_stride = 4}), TACIT_GTSV_WRONG_PLAN);
  EXPECT_EQ(plan.solve(rhs.data(), {.first_matrix = 2}), TACIT_GTSV_WRONG_PLAN);
  EXPECT_EQ(plan.solve(rhs.data(), {.first_matrix = -1}), TACIT_GTSV_WRONG_PLAN);
  EXPECT_EQ(plan.solve_on_device(rhs.data(), {}, {}), TACIT_GTSV_WRONG_PLAN);
  EXPECT_EQ(plan.solve(rhs.data(), {.count = -1}), TACIT_GTSV_BAD_SIZE);
  EXPECT_EQ(plan.solve(rhs.data(), {.count = 2, .side_stride = 4, .groups = 2, .group_stride = 7}), TACIT_GTSV_OVERLAP);
  EXPECT_EQ(plan.solve(rhs.data(), {}, TACIT_PERIODIC), TACIT_GTSV_BAD_FLAGS);
  EXPECT_EQ(plan.solve<double>(nullptr), TACIT_GTSV_NULL_POINTER);
  EXPECT_EQ(tacit_dgtsv_solve(nullptr, rhs.data(), nullptr, 0), TACIT_GTSV_NULL_POINTER);
  EXPECT_EQ(tacit_gtsv_plan_upload(nullptr), TACIT_GTSV_NULL_POINTER);
  EXPECT_EQ(rhs, ones);
}

TEST_F(TridiagonalArguments, APlanThatCannotBeMadeIsNull) {
  const auto status_of = [&](Index n, const double* diagonal, unsigned flags) {
    auto* plan = reinterpret_cast<tacit_gtsv_plan*>(rhs.data());
    const int status = tacit_dgtsv_plan(&plan, n, 1, ones.data(), diagonal, ones.data(), 1, 0, flags);
    EXPECT_EQ(plan, nullptr);
    return status;
  };
  EXPECT_EQ(status_of(4, nullptr, 0), TACIT_GTSV_NULL_POINTER);
  EXPECT_EQ(status_of(4, fours.data(), TACIT_GTSV_DECOUPLED), TACIT_GTSV_BAD_FLAGS);
  EXPECT_EQ(status_of(Index{1} << 51, fours.data(), 0), TACIT_GTSV_NO_MEMORY);
  EXPECT_EQ(tacit_dgtsv_plan(nullptr, 4, 1, ones.data(), fours.data(), ones.data(), 1, 0, 0), TACIT_GTSV_NULL_POINTER);
}

TEST_F(TridiagonalArguments, TheCppPlanThrowsForASingularMatrix) {
  rhs[2] = 0;  // of the diagonal (1, 1 | 0, 1), the first matrix is singular
  try {
    const tridiagonal::Plan plan(tridiagonal::Matrices<double>{2, 2, ones.data(), rhs.data(), ones.data()});
    ADD_FAILURE();
  } catch (const tridiagonal::Error& error) {
    EXPECT_STREQ(error.what(), "system 0: the matrix is singular");
  }
}

TEST(TridiagonalStatuses, EachHasItsOwnText) {
  std::set<std::string> texts;
  for (int status = -1; status <= TACIT_GTSV_DEVICE_ERROR; ++status) texts.insert(tacit_gtsv_status_text(status));
  EXPECT_EQ(std::ssize(texts), TACIT_GTSV_DEVICE_ERROR + 2);
}

}  // namespace
}  // namespace tacit::tridiagonal_test
