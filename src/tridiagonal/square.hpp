// Transposition in registers.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>

#include "tridiagonal/lanes.hpp"

namespace tacit::tridiagonal {

/// The elements in a register, and so the side of the squares that are transposed in registers.
template <class T>
constexpr int square_side = sizeof(BatchOf<T>) / sizeof(T);

/// Swaps the off-diagonal quarters of every square of side 2·Half, and goes on to smaller ones.
template <class T, int Half, class V, std::size_t Rows>
[[gnu::always_inline]] inline void swap_quarters(std::array<V, Rows>& rows) {
  if constexpr (Half > 0) {
    static constexpr int lanes = V::size;
    static constexpr int reach = is_complex<T> ? 2 * Half : Half;
    unroll<Rows / 2>([&](int pair) TACIT_INLINE_LAMBDA {
      const int top = pair / Half * 2 * Half + pair % Half;
      const V a = rows[top];
      const V b = rows[top + Half];
      rows[top] = shuffled(a, b, [](int i) { return (i & reach) != 0 ? lanes + i - reach : i; });
      rows[top + Half] = shuffled(a, b, [](int i) { return (i & reach) != 0 ? lanes + i : i + reach; });
    });
    swap_quarters<T, Half / 2>(rows);
  }
}

/// The elements in 16 bytes. Pieces of that size are put together as they are loaded, which costs no shuffle.
template <class T>
inline constexpr int piece_length = 16 / sizeof(T);

template <class Vector, int... Lane>
[[gnu::always_inline]] inline auto end_to_end(Vector a, Vector b, std::integer_sequence<int, Lane...> /*lanes*/) {
  return __builtin_shufflevector(a, b, Lane...);
}

template <int Pieces, class T>
[[gnu::always_inline]] inline auto load_pieces(const T* from, Index stride) {
  if constexpr (Pieces == 1) {
    using Piece [[gnu::vector_size(16)]] = RealOf<T>;
    Piece piece;
    std::memcpy(&piece, from, sizeof(piece));
    return piece;
  } else {
    return end_to_end(load_pieces<Pieces / 2>(from, stride),
                      load_pieces<Pieces / 2>(from + Pieces / 2 * stride, stride),
                      std::make_integer_sequence<int, Pieces * piece_length<RealOf<T>>>{});
  }
}

/// The first columns of a square.
template <class T>
[[gnu::always_inline]] inline auto load_columns(const T* from, Index stride) {
  constexpr int length = piece_length<T>;
  std::array<BatchOf<T>, length> columns;
  unroll<length>([&](int i) TACIT_INLINE_LAMBDA {
    columns[i] = BatchOf<T>(load_pieces<square_side<T> / length>(from + i * stride, length * stride));
  });
  swap_quarters<T, length / 2>(columns);
  return columns;
}

/// Each register holds elements as memory does, real and imaginary parts side by side. GCC keeps a square in
/// registers only if it is not const.
template <class T>
using Square = std::array<BatchOf<T>, square_side<T>>;

/// A register is then best loaded whole: systems that lie a multiple of 2 kB apart compete for the same sets of the
/// cache, and would lose a line between its pieces.
inline constexpr bool register_holds_line = sizeof(Batch<double>) == 64;

/// The rows to take singly so that the squares of these contiguous systems start on cache lines. None where the
/// systems would not all do so, or are too short for it to pay.
template <class T>
Index rows_before_lines(const T* row, Index system_stride, Index n) {
  constexpr Index line_rows = 64 / sizeof(T);
  if (!register_holds_line || system_stride % line_rows != 0 || n < 16 * line_rows) return 0;
  return static_cast<Index>(-reinterpret_cast<std::uintptr_t>(row) % 64 / sizeof(T));
}

template <class T>
[[gnu::always_inline]] inline Square<T> load_transposed(const T* from, Index stride) {
  constexpr int length = piece_length<T>;
  Square<T> square;
  if constexpr (register_holds_line) {
    unroll<square_side<T>>([&](int i) TACIT_INLINE_LAMBDA {
      square[i] = BatchOf<T>::load_unaligned(reinterpret_cast<const RealOf<T>*>(from + i * stride));
    });
    swap_quarters<T, square_side<T> / 2>(square);
    return square;
  }
  unroll<square_side<T> / length>([&](int piece) TACIT_INLINE_LAMBDA {
    auto columns = load_columns(from + piece * length, stride);
    unroll<length>([&](int i) TACIT_INLINE_LAMBDA { square[piece * length + i] = columns[i]; });
  });
  return square;
}

template <class T>
[[gnu::always_inline]] inline void store_square(T* to, Index stride, const Square<T>& square) {
  unroll<square_side<T>>(
      [&](int i) TACIT_INLINE_LAMBDA { square[i].store_unaligned(reinterpret_cast<RealOf<T>*>(to + i * stride)); });
}

template <class T>
[[gnu::always_inline]] inline void store_transposed(T* to, Index stride, Square<T>& square) {
  swap_quarters<T, square_side<T> / 2>(square);
  store_square(to, stride, square);
}

}  // namespace tacit::tridiagonal
