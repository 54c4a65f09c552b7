// Plans with many right sides, and the promises of the same bits.
#include <thread>

#include "harness.hpp"
#include "support/allocations.hpp"
#include "support/property.hpp"

namespace tacit::tridiagonal_test {
namespace {

/// Nests the three axes in any order.
tacit_gtsv_sides any_sides(Index n, Index count, Index groups, Index first_matrix) {
  const std::array<Index, 3> extents{n, count, groups};
  std::array<int, 3> order{0, 1, 2};
  for (Index k = any_of(0, 5); k > 0; --k) std::next_permutation(order.begin(), order.end());
  std::array<Index, 3> strides{};
  Index stride = any_of(0, 3) == 0 ? 2 : 1;
  for (const int axis : order) stride = (strides[axis] = stride) * extents[axis] + any_of(0, 1);
  return {count, strides[0], strides[1], groups, strides[2], first_matrix};
}

/// Checks one side's residual, and that solving it alone on the CPU gives the same bits.
void check_side(const Batch& matrices, const PlanHandle& plan, Index matrix, const std::array<Numbers, 2>& before_after,
                Index start, Index row_stride) {
  Numbers alone(before_after[0].type, matrices.n);
  std::array<std::vector<Z>, 2> side;
  for (Index i = 0; i < matrices.n; ++i) {
    for (const int k : {0, 1}) side[k].push_back(before_after[k].get(start + i * row_stride));
    alone.set(i, side[0][i]);
  }
  RC_ASSERT(matrices.scaled_residual(matrix, side[0], side[1]) <= residual_limit);
  solve(Processor::cpu, plan, alone, {1, 1, 0, 1, 0, matrix});
  Index differences = 0;
  for (Index i = 0; i < matrices.n; ++i) differences += alone.get(i) == side[1][i] ? 0 : 1;
  RC_ASSERT(differences == 0);
}

TEST_P(OnEach, APlanGivesEachSideTheSameBitsInAnyCompany) {
  check_property([] {
    seed_uniform(any_of(0, 1 << 20));
    const std::string_view types = std::array{"ss", "sc", "cc", "dd", "dz", "zz"}[any_of(0, 5)];
    const Index n = any_flag() ? any_of(1, 9) : any_of(10, 70);
    const bool shared = any_flag();
    const bool many_sides = any_flag();
    const Index groups = any_of(1, many_sides ? 4 : 70);
    const Index first_matrix = shared ? 0 : any_of(0, 3);
    std::vector<System> systems(shared ? 1 : first_matrix + groups + 1);
    for (System& system : systems) {
      system = uniform() > 0.9 ? general_system(n) : dominant_system(n);
      if (!is_real(types[0])) system = with_phases(system);
    }
    const Batch matrices(systems, types[0], Layout::contiguous(n), any_flag());
    const PlanHandle plan = make_plan(matrices);

    const tacit_gtsv_sides sides = any_sides(n, any_of(1, many_sides ? 70 : 4), groups, first_matrix);
    const Index size =
        (n - 1) * sides.row_stride + (sides.count - 1) * sides.side_stride + (groups - 1) * sides.group_stride + 1;
    Numbers rhs(types[1], size);
    for (Index i = 0; i < size; ++i) rhs.set(i, {uniform(), uniform()});
    std::array before_after{rhs, rhs};
    RC_ASSERT(solve(GetParam(), plan, before_after[1], sides).status == int{TACIT_GTSV_OK});
    for (Index k = 0; k < groups * sides.count; ++k) {
      const Index group = k / sides.count;
      check_side(matrices, plan, shared ? 0 : first_matrix + group, before_after,
                 group * sides.group_stride + k % sides.count * sides.side_stride, sides.row_stride);
    }
  });
}

TEST_P(OnEach, ABatchGivesEachSystemTheSameBitsInAnyCompany) {
  for (const char type : all_types) {
    for (const bool periodic : {false, true}) {
      std::vector<System> systems(45);
      for (System& system : systems) system = with_phases(dominant_system(37));
      systems[20] = general_system(37);
      std::array together{Batch(systems, type, Layout::contiguous(37), periodic),
                          Batch(systems, type, Layout::interleaved(45), periodic)};
      for (Batch& batch : together) solve(GetParam(), batch);
      for (Index s = 0; s < 45; ++s) {
        Batch alone(systems[s], type, periodic);
        solve(GetParam(), alone);
        for (const Batch& batch : together) EXPECT_TRUE(batch.rhs(s) == alone.rhs(0)) << type << s;
      }
    }
  }
}

TEST(TridiagonalThreads, ChangeNoBit) {
  System partly_dominant = dominant_system(120000);
  partly_dominant[70000].diagonal = 0;
  for (const std::vector<System>& systems : {std::vector(1001, dominant_system(130)),
                                             std::vector(1001, general_system(130)),
                                             std::vector(4, dominant_system(40000)),
                                             {dominant_system(120000)},
                                             {constant_system(120000, -1, 2, -1)},
                                             {partly_dominant}}) {
    const Batch batch(systems, 'd', Layout::contiguous(std::ssize(systems[0])));
    std::array solved{batch, batch, batch, batch};
    solve(Processor::cpu, solved[0]);
    EXPECT_EQ(solve(Processor::cpu, solved[1], TACIT_GTSV_THREADS(3)).status, TACIT_GTSV_OK);
    EXPECT_TRUE(is_solved(batch, solved[1]));
    EXPECT_TRUE(solved[0].arrays[3].bytes == solved[1].arrays[3].bytes);

    const PlanHandle plan = make_plan(Batch(systems[0], 'd'));
    const tacit_gtsv_sides sides{batch.count, 1, batch.n, 1, 0, 0};
    solve(Processor::cpu, plan, solved[2].arrays[3], sides);
    solve(Processor::cpu, plan, solved[3].arrays[3], sides, TACIT_GTSV_THREADS(3));
    EXPECT_TRUE(is_solved(batch, solved[3]));
    EXPECT_TRUE(solved[2].arrays[3].bytes == solved[3].arrays[3].bytes);
  }
}

TEST(TridiagonalThreads, ShareAPlanAndKeepTheirOwnReports) {
  const Batch batch(std::vector(40, dominant_system(600)), 'd', Layout::contiguous(600), true);
  const PlanHandle plan = make_plan(batch);
  const auto work = [&](Index spoilt) {
    for (int round = 0; round < 10; ++round) {
      Batch own = batch;
      own.arrays[3].set(own.at(spoilt, 7), NAN);
      const Report report = round % 2 == 0 ? solve(Processor::cpu, own)
                                           : solve(Processor::cpu, plan, own.arrays[3], {40, 1, 600, 1, 0, 0});
      EXPECT_EQ(report.first_bad, spoilt);
      EXPECT_TRUE(is_solved(batch, own, {spoilt}));
    }
  };
  const std::array threads{std::jthread(work, 3), std::jthread(work, 21), std::jthread(work, 39)};
}

TEST(TridiagonalThreads, AllocateNothingForATile) {
  for (const Layout layout : {Layout::contiguous(256), Layout::interleaved(37), Layout{2, 512}}) {
    Batch batch(std::vector(37, dominant_system(256)), 'd', layout, true);
    const PlanHandle plan = make_plan(batch);
    std::jthread([&] {  // a new thread has no scratch memory yet
      const long before = allocation_count();
      solve(Processor::cpu, plan, batch.arrays[3], {1, layout.row_stride, 0, 37, layout.system_stride, 0});
      EXPECT_EQ(allocation_count(), before);
      solve(Processor::cpu, batch);
      const long after_first = allocation_count();
      solve(Processor::cpu, batch);
      EXPECT_EQ(allocation_count(), after_first);
    })
        .join();
  }
}

}  // namespace
}  // namespace tacit::tridiagonal_test
