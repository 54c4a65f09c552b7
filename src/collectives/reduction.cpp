#include "collectives/reduction.hpp"

#include <cmath>
#include <cstdint>
#include <cstring>
#include <functional>

namespace tacit::collectives {
namespace {

template <class T>
bool is_nan(T value) {
  if constexpr (std::is_floating_point_v<T>) return std::isnan(value);
  return false;
}

constexpr auto least = [](auto left, auto right) { return right < left || is_nan(right) ? right : left; };
constexpr auto greatest = [](auto left, auto right) { return left < right || is_nan(right) ? right : left; };
// The first factor keeps 16-bit numbers from being multiplied as ints, which could overflow.
constexpr auto product = [](auto left, auto right) { return 1U * left * right; };
constexpr auto both = [](auto left, auto right) { return (left != 0) & (right != 0); };
constexpr auto either = [](auto left, auto right) { return (left | right) != 0; };
constexpr auto just_one = [](auto left, auto right) { return (left != 0) != (right != 0); };

template <class T, class Function>
void combine(const std::byte* left, const std::byte* right, std::byte* result, std::size_t bytes) {
  for (std::size_t n = 0; n < bytes / sizeof(T); ++n) {
    T a;
    T b;
    std::memcpy(&a, left + n * sizeof(T), sizeof(T));
    std::memcpy(&b, right + n * sizeof(T), sizeof(T));
    const auto combined = static_cast<T>(Function{}(a, b));
    std::memcpy(result + n * sizeof(T), &combined, sizeof(T));
  }
}

template <class T, class Function>
Reduction elementwise(Function /*function*/) {
  return {combine<T, Function>, sizeof(T)};
}

template <class T>
Reduction arithmetic(Operator op) {
  switch (op) {
    case Operator::sum:
      return elementwise<T>(std::plus{});
    case Operator::product:
      return elementwise<T>(product);
    case Operator::min:
      return elementwise<T>(least);
    case Operator::max:
      return elementwise<T>(greatest);
    default:
      return {};
  }
}

/// In two's complement, only comparisons need to know of the sign.
template <class Unsigned>
Reduction integer(Operator op, Number number) {
  using Signed = std::make_signed_t<Unsigned>;
  if (number == Number::signed_integer && op == Operator::min) return elementwise<Signed>(least);
  if (number == Number::signed_integer && op == Operator::max) return elementwise<Signed>(greatest);
  switch (op) {
    case Operator::bit_and:
      return elementwise<Unsigned>(std::bit_and{});
    case Operator::bit_or:
      return elementwise<Unsigned>(std::bit_or{});
    case Operator::bit_xor:
      return elementwise<Unsigned>(std::bit_xor{});
    case Operator::logical_and:
      return elementwise<Unsigned>(both);
    case Operator::logical_or:
      return elementwise<Unsigned>(either);
    case Operator::logical_xor:
      return elementwise<Unsigned>(just_one);
    default:
      return arithmetic<Unsigned>(op);
  }
}

}  // namespace

Reduction find_reduction(Operator op, Number number, std::size_t element_bytes) {
  const bool real = number == Number::real;
  switch (element_bytes) {
    case 1:
      return real ? Reduction{} : integer<std::uint8_t>(op, number);
    case 2:
      return real ? Reduction{} : integer<std::uint16_t>(op, number);
    case 4:
      return real ? arithmetic<float>(op) : integer<std::uint32_t>(op, number);
    case 8:
      return real ? arithmetic<double>(op) : integer<std::uint64_t>(op, number);
    default:
      return {};
  }
}

}  // namespace tacit::collectives
