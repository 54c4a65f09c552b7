#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "core/portable.hpp"

namespace tacit {

/// A sum whose bits do not depend on the order of its terms, and so not on threads, blocks or ranks.
/// It is a fixed-point number for terms of order 1, such as lattice quantities: they are rounded to 2^-116,
/// and one beyond ±16, or not finite, makes the value NaN.
class ExactSum {
 public:
  static constexpr int word_count = 5;

  TACIT_HD void add(double term) {
    if (!(term <= largest_term && term >= -largest_term)) {
      ++words_[overflow_word];
      return;
    }
    for (int d = digit_count - 1; d >= 0; --d)
      words_[d] += static_cast<std::int64_t>(take_digit(term, d) * (1 / unit(d)));
    carry();
  }

  TACIT_HD ExactSum& operator+=(const ExactSum& other) {
    for (int w = 0; w < word_count; ++w) words_[w] += other.words_[w];
    carry();
    return *this;
  }

  void add(std::span<const double> terms);
  double value() const;

  /// Adding these word by word, over up to 2^22 sums, adds the sums.
  TACIT_HD std::int64_t* words() { return words_.data(); }

 private:
  static constexpr int digit_count = 3;
  static constexpr int digit_bits = 40;
  static constexpr int overflow_word = 4;
  static constexpr double largest_term = 16;

  TACIT_HD static constexpr double unit(int digit) {
    return digit == 0 ? 0x1p-116 : digit == 1 ? 0x1p-76 : digit == 2 ? 0x1p-36 : 0x1p4;
  }

  /// Takes the nearest multiple of the digit's unit out of `rest`. Both parts are exact.
  template <class V>
  TACIT_INLINE static V take_digit(V& rest, int digit) {
    const V shift(0x1.8p52 * unit(digit));
    const V taken = (rest + shift) - shift;
    rest -= taken;
    return taken;
  }

  // Digits are centred on zero, so that a small negative sum is not the difference of two large numbers.
  TACIT_HD void carry() {
    constexpr std::int64_t base = std::int64_t{1} << digit_bits;
    for (int d = 0; d < digit_count; ++d) {
      const std::int64_t excess = (words_[d] + base / 2) >> digit_bits;
      words_[d] -= excess * base;
      words_[d + 1] += excess;
    }
  }

  // The digits, least significant first; what they carry over; the count of terms out of range.
  std::array<std::int64_t, word_count> words_{};
};

}  // namespace tacit
