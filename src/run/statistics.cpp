#include "run/statistics.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>

namespace tacit {
namespace {

/// By the trapezoidal rule.
double time_mean(Samples times, Samples values) {
  double integral = 0;
  for (std::size_t i = 1; i < values.size(); ++i)
    integral += (values[i] + values[i - 1]) / 2 * (times[i] - times[i - 1]);
  return integral / (times.back() - times.front());
}

double mean_between(Samples bounds, Samples means, double from, double to) {
  double integral = 0;
  for (std::size_t n = 0; n < means.size(); ++n)
    integral += std::max(0.0, std::min(to, bounds[n + 1]) - std::max(from, bounds[n])) * means[n];
  return integral / (to - from);
}

}  // namespace

double drift_of_mean(Samples bounds, Samples means) {
  if (means.size() < 2) return 0;
  const double half = (bounds.back() - bounds.front()) / 2;
  std::vector<double> middles(means.size());
  for (std::size_t n = 0; n < means.size(); ++n) middles[n] = std::midpoint(bounds[n], bounds[n + 1]);
  // Plain means are blind to whole periods, and tapered ones nearly so to any two or more.
  const auto drift = [&](double taper) {
    std::array<double, 2> sums{};
    std::array<double, 2> weights{};
    for (std::size_t n = 0; n < means.size(); ++n) {
      const double phase = (middles[n] - bounds.front()) / half;
      const double weight = (bounds[n + 1] - bounds[n]) * (1 - taper * std::cos(2 * std::numbers::pi * phase));
      sums[phase < 1 ? 0 : 1] += weight * means[n];
      weights[phase < 1 ? 0 : 1] += weight;
    }
    return std::abs(sums[1] / weights[1] - sums[0] / weights[0]);
  };
  double least = std::min(drift(0), drift(1));

  const std::vector<double> rises = find_oscillation(middles, means, 0).rises;
  if (rises.size() < 2) return least;
  const double period = (rises.back() - rises.front()) / static_cast<double>(rises.size() - 1);
  // Both counts, since the mean may be crossed twice in each true period.
  const double cycles = std::floor(half / period + 0.01);
  for (const double count : {cycles, cycles - 1}) {
    if (count < 1) break;
    const double span = std::min(count * period, half);
    const double change = mean_between(bounds, means, bounds.back() - span, bounds.back()) -
                          mean_between(bounds, means, bounds.front(), bounds.front() + span);
    least = std::min(least, std::abs(change) * half / (2 * half - span));
  }
  return least;
}

Oscillation find_oscillation(Samples times, Samples values, double noise) {
  if (values.size() < 2) return {};
  const double mean = time_mean(times, values);
  std::vector<double> squares;
  for (const double value : values) squares.push_back((value - mean) * (value - mean));
  Oscillation found{.swing = std::sqrt(time_mean(times, squares))};
  // A rise counts once the series has been well below the mean, so that ripples on a slope do not.
  const double trough = mean - std::max(noise, found.swing / 2);

  bool was_low = false;
  for (std::size_t i = 1; i < values.size(); ++i) {
    was_low = was_low || values[i - 1] < trough;
    if (!was_low || values[i] < mean) continue;
    found.rises.push_back(times[i] - (times[i] - times[i - 1]) * (values[i] - mean) / (values[i] - values[i - 1]));
    was_low = false;
  }
  return found;
}

}  // namespace tacit
