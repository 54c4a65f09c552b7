#include "tridiagonal/staging.hpp"

#include "tridiagonal/square.hpp"

namespace tacit::tridiagonal {
namespace {

/// Calls square(row, system) for the corners of as many whole squares as there are in contiguous systems, and
/// single(row, system) for all other elements.
template <class T, class Whole, class Single>
[[gnu::always_inline]] inline void cover(const Block block, Whole square, Single single) {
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
      [=](Index row, Index system) TACIT_INLINE_LAMBDA {
        store_square(panel + row * width + system, width, load_transposed(from + system * across + row, across));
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
      [=](Index row, Index system) TACIT_INLINE_LAMBDA {
        store_square(to + system * across + row, across, load_transposed(panel + row * width + system, width));
      },
      [=](Index row, Index system) { to[system * across + row * down] = panel[row * width + system]; });
}

#define TACIT_INSTANTIATE_STAGING(T)                                     \
  template void stage<T>(const T*, const Block&, std::add_pointer_t<T>); \
  template void unstage<T>(const T*, const Block&, std::add_pointer_t<T>);
TACIT_FOR_EACH_ELEMENT(TACIT_INSTANTIATE_STAGING)

}  // namespace tacit::tridiagonal
