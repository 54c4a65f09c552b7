#include "report/mask.hpp"

namespace tacit::report {

Mask::Mask(const SliceReader& file, const std::string& array, const Box& cells, Index max_samples)
    : samples_(every_few(cells, 1)) {
  for (Index stride = 2; box().volume() > max_samples; ++stride) samples_ = every_few(cells, stride);
  for (const Box& slab : slabs(box(), 1 << 18)) {
    const SliceValues mask = file.read(array, samples_.part(slab));
    for (std::size_t n = 0; n < mask.values.size(); n += mask.components) solid_.push_back(mask.values[n] != 0);
  }
}

}  // namespace tacit::report
