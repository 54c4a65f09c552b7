#pragma once

#include "run/interval_list.hpp"

namespace tacit {

/// The means, maxima and drifts of quantities that are sampled together, at rising times, in bounded memory.
/// The means are those of the trapezoidal rule over all samples. With fewer than two samples there are none.
class SampleRecord {
 public:
  using Values = std::vector<double>;

  /// It keeps the maxima of the first `peaks` quantities, and `capacity` intervals of time.
  SampleRecord(std::size_t peaks, std::size_t capacity) : peaks_(peaks), list_(capacity) {}

  /// Passes over a sample that is no later than the last.
  void add(double time, Values sample);
  /// Forgets the samples before this time, and any that have been joined with them.
  void start_at(double time);

  bool empty() const { return last_.empty(); }
  std::optional<TimeWindow> window() const { return list_.window(); }
  std::size_t intervals() const { return list_.intervals().size(); }
  std::optional<double> mean(std::size_t quantity) const;
  std::optional<double> maximum(std::size_t quantity) const;
  /// See drift_of_mean().
  double drift(std::size_t quantity) const;

  Json to_json() const;
  void restore(const Json& json);

 private:
  struct Interval {
    TimeWindow time;
    Values integrals;
    Values maxima;

    void join(const Interval& next);
  };

  std::size_t peaks_;
  IntervalList<Interval> list_;
  double last_time_ = 0;
  Values last_;
};

}  // namespace tacit
