#include <gtest/gtest.h>

#include <random>

#include "lbm/cpu_rows.hpp"

namespace tacit::lbm {
namespace {

TEST(Stencil, IsIsotropicToFourthOrder) {
  for (const int q : {9, 19, 27}) {
    const auto moment = [&](int x_power, int y_power) {
      double sum = 0;
      for (int i = 0; i < q; ++i)
        sum += weight(q, i) * std::pow(velocity(i).x, x_power) * std::pow(velocity(i).y, y_power);
      return sum;
    };
    EXPECT_NEAR(moment(0, 0), 1, 1e-15);
    EXPECT_NEAR(moment(2, 0), 1.0 / 3, 1e-15);
    EXPECT_NEAR(moment(2, 2), 1.0 / 9, 1e-15);
    for (int i = 0; i < q; ++i) EXPECT_EQ(velocity(opposite(i)), -velocity(i));
  }
}

TEST(Layout, ACellReadsWhereItsNeighbourWroteEvenBeyondTwoBillionValues) {
  const Layout layout({{{}, {600, 600, 600}}}, 27, 4);
  const Index3 cell{598, 598, 598};
  for (int i = 1; i < 27; ++i) {
    EXPECT_EQ(layout.outgoing(0, cell, i).one_step_earlier(), layout.outgoing(0, cell + velocity(i), opposite(i)));
  }
  const Index last = layout.address(0, cell).written(26, 1, layout.direction_stride());
  EXPECT_GT(last, Index{1} << 32);
  EXPECT_LT(last, layout.value_count());
}

TEST(RowKernels, ACellGetsTheSameBitsHoweverTheRowIsCut) {
  constexpr Index length = 37;
  const Layout layout({{{}, {length, 1, 1}}}, 19, 4);
  const RowKernels<19, float> kernels({1.7, 0.4, {1e-5, 0, -2e-5}});
  std::vector<float> start(layout.value_count());
  std::mt19937 random(1);
  for (float& value : start) value = std::uniform_real_distribution(-0.01F, 0.01F)(random);
  const auto in_parts_of = [&](Index part) {
    std::vector<float> values = start;
    for (Index x = 0; x < length; x += part) {
      kernels.stream_and_collide({values.data(), layout.direction_stride(), 1}, layout.address(0, {x, 0, 0}),
                                 std::min(part, length - x));
    }
    return values;
  };
  EXPECT_NE(in_parts_of(1), start);
  for (Index part = 2; part <= length; ++part) EXPECT_EQ(in_parts_of(part), in_parts_of(1)) << part;
}

TEST(Half, ConvertsAsTheProcessorDoesAndKeepsEveryValue) {
  std::mt19937 random(1);
  std::array<float, Batch<float>::size> values{};
  std::array<Half, Batch<float>::size> stored{};
  for (int trial = 0; trial < 100'000; ++trial) {
    // Twelve bits, so that many values lie half-way between two halves.
    for (float& value : values)
      value = std::ldexp(static_cast<float>(static_cast<int>(random() % 8191) - 4095),
                         -10 - static_cast<int>(random() % 36));
    store_batch(stored.data(), Batch<float>::load_unaligned(values.data()));
    const auto back = static_cast<float>(Half(values[0]));
    ASSERT_EQ(back, load_batch(stored.data()).get(0)) << values[0];
    ASSERT_EQ(back, static_cast<float>(Half(back)));
    ASSERT_TRUE(std::abs(values[0]) > 1.999 ||
                std::abs(back - values[0]) <= std::max(0x1p-11F * std::abs(values[0]), 0x1p-40F));
  }
}

}  // namespace
}  // namespace tacit::lbm
