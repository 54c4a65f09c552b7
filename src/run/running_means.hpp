#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "run/window.hpp"

namespace tacit {

/// Time averages of many quantities in bounded memory. It keeps their integrals, by the trapezoidal rule, at up to a
/// few hundred marks that stay evenly spread over the samples.
class RunningMeans {
 public:
  using Values = std::vector<double>;
  /// Linear in the values.
  using Quantity = std::function<double(const Values&)>;

  void add(double time, const Values& sample);
  /// Forgets the marks before this time.
  void start_at(double time);

  bool empty() const { return marks_.empty(); }
  /// None with fewer than two samples, as is the next.
  std::optional<TimeWindow> window() const;
  std::optional<Values> mean() const;
  /// Of a mean, allowing for the correlation of neighbouring times. None with too few samples to tell.
  std::optional<double> standard_error(const Quantity& quantity) const;
  /// How many would give the same error, if they were not correlated.
  double independent_samples(const Quantity& quantity) const;
  /// From the first sample to the last, per time.
  double mean_slope(const Quantity& quantity) const;

  Json to_json() const;
  static RunningMeans from_json(const Json& json);

 private:
  struct Mark {
    double time;
    Values sample;
    Values integral;
  };

  /// For each interval between marks: the integral of the quantity, less that of its mean.
  std::vector<double> excesses(const Quantity& quantity) const;
  double duration() const { return marks_.back().time - marks_[0].time; }

  std::vector<Mark> marks_;  ///< The last is the latest sample, on a mark or not.
  long long samples_ = 0;
  long long stride_ = 1;
};

}  // namespace tacit
