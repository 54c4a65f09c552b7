#include "core/box_tree.hpp"

#include <numeric>
#include <tuple>
#include <utility>

namespace tacit {

BoxTree::BoxTree(std::vector<Box> boxes) : boxes_(std::move(boxes)) {
  std::vector<int> numbers(boxes_.size());
  std::iota(numbers.begin(), numbers.end(), 0);
  if (!numbers.empty()) grow(numbers.begin(), numbers.end());
}

void BoxTree::grow(std::vector<int>::iterator first, std::vector<int>::iterator last) {
  Box all;
  Box corners;
  for (auto box = first; box != last; ++box) {
    all = hull(all, boxes_[*box]);
    corners = hull(corners, single_cell(boxes_[*box].lo));
  }
  const std::size_t node = nodes_.size();
  nodes_.push_back({all, 0, last - first == 1 ? *first : -1});
  if (last - first > 1) {
    const int axis = longest_axis(corners);
    const auto middle = first + (last - first) / 2;
    std::nth_element(first, middle, last, [&](int a, int b) { return boxes_[a].lo[axis] < boxes_[b].lo[axis]; });
    grow(first, middle);
    grow(middle, last);
  }
  nodes_[node].next = static_cast<int>(nodes_.size());
}

std::optional<int> BoxTree::holding(Index3 cell) const {
  for (int n = 0; n < std::ssize(nodes_);) {
    const bool inside = nodes_[n].hull.contains(cell);
    if (inside && nodes_[n].box >= 0) return nodes_[n].box;
    n = inside ? n + 1 : nodes_[n].next;
  }
  return std::nullopt;
}

std::vector<int> BoxTree::overlapping(const Box& cells) const {
  std::vector<int> found;
  for (int n = 0; n < std::ssize(nodes_);) {
    const bool meets = overlap(nodes_[n].hull, cells);
    if (meets && nodes_[n].box >= 0) found.push_back(nodes_[n].box);
    n = meets ? n + 1 : nodes_[n].next;
  }
  std::sort(found.begin(), found.end());
  return found;
}

std::vector<Box> joined(std::vector<Box> boxes) {
  for (int axis = 0; axis < 3; ++axis) {
    const int a = (axis + 1) % 3;
    const int b = (axis + 2) % 3;
    const auto section = [&](const Box& box) { return std::tuple(box.lo[b], box.lo[a], box.hi[b], box.hi[a]); };
    std::sort(boxes.begin(), boxes.end(), [&](const Box& one, const Box& other) {
      return std::pair(section(one), one.lo[axis]) < std::pair(section(other), other.lo[axis]);
    });
    std::vector<Box> longer;
    for (const Box& box : boxes) {
      if (longer.empty() || section(longer.back()) != section(box) || longer.back().hi[axis] != box.lo[axis])
        longer.push_back(box);
      longer.back().hi[axis] = box.hi[axis];
    }
    boxes = std::move(longer);
  }
  return boxes;
}

int longest_axis(const Box& box) {
  const Index3 size = box.size();
  return size.z >= std::max(size.x, size.y) ? 2 : size.y >= size.x ? 1 : 0;
}

}  // namespace tacit
