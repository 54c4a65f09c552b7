#pragma once

#include <cstddef>
#include <type_traits>

namespace tacit::collectives {

/// Integers wrap round. The least or greatest of some numbers is NaN if any of them is.
enum class Operator { sum, product, min, max, bit_and, bit_or, bit_xor, logical_and, logical_or, logical_xor };

enum class Number { signed_integer, unsigned_integer, real };

struct Reduction {
  /// result = left ∘ right, by element. `result` may be either of the others, and none needs to be aligned.
  void (*combine)(const std::byte* left, const std::byte* right, std::byte* result, std::size_t bytes) = nullptr;
  std::size_t element_bytes = 0;

  explicit operator bool() const { return combine != nullptr; }
};

/// Empty if there is no such number, or the operator does not apply to it.
Reduction find_reduction(Operator op, Number number, std::size_t element_bytes);

template <class T>
Reduction reduction_of(Operator op) {
  constexpr Number integer = std::is_signed_v<T> ? Number::signed_integer : Number::unsigned_integer;
  return find_reduction(op, std::is_floating_point_v<T> ? Number::real : integer, sizeof(T));
}

}  // namespace tacit::collectives
