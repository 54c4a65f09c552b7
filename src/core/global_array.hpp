#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/box_tree.hpp"

namespace tacit {

enum class NumberType { f64, f32, u8 };

constexpr int bytes_of(NumberType type) { return type == NumberType::f64 ? 8 : type == NumberType::f32 ? 4 : 1; }

/// The cells of a grid that an array has values for. Files list them box after box, x fastest.
struct Patchwork {
  explicit Patchwork(std::vector<Box> parts);

  BoxTree boxes;
  std::vector<Index> starts{0};  ///< Of each box in that list, and its length.
};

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
  /// The reverse, for an array of the state.
  std::function<void(const Box& cells, std::span<const double> values)> write;
  /// Kept in checkpoints, but without a bearing on the steps: it is not hashed, and may be missing on a resume.
  bool auxiliary = false;
  /// If it covers only part of the grid. Each of `owned` then lies in one of these boxes.
  std::shared_ptr<const Patchwork> patchwork;

  Index cell_count() const { return patchwork ? patchwork->starts.back() : Box{{}, size}.volume(); }

  /// Summed modulo 2^64 over all slabs of all ranks, this is the same for any decomposition.
  std::uint64_t hash(const Box& slab, std::span<const double> values) const;

  /// This rank's cells, in boxes whose values take a megabyte at most.
  std::vector<Box> owned_slabs() const;
};

}  // namespace tacit
