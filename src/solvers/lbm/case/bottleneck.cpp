// A front spreads from the inlet, one neighbour at a time, and the cells that it gains in a step measure the section.
#include "solvers/lbm/case/bottleneck.hpp"

#include "geometry/bodies/images.hpp"

namespace tacit::lbm {
namespace {

/// The box in a few million cells.
class CoarseFluid {
 public:
  enum class Cell : std::uint8_t { closed, open, at_outlet };

  CoarseFluid(const Opening& inlet, const FlowCase& flow) : box_(flow.grid.box()), dimensions_(flow.dimensions()) {
    constexpr Index most_cells = 1 << 22;
    for (; box_.volume() > most_cells; --level_)
      box_.hi = {ceil_div(box_.hi.x, 2), ceil_div(box_.hi.y, 2), ceil_div(box_.hi.z, 2)};
    cells_.resize(box_.volume());
    const Geometry geometry = flow.geometry(level_);
    for_each_row(box_, [&](Index3 row) {
      for (const RowPart& part : geometry.scan_row(row, box_.hi.x)) {
        if (!part.body) std::fill_n(&at({part.begin, row.y, row.z}), part.end - part.begin, Cell::open);
      }
    });
    for (const Opening& other : flow.openings) {
      for (const Index3 cell : cells_at(other)) at(cell) = Cell::at_outlet;
    }
    for (const Index3 cell : start_ = cells_at(inlet)) at(cell) = Cell::closed;
  }

  /// `reach` is the largest squared distance of a neighbour.
  double fewest_gained(Index reach) && {
    double fewest = surface::infinity;
    for (std::vector<Index3> front = start_; !front.empty();) {
      bool has_arrived = false;
      for (const Index3 cell : std::exchange(front, {})) {
        for_each_cell(intersection(single_cell(cell).grown(1), box_), [&](Index3 next) {
          if (dot(next - cell, next - cell) > reach || at(next) == Cell::closed) return;
          has_arrived = has_arrived || at(next) == Cell::at_outlet;
          at(front.emplace_back(next)) = Cell::closed;
        });
      }
      if (has_arrived) return std::ldexp(fewest, -level_ * (dimensions_ - 1));
      fewest = std::min(fewest, static_cast<double>(front.size()));
    }
    return surface::infinity;
  }

 private:
  Cell& at(Index3 cell) { return cells_[box_.offset_of(cell)]; }

  std::vector<Index3> cells_at(const Opening& opening) {
    const surface::Aperture& aperture = opening.section->aperture();
    const double size = std::ldexp(1, -level_);
    const surface::Bounds around = opening.section->bounds().grown(2 * size);
    std::vector<Index3> found;
    for_each_cell(bodies::cells_around({(1 / size) * around.min, (1 / size) * around.max}, {box_.size()}),
                  [&](Index3 cell) {
                    Point centre = size * centre_of(cell);
                    if (dimensions_ == 2) centre.z = 0.5;
                    if (at(cell) != Cell::closed && aperture.touches(centre, 1.8 * size)) found.push_back(cell);
                  });
    return found;
  }

  Box box_;
  int dimensions_;
  int level_ = 0;
  std::vector<Cell> cells_;
  std::vector<Index3> start_;
};

}  // namespace

// In an oblique vessel a front that passes through faces alone gains too few, and one that passes corners too many.
double bottleneck_behind(const Opening& inlet, const FlowCase& flow) {
  const CoarseFluid fluid(inlet, flow);
  return std::sqrt(CoarseFluid(fluid).fewest_gained(1) * CoarseFluid(fluid).fewest_gained(3));
}

}  // namespace tacit::lbm
