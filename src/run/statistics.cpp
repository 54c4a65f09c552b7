#include "run/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace tacit {

std::optional<double> time_mean(std::span<const double> samples) {
  if (samples.size() < 2) return std::nullopt;
  const double sum = std::accumulate(samples.begin(), samples.end(), -(samples.front() + samples.back()) / 2);
  return sum / static_cast<double>(samples.size() - 1);
}

std::optional<double> maximum(std::span<const double> samples) {
  if (samples.size() < 2) return std::nullopt;
  return *std::max_element(samples.begin(), samples.end());
}

std::optional<double> oscillation_frequency(std::span<const double> samples, double noise) {
  const std::optional<double> mean = time_mean(samples);
  if (!mean) return std::nullopt;
  double variance = 0;
  for (const double sample : samples)
    variance += (sample - *mean) * (sample - *mean) / static_cast<double>(samples.size());
  // A rise counts once the series has been well below the mean, so that ripples on a slope do not.
  const double trough = *mean - std::max(noise, std::sqrt(variance) / 2);

  std::vector<double> rises;
  bool was_low = false;
  for (std::size_t i = 1; i < samples.size(); ++i) {
    was_low = was_low || samples[i - 1] < trough;
    if (!was_low || samples[i] < *mean) continue;
    rises.push_back(static_cast<double>(i) - (samples[i] - *mean) / (samples[i] - samples[i - 1]));
    was_low = false;
  }
  if (rises.size() < 3) return std::nullopt;
  return static_cast<double>(rises.size() - 1) / (rises.back() - rises.front());
}

}  // namespace tacit
