// Contiguous systems are read in squares that start on cache lines, wherever the arrays do.
#include <gtest/gtest.h>

#include <algorithm>

#include "matrices.hpp"
#include "tacit/tridiagonal.hpp"

namespace tacit::tridiagonal_test {
namespace {

/// The answers of a batch and then of a plan, with the arrays so many values into their memory.
template <class Real>
std::vector<Real> answers_at_offset(Index offset, Index n, unsigned flags) {
  constexpr Index count = 32;
  seed_uniform(1);
  const auto random = [&](double mean) {
    std::vector<Real> values(offset + n * count);
    std::generate(values.begin() + offset, values.end(), [=] { return Real(mean + uniform()); });
    return values;
  };
  const std::vector<Real> lower = random(0);
  const std::vector<Real> diagonal = random(4);
  const std::vector<Real> upper = random(0);
  std::vector<Real> x = random(0);
  tridiagonal::Matrices<Real> matrices{n, count, &lower[offset], &diagonal[offset], &upper[offset]};
  tridiagonal::check(tridiagonal::solve(matrices, &x[offset], flags));
  matrices.count = 1;
  tridiagonal::check(tridiagonal::Plan(matrices, flags).solve(&x[offset], {count, 1, n}));
  return {x.begin() + offset, x.end()};
}

template <class Real>
void check_all_offsets() {
  for (const Index n : {256, 528}) {
    for (const unsigned flags : {0U, unsigned{TACIT_PERIODIC}}) {
      const std::vector<Real> first = answers_at_offset<Real>(0, n, flags);
      for (Index offset = 1; offset < 16; ++offset)
        EXPECT_TRUE(answers_at_offset<Real>(offset, n, flags) == first) << n << " rows at offset " << offset;
    }
  }
}

TEST(Alignment, ChangesNoBit) {
  check_all_offsets<float>();
  check_all_offsets<double>();
}

}  // namespace
}  // namespace tacit::tridiagonal_test
