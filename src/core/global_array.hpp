#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "core/box.hpp"

namespace tacit {

enum class NumberType { f64, f32, u8 };

/// An array that is spread over the ranks, seen by global index: how a solver hands out its state and its fields
/// without showing its layout. Readers ask for one slab at a time, so no copy of the whole is ever made.
struct GlobalArray {
  std::string name;
  std::string long_name;
  std::string units;
  NumberType type = NumberType::f64;  ///< What holds the values without loss.
  Index3 size;
  int components = 1;
  std::vector<Box> owned;  ///< This rank's cells. Every cell has one owner.
  /// Fills `values`, components last, for a box that lies within one of `owned`.
  std::function<void(const Box& cells, std::span<double> values)> read;

  /// This rank's cells, in boxes whose values take a megabyte at most.
  std::vector<Box> owned_slabs() const {
    constexpr Index values_per_slab = 1 << 17;
    std::vector<Box> all;
    for (const Box& box : owned) {
      for (const Box& slab : slabs(box, values_per_slab / components)) all.push_back(slab);
    }
    return all;
  }
};

}  // namespace tacit
