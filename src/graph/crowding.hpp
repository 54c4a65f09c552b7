#pragma once

#include <algorithm>
#include <cmath>

namespace tacit {

/// How many of a pool's threads to work on. A step stalls whenever one of its threads is kept off its core, so beside
/// another program fewer threads are faster. More are tried now and then, less often each time that fails.
class Crowding {
 public:
  /// Long enough for several of the scheduler's time slices.
  static constexpr double period_seconds = 0.02;

  explicit Crowding(int threads) : most_(threads), threads_(threads) {}

  int threads() const { return threads_; }

  /// After a period in which, on average, so many of the threads were kept off their cores.
  void take(double threads_waiting) {
    if (threads_waiting > 0.25 && threads_ > 1) {
      threads_ = std::max(threads_ - static_cast<int>(std::ceil(threads_waiting - 0.25)), 1);
      periods_left_ = patience_;
      patience_ = std::min(2 * patience_, most_patience);
      stride_ = 1;
    } else if (periods_left_ > 0) {
      --periods_left_;
    } else if (threads_ < most_) {
      threads_ = std::min(threads_ + stride_, most_);
      stride_ = std::min(2 * stride_, most_);
    } else {
      patience_ = std::max(patience_ / 2, 1);
    }
  }

 private:
  static constexpr int most_patience = 128;

  int most_;
  int threads_;
  int stride_ = 1;
  int patience_ = 1;      ///< In periods.
  int periods_left_ = 0;  ///< Until more threads are tried.
};

}  // namespace tacit
