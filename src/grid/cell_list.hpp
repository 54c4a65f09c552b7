#pragma once

#include <vector>

#include "core/box.hpp"
#include "gpu/device.hpp"

namespace tacit::grid {

/// The cells of some boxes, one box after the other and x fastest: how a launch deals them to its threads.
struct CellList {
  struct Entry {
    Box box;
    Index first;
  };

  const Entry* entries;
  Index entry_count;
  Index size;

  TACIT_HD Index3 operator[](Index number) const {
    const Entry* entry = entries + entry_count - 1;
    while (entry->first > number) --entry;
    const Index3 extent = entry->box.size();
    const Index row = (number - entry->first) / extent.x;
    return entry->box.lo + Index3{(number - entry->first) % extent.x, row % extent.y, row / extent.y};
  }
};

/// A list in a GPU's memory, which lasts as long as any copy of this.
class DeviceCells {
 public:
  DeviceCells(const std::vector<Box>& boxes, gpu::Device& device) {
    std::vector<CellList::Entry> entries;
    for (const Box& box : boxes) {
      entries.push_back({box, size_});
      size_ += box.volume();
    }
    entries_ = device.upload(entries);
  }

  CellList list() const { return {entries_.data(), entries_.size, size_}; }

 private:
  gpu::Array<CellList::Entry> entries_;
  Index size_ = 0;
};

}  // namespace tacit::grid
