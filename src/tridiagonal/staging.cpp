#include "tridiagonal/staging.hpp"

#include <array>

namespace tacit::tridiagonal {
namespace {

/// The elements in a register, and so the side of the squares that are transposed in registers.
template <class T>
constexpr int square_side = sizeof(BatchOf<T>) / sizeof(T);

/// Swaps the off-diagonal quarters of every square of side 2·Half, and goes on to smaller ones.
template <int Half, class V, std::size_t Side>
[[gnu::always_inline]] inline void swap_quarters(std::array<V, Side>& rows) {
  if constexpr (Half > 0) {
    static constexpr int lanes = V::size;
    static constexpr int reach = Half * lanes / Side;
    unroll<Side / 2>([&](int pair) TACIT_INLINE_LAMBDA {
      const int top = pair / Half * 2 * Half + pair % Half;
      const V a = rows[top];
      const V b = rows[top + Half];
      rows[top] = shuffled(a, b, [](int i) { return (i & reach) != 0 ? lanes + i - reach : i; });
      rows[top + Half] = shuffled(a, b, [](int i) { return (i & reach) != 0 ? lanes + i : i + reach; });
    });
    swap_quarters<Half / 2>(rows);
  }
}

template <class T>
[[gnu::always_inline]] inline void transpose_square(const T* from, Index from_stride, T* to, Index to_stride) {
  using Real = RealOf<T>;
  constexpr int side = square_side<T>;
  std::array<Batch<Real>, side> rows;
  unroll<side>([&](int i) TACIT_INLINE_LAMBDA {
    rows[i] = Batch<Real>::load_unaligned(reinterpret_cast<const Real*>(from + i * from_stride));
  });
  swap_quarters<side / 2>(rows);
  unroll<side>([&](int i)
                   TACIT_INLINE_LAMBDA { rows[i].store_unaligned(reinterpret_cast<Real*>(to + i * to_stride)); });
}

/// Calls square(row, system) for the corners of as many whole squares as there are in contiguous systems, and
/// single(row, system) for all other elements.
template <class T, class Square, class Single>
[[gnu::always_inline]] inline void cover(const Block block, Square square, Single single) {
  constexpr int side = square_side<T>;
  const Index rows = block.row_stride == 1 ? block.rows / side * side : 0;
  const Index systems = block.systems / side * side;
  for (Index system = 0; system < systems; system += side) {
    for (Index row = 0; row < rows; row += side) square(row, system);
  }
  for (Index row = systems == block.systems ? rows : 0; row < block.rows; ++row) {
    for (Index system = row < rows ? systems : 0; system < block.systems; ++system) single(row, system);
  }
}

}  // namespace

template <class T>
void stage(const T* from, const Block& block, T* panel) {
  constexpr Index width = strip_width<T>;
  const Index down = block.row_stride;
  const Index across = block.system_stride;
  cover<T>(
      block,
      [=](Index row, Index system) {
        transpose_square(from + system * across + row, across, panel + row * width + system, width);
      },
      [=](Index row, Index system) { panel[row * width + system] = from[system * across + row * down]; });
  if (block.systems == width) return;
  for (T* row = panel; row < panel + block.rows * width; row += width)
    std::fill(row + block.systems, row + width, row[block.systems - 1]);
}

template <class T>
void unstage(const T* panel, const Block& block, T* to) {
  constexpr Index width = strip_width<T>;
  const Index down = block.row_stride;
  const Index across = block.system_stride;
  cover<T>(
      block,
      [=](Index row, Index system) {
        transpose_square(panel + row * width + system, width, to + system * across + row, across);
      },
      [=](Index row, Index system) { to[system * across + row * down] = panel[row * width + system]; });
}

#define TACIT_INSTANTIATE_STAGING(T)                                     \
  template void stage<T>(const T*, const Block&, std::add_pointer_t<T>); \
  template void unstage<T>(const T*, const Block&, std::add_pointer_t<T>);
TACIT_FOR_EACH_ELEMENT(TACIT_INSTANTIATE_STAGING)

}  // namespace tacit::tridiagonal
