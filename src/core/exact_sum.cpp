#include "core/exact_sum.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/simd.hpp"

namespace tacit {
namespace {

constexpr int digit_count = 3;
constexpr int digit_bits = 40;
constexpr int overflow_word = 4;
constexpr double largest_term = 16;
constexpr std::array<double, digit_count + 1> unit{0x1p-116, 0x1p-76, 0x1p-36, 0x1p4};

// So many digits add up in a double without rounding.
constexpr std::size_t terms_per_pass = 4096;

/// Takes the multiple of `step` that is nearest to `rest` out of it. Both parts are exact.
template <class V>
V take_digit(V& rest, double step) {
  const V shift(0x1.8p52 * step);
  const V digit = (rest + shift) - shift;
  rest -= digit;
  return digit;
}

}  // namespace

void ExactSum::add(double term) {
  if (!(std::abs(term) <= largest_term)) {
    ++words_[overflow_word];
    return;
  }
  for (int d = digit_count - 1; d >= 0; --d)
    words_[d] += static_cast<std::int64_t>(take_digit(term, unit[d]) / unit[d]);
  carry();
}

void ExactSum::add(std::span<const double> terms) {
  using V = Batch<double>;
  while (terms.size() >= V::size) {
    const std::size_t count = std::min(terms.size() / V::size * V::size, terms_per_pass);
    std::array<V, digit_count> digits{V(0.0), V(0.0), V(0.0)};
    V::batch_bool_type in_range(true);
    for (std::size_t i = 0; i < count; i += V::size) {
      V rest = V::load_unaligned(&terms[i]);
      in_range = in_range & (xsimd::abs(rest) <= V(largest_term));
      unroll<digit_count>([&](auto n) {
        constexpr int d = digit_count - 1 - n;
        digits[d] += take_digit(rest, unit[d]);
      });
    }
    if (!xsimd::all(in_range)) return add(std::numeric_limits<double>::quiet_NaN());
    for (int d = 0; d < digit_count; ++d) {
      std::array<double, V::size> lanes{};
      digits[d].store_unaligned(lanes.data());
      for (const double lane : lanes) words_[d] += static_cast<std::int64_t>(lane / unit[d]);
    }
    carry();
    terms = terms.subspan(count);
  }
  for (const double term : terms) add(term);
}

ExactSum& ExactSum::operator+=(const ExactSum& other) {
  for (int w = 0; w < word_count; ++w) words_[w] += other.words_[w];
  carry();
  return *this;
}

double ExactSum::value() const {
  if (words_[overflow_word] != 0) return std::numeric_limits<double>::quiet_NaN();
  ExactSum canonical = *this;
  canonical.carry();
  double sum = 0;
  for (int d = 0; d <= digit_count; ++d) sum += static_cast<double>(canonical.words_[d]) * unit[d];
  return sum;
}

// Digits are centred on zero, so that a small negative sum is not the difference of two large numbers.
void ExactSum::carry() {
  constexpr std::int64_t base = std::int64_t{1} << digit_bits;
  for (int d = 0; d < digit_count; ++d) {
    const std::int64_t excess = (words_[d] + base / 2) >> digit_bits;
    words_[d] -= excess * base;
    words_[d + 1] += excess;
  }
}

}  // namespace tacit
