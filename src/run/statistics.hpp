// Figures from a series of samples, taken at rising times.
#pragma once

#include <span>
#include <vector>

namespace tacit {

using Samples = std::span<const double>;

/// How far the means of the two halves of the time differ, from the means between these bounds. An oscillation with a
/// period or more in each half adds little.
double drift_of_mean(Samples bounds, Samples means);

struct Oscillation {
  std::vector<double> rises;  ///< The times at which the series rises through its mean.
  double swing = 0;           ///< The root mean square about the mean.
};

/// Only swings of more than `noise` count.
Oscillation find_oscillation(Samples times, Samples values, double noise);

}  // namespace tacit
