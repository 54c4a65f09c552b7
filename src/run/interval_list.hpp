#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "run/window.hpp"

namespace tacit {

/// What is known of intervals of time that follow each other, in bounded memory. When the list is full it joins
/// neighbours, to no more than 4/capacity of the whole time each, so that its start can still be cut off.
/// An Interval has a TimeWindow `time`, and takes in the next one by `join`.
template <class Interval>
class IntervalList {
 public:
  explicit IntervalList(std::size_t capacity) : capacity_(capacity) {}

  const std::vector<Interval>& intervals() const { return intervals_; }

  void add(Interval next) {
    intervals_.push_back(std::move(next));
    if (intervals_.size() > capacity_) join_neighbours();
  }

  /// Forgets those that begin before this time.
  void start_at(double time) {
    std::erase_if(intervals_, [&](const Interval& interval) { return interval.time.from < time; });
  }

  std::optional<TimeWindow> window() const {
    if (intervals_.empty()) return std::nullopt;
    return TimeWindow{intervals_.front().time.from, intervals_.back().time.to};
  }

  /// All of them as one.
  std::optional<Interval> whole() const {
    if (intervals_.empty()) return std::nullopt;
    Interval all = intervals_.front();
    for (std::size_t n = 1; n < intervals_.size(); ++n) all.join(intervals_[n]);
    return all;
  }

 private:
  void join_neighbours() {
    const double longest = 4 * window()->length() / static_cast<double>(capacity_);
    for (Interval& next : std::exchange(intervals_, {})) {
      if (!intervals_.empty() && next.time.to - intervals_.back().time.from <= longest) {
        intervals_.back().join(next);
      } else {
        intervals_.push_back(std::move(next));
      }
    }
  }

  std::size_t capacity_;
  std::vector<Interval> intervals_;
};

}  // namespace tacit
