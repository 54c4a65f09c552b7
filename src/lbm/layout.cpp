#include "lbm/layout.hpp"

#include <utility>

namespace tacit::lbm {

Layout::Layout(std::vector<Box> blocks, int q, Index value_bytes) : blocks_(std::move(blocks)) {
  const Index line = 64 / value_bytes;
  for (const Box& box : blocks_) {
    const Index row_stride = round_up(box.size().x + 1, line / 2);
    const Index plane_stride = row_stride * (box.size().y + 1);
    corners_.push_back({direction_stride_, row_stride, plane_stride});
    direction_stride_ += plane_stride * (box.size().z + dimensions_of(q) - 2);
    first_rows_.push_back(first_rows_.back() + box.size().y * box.size().z);
  }
  // An odd number of cache lines beyond a multiple of the page size spreads a row's streams over the cache's sets.
  direction_stride_ = round_up(direction_stride_, 64 * line) + 3 * line;
  value_count_ = q * direction_stride_;
}

std::optional<int> Layout::block_holding(Index3 cell) const {
  // Readers go through the blocks in order, so the search starts where the last one ended.
  for (std::size_t tried = 0; tried < blocks_.size(); ++tried, last_found_ = (last_found_ + 1) % blocks_.size()) {
    if (blocks_[last_found_].contains(cell)) return static_cast<int>(last_found_);
  }
  return std::nullopt;
}

}  // namespace tacit::lbm
