// Figures from a series of samples taken at equal intervals. With too few samples there is none.
#pragma once

#include <optional>
#include <span>

namespace tacit {

/// By the trapezoidal rule.
std::optional<double> time_mean(std::span<const double> samples);

std::optional<double> maximum(std::span<const double> samples);

/// In cycles per sample, from the times at which the series rises through its mean. None without two whole cycles
/// that swing by more than `noise`.
std::optional<double> oscillation_frequency(std::span<const double> samples, double noise);

}  // namespace tacit
