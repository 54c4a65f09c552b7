#include <gtest/gtest.h>

#include <numbers>
#include <random>

#include "run/run_settings.hpp"
#include "run/running_means.hpp"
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
  std::vector<double> times;
  std::vector<double> values;
  for (int t = 0; t < 1000; t += t < 100 ? 1 : 2) {
    times.push_back(t);
    values.push_back(5 + std::sin(2 * std::numbers::pi * t / 83.7) + 0.1 * std::sin(2.0 * t));
  }
  EXPECT_NEAR(*oscillation_frequency(times, values, 0) * 83.7, 1, 3e-3);
  EXPECT_FALSE(oscillation_frequency(times, values, 2));
  EXPECT_FALSE(oscillation_frequency(Samples(times).first(120), Samples(values).first(120), 0));
}

TEST(Statistics, AMeanWeighsSamplesByTimeAndNeedsTwo) {
  EXPECT_EQ(time_mean(std::vector{0.0, 1.0, 4.0}, std::vector{0.0, 2.0, 2.0}), 1.75);
  EXPECT_FALSE(time_mean(std::vector{0.0}, std::vector{1.0}));
}

TEST(RunningMeans, TheErrorAllowsForCorrelation) {
  // Noise that remembers itself for some 100 samples: the mean of n has the variance (1 + r)/(1 − r)/n.
  constexpr double memory = 0.99;
  constexpr int samples = 20'000;
  constexpr int trials = 20;
  std::mt19937 random(1);
  std::normal_distribution normal;
  double error = 0;
  for (int trial = 0; trial < trials; ++trial) {
    RunningMeans means;
    double noise = normal(random);
    for (int n = 0; n <= samples; ++n) {
      noise = memory * noise + std::sqrt(1 - memory * memory) * normal(random);
      means.add(n, {noise, 2.0 * n});
    }
    EXPECT_DOUBLE_EQ(means.mean()->back(), samples);
    error += *means.standard_error([](const RunningMeans::Values& values) { return values[0]; }) / trials;
  }
  EXPECT_NEAR(error / std::sqrt((1 + memory) / (1 - memory) / samples), 1, 0.15);
}

}  // namespace
}  // namespace tacit
