#include "core/global_array.hpp"

#include "core/hash.hpp"

namespace tacit {

Patchwork::Patchwork(std::vector<Box> parts) : boxes(std::move(parts)) {
  for (const Box& box : boxes.boxes()) starts.push_back(starts.back() + box.volume());
}

std::uint64_t GlobalArray::hash(const Box& slab, std::span<const double> values) const {
  std::uint64_t sum = 0;
  const double* value = values.data();
  for_each_row(slab, [&](Index3 row) {
    const Index first = Box{{}, size}.offset_of(row) * components;
    for (Index n = 0; n < slab.size().x * components; ++n) sum += hash_element(first + n, *value++);
  });
  return sum;
}

std::vector<Box> GlobalArray::owned_slabs() const {
  constexpr Index values_per_slab = 1 << 17;
  std::vector<Box> all;
  for (const Box& box : owned) {
    for (const Box& slab : slabs(box, values_per_slab / components)) all.push_back(slab);
  }
  return all;
}

}  // namespace tacit
