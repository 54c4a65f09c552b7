#pragma once

#include <optional>
#include <vector>

#include "core/box.hpp"

namespace tacit {

/// Boxes that do not overlap, to be searched by place. They keep their numbers.
class BoxTree {
 public:
  explicit BoxTree(std::vector<Box> boxes = {});

  const std::vector<Box>& boxes() const { return boxes_; }
  std::optional<int> holding(Index3 cell) const;
  /// In ascending order.
  std::vector<int> overlapping(const Box& cells) const;

 private:
  /// The nodes below it follow it, up to number `next`.
  struct Node {
    Box hull;
    int next;
    int box;  ///< Of a leaf; otherwise negative.
  };

  void grow(std::vector<int>::iterator first, std::vector<int>::iterator last);

  std::vector<Box> boxes_;
  std::vector<Node> nodes_;
};

/// The same cells in fewer boxes: those that share a whole face are joined, along x first.
std::vector<Box> joined(std::vector<Box> boxes);

int longest_axis(const Box& box);

}  // namespace tacit
