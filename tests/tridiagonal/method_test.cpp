// Which method is chosen, and the overlap of decoupled partitions.
#include "harness.hpp"

namespace tacit::tridiagonal_test {
namespace {

TEST_P(OnEach, ChoosesTheMethodFromShapeAndDominance) {
  const auto methods = [](const std::vector<System>& systems) {
    return expect_solved(Batch(systems, 'd', Layout::contiguous(std::ssize(systems[0])))).methods;
  };
  const unsigned for_batches = on_gpu() ? TACIT_GTSV_CYCLIC_REDUCTION : TACIT_GTSV_THOMAS;
  EXPECT_EQ(methods(std::vector(20, dominant_system(256))), for_batches);
  EXPECT_EQ(methods(std::vector(20, dominant_system(4096))), for_batches);
  EXPECT_EQ(methods(std::vector(20, constant_system(256, -1, 2, -1))), for_batches);
  EXPECT_EQ(methods({general_system(256)}), TACIT_GTSV_PIVOTING);
  EXPECT_EQ(methods({dominant_system(256), general_system(256), dominant_system(256)}),
            for_batches | TACIT_GTSV_PIVOTING);
  EXPECT_EQ(methods({dominant_system(40000)}), TACIT_GTSV_DECOUPLED);
  EXPECT_EQ(methods({constant_system(40000, -1, 2.00001, -1)}), TACIT_GTSV_PARTITION);
  EXPECT_EQ(methods({general_system(40000)}), TACIT_GTSV_PIVOTING);
}

TEST_P(OnEach, TakesLargeInterleavedBatchesSystemBySystem) {
  std::vector<System> systems(2050, dominant_system(513));
  systems[2049] = general_system(513);
  EXPECT_EQ(expect_solved(Batch(systems, 'd', Layout::interleaved(2050))).methods,
            TACIT_GTSV_THOMAS | TACIT_GTSV_PIVOTING);
}

TEST_P(OnEach, AForcedMethodIsUsedOrRefused) {
  for (const unsigned method : {TACIT_GTSV_THOMAS, TACIT_GTSV_DECOUPLED, TACIT_GTSV_PARTITION, TACIT_GTSV_PIVOTING})
    EXPECT_EQ(expect_solved(Batch(dominant_system(300), 'd'), method).methods, method);

  Batch weak(constant_system(300, -1, 2, -1), 'd');
  EXPECT_EQ(solve(GetParam(), weak, TACIT_GTSV_DECOUPLED).status, TACIT_GTSV_UNFIT_METHOD);
  const Batch hollow(constant_system(300, 1, 0, 1), 'd');
  for (const unsigned method : {TACIT_GTSV_THOMAS, TACIT_GTSV_PARTITION}) {
    Batch attempt = hollow;
    const Report report = solve(GetParam(), attempt, method);
    EXPECT_EQ(report.status, TACIT_GTSV_UNFIT_METHOD);
    EXPECT_EQ(report.first_bad, 0);
  }
  Batch planned = hollow;
  EXPECT_EQ(solve_with_plan(GetParam(), planned, TACIT_GTSV_THOMAS).status, TACIT_GTSV_UNFIT_METHOD);

  // The caller's word is taken even where it is wrong.
  const Batch unstable(constant_system(300, 1, 1e-8, 1), 'd');
  Batch trusted = unstable;
  EXPECT_EQ(solve(GetParam(), trusted, TACIT_GTSV_THOMAS).methods, TACIT_GTSV_THOMAS);
  EXPECT_FALSE(is_solved(unstable, trusted));
}

/// Its answer is all ones, so that every cut is as wrong as the bound allows.
System worst_case(Index n, double lower, double diagonal, double upper) {
  System system = constant_system(n, lower, diagonal, upper);
  for (Equation& row : system) row.rhs = lower + diagonal + upper;
  return system;
}

struct OverlapCase {
  double dominance;
  Index for_any_matrix;
  Index for_equal_neighbours;
};
constexpr std::array<OverlapCase, 4> overlap_cases{{{1.01, 3693, 260}, {1.1, 386, 83}, {2, 53, 28}, {10, 16, 13}}};

TEST_P(OnEach, TakesTheOverlapFromTheErrorBound) {
  for (const auto& [dominance, for_any_matrix, for_equal_neighbours] : overlap_cases) {
    SCOPED_TRACE(dominance);
    for (const double lower : {0.0, 0.5, 1.0}) {
      const Index expected = lower == 0.5 ? for_equal_neighbours : for_any_matrix;
      for (const bool periodic : {false, true}) {
        const Batch batch(worst_case(32768, -lower, dominance, lower - 1), 'd', periodic);
        const Report forced = expect_solved(batch, TACIT_GTSV_DECOUPLED);
        EXPECT_LE(std::abs(forced.overlap - expected), dominance == 2 ? 1 : 0);  // 2⁻⁵³ exactly is a tie
        EXPECT_EQ(expect_solved(batch).methods,
                  expected <= (on_gpu() ? 1023 : 550) ? TACIT_GTSV_DECOUPLED : TACIT_GTSV_PARTITION);
      }
    }
  }
}

TEST_P(OnEach, NoticesOneWeakRowOnAnEdge) {
  // Partitions have 1100 rows on the CPU, where half the system is whole stretches, and 2048 on a GPU.
  const Index partition = on_gpu() ? 2048 : 1100;
  const Index n = on_gpu() ? 8192 : 17600;
  for (const OverlapCase& strong : overlap_cases) {
    for (const double weak_diagonal : {1.0, 1e-9}) {
      for (const Index row : {Index{0}, partition - 1, partition, Index{3100}, n / 2 - 1, n / 2, n / 2 + 1, n - 1}) {
        SCOPED_TRACE(testing::Message() << "dominance " << strong.dominance << ", " << weak_diagonal << " in row "
                                        << row);
        System system = constant_system(n, -0.5, strong.dominance, -0.5);
        system[row].diagonal = weak_diagonal;
        expect_solved(Batch(system, 'd', row % 2 == 0));
      }
    }
  }
}

TEST_P(OnEach, SolvesASystemThatIsDominantOnlyInPart) {
  for (const char type : all_types) {
    System system = dominant_system(90000);
    const System general = general_system(40);
    std::copy(general.begin(), general.end(), system.begin() + 52000);
    EXPECT_NE(expect_solved(Batch(system, type)).methods & TACIT_GTSV_PIVOTING, 0);
  }
}

}  // namespace
}  // namespace tacit::tridiagonal_test
