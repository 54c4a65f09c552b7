#pragma once

#include "run/interval_list.hpp"

namespace tacit {

/// The frequency of one quantity, from the times at which it rises through its mean, in bounded memory.
/// When its samples fill their room, it counts their cycles and drops them, or thins them if the cycles are long.
class CycleCounter {
 public:
  explicit CycleCounter(std::size_t most_samples) : most_samples_(most_samples), counted_(most_samples / 4) {}

  /// Passes over a sample that is no later than the last.
  void add(double time, double value);
  /// Then make_room() is due.
  bool is_full() const { return times_.size() >= most_samples_; }
  /// Swings within the `noise` are no cycles.
  void make_room(double noise);
  /// Forgets the cycles that begin before this time.
  void start_at(double time);

  /// None without two whole cycles.
  std::optional<double> frequency(double noise) const;

  Json to_json() const;
  void restore(const Json& json);

 private:
  struct Cycles {
    TimeWindow time;
    double count;
    double duration;
    double swing;  ///< The root mean square about the mean.

    /// Those that swing far less than the others are dropped, as ripples are among samples.
    void join(const Cycles& next);
  };

  void drop_samples_before(double time);
  void thin_samples();
  double spacing_when_thinned() const;

  std::size_t most_samples_;
  std::vector<double> times_;
  std::vector<double> values_;
  IntervalList<Cycles> counted_;
};

}  // namespace tacit
