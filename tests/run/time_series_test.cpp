#include <gtest/gtest.h>

#include <numbers>

#include "run/run_settings.hpp"
#include "run/statistics.hpp"

namespace tacit {
namespace {

TEST(Cadence, DoesNotDriftOrSlipByRoundOff) {
  const Cadence cadence{0.3 / 0.1};
  EXPECT_EQ(cadence.next_after(0), 3);
  EXPECT_EQ(cadence.next_after(3'000'000'000), 3'000'000'003);
  EXPECT_EQ(Cadence{2.5}.next_after(3), 5);
  EXPECT_FALSE(Cadence{2.5}.due(7));
  EXPECT_EQ(Cadence{1e300}.next_after(5), never);
}

TEST(Statistics, FindsTheFrequencyUnderRipples) {
  std::vector<double> samples(1000);
  for (int n = 0; n < 1000; ++n) samples[n] = 5 + std::sin(2 * std::numbers::pi * n / 83.7) + 0.1 * std::sin(2.0 * n);
  EXPECT_NEAR(*oscillation_frequency(samples, 0) * 83.7, 1, 3e-3);
  EXPECT_FALSE(oscillation_frequency(samples, 2));
  EXPECT_FALSE(oscillation_frequency(std::span(samples).first(150), 0));
}

TEST(Statistics, AMeanNeedsTwoSamples) {
  EXPECT_EQ(time_mean(std::vector{0.0, 3.0, 2.0}), 2);
  EXPECT_FALSE(time_mean(std::vector{1.0}));
}

}  // namespace
}  // namespace tacit
