#pragma once

#include <array>
#include <cstdint>
#include <span>

namespace tacit {

/// A sum whose bits do not depend on the order of its terms, and so not on threads, blocks or ranks.
/// It is a fixed-point number for terms of order 1, such as lattice quantities: they are rounded to 2^-116,
/// and one beyond ±16, or not finite, makes the value NaN.
class ExactSum {
 public:
  static constexpr int word_count = 5;

  void add(double term);
  void add(std::span<const double> terms);
  ExactSum& operator+=(const ExactSum& other);
  double value() const;

  /// Adding these word by word, over up to 2^22 sums, adds the sums.
  std::span<std::int64_t, word_count> words() { return words_; }

 private:
  void carry();

  // Three 40-bit digits, least significant first; what they carry over; the count of terms out of range.
  std::array<std::int64_t, word_count> words_{};
};

}  // namespace tacit
