#pragma once

#include <vector>

#include "report/chart.hpp"

namespace tacit::report {

/// Takes any number of samples in bounded memory. It keeps the first, the last, and the least and the greatest of
/// each stretch, so that no peak is lost and an oscillation keeps its envelope.
class ThinnedCurve {
 public:
  void add(Sample sample);
  std::vector<Sample> samples() const;

 private:
  struct Stretch {
    Sample least;
    Sample greatest;
    bool broken;  ///< It has a value that cannot be drawn.

    void absorb(const Stretch& later);
  };

  static constexpr std::size_t max_stretches = 1024;

  std::vector<Stretch> stretches_;
  std::size_t stretch_length_ = 1;
  std::size_t count_ = 0;
  Sample first_{};
  Sample last_{};
};

}  // namespace tacit::report
