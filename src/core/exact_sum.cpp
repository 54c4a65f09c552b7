#include "core/exact_sum.hpp"

#include <algorithm>
#include <limits>

#include "core/simd.hpp"

namespace tacit {

void ExactSum::add(std::span<const double> terms) {
  using V = Batch<double>;
  constexpr std::size_t terms_per_pass = 4096;  // so many digits add up in a double without rounding
  while (terms.size() >= V::size) {
    const std::size_t count = std::min(terms.size() / V::size * V::size, terms_per_pass);
    std::array<V, digit_count> digits{V(0.0), V(0.0), V(0.0)};
    V::batch_bool_type in_range(true);
    for (std::size_t i = 0; i < count; i += V::size) {
      V rest = V::load_unaligned(&terms[i]);
      in_range = in_range & (xsimd::abs(rest) <= V(largest_term));
      for (int d = digit_count - 1; d >= 0; --d) digits[d] += take_digit(rest, d);
    }
    if (!xsimd::all(in_range)) return add(std::numeric_limits<double>::quiet_NaN());
    for (int d = 0; d < digit_count; ++d) {
      std::array<double, V::size> lanes{};
      digits[d].store_unaligned(lanes.data());
      for (const double lane : lanes) words_[d] += static_cast<std::int64_t>(lane / unit(d));
    }
    carry();
    terms = terms.subspan(count);
  }
  for (const double term : terms) add(term);
}

double ExactSum::value() const {
  if (words_[overflow_word] != 0) return std::numeric_limits<double>::quiet_NaN();
  ExactSum canonical = *this;
  canonical.carry();
  double sum = 0;
  for (int d = 0; d <= digit_count; ++d) sum += static_cast<double>(canonical.words_[d]) * unit(d);
  return sum;
}

}  // namespace tacit
