#include "tridiagonal/arguments.hpp"

#include <array>
#include <bit>
#include <numeric>

namespace tacit::tridiagonal {
namespace {

/// Beyond any memory, and small enough that no count of bytes derived from it overflows.
constexpr Index most_elements = Index{1} << 52;

Index bounded_product(Index a, Index b) {
  Index product = 0;
  require(!__builtin_mul_overflow(a, b, &product) && product <= most_elements, TACIT_GTSV_BAD_SIZE);
  return product;
}

/// The least steps along the two axes that lead to the same element are their strides, swapped and in lowest terms.
bool axes_collide(Axis a, Axis b) {
  const Index common = std::gcd(a.stride, b.stride);
  return b.stride / common < a.extent && a.stride / common < b.extent;
}

}  // namespace

bool check_array(Axis rows, Axis systems, Axis groups) {
  std::array<Axis, 3> axes{};
  int used = 0;
  Index elements = 1;
  for (const Axis& axis : {rows, systems, groups}) {
    require(axis.extent >= 0, TACIT_GTSV_BAD_SIZE);
    require(axis.stride >= 0, TACIT_GTSV_BAD_STRIDE);
    elements = bounded_product(elements, axis.extent);
    if (axis.extent < 2) continue;
    int place = used++;
    for (; place > 0 && axes[place - 1].stride > axis.stride; --place) axes[place] = axes[place - 1];
    axes[place] = axis;
  }
  if (elements == 0) return false;

  Index span = 0;
  bool nested = true;
  for (int k = 0; k < used; ++k) {
    nested = nested && axes[k].stride > span;
    span += bounded_product(axes[k].extent - 1, axes[k].stride);
  }
  require(nested || (used == 2 && axes[0].stride > 0 && !axes_collide(axes[0], axes[1])), TACIT_GTSV_OVERLAP);
  return true;
}

void check_pointers(std::initializer_list<const void*> pointers) {
  for (const void* pointer : pointers) require(pointer != nullptr, TACIT_GTSV_NULL_POINTER);
}

Options read_flags(unsigned flags, unsigned allowed) {
  const unsigned method = flags & method_flags;
  require((flags & ~allowed) == 0 && std::popcount(method) <= 1, TACIT_GTSV_BAD_FLAGS);
  return {(flags & TACIT_PERIODIC) != 0, method, std::max(1, static_cast<int>(flags / TACIT_GTSV_THREADS(1)))};
}

}  // namespace tacit::tridiagonal
