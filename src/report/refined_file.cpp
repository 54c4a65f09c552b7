#include "report/refined_file.hpp"

#include <fmt/core.h>

#include <array>

namespace tacit::report {
namespace {

constexpr int most_levels = 24;

std::string in_level(Index level, const std::string& array) { return fmt::format("level{}/{}", level, array); }

std::vector<Box> read_boxes(hid_t file, int level) {
  constexpr hsize_t most_boxes = 1 << 24;
  const Handle array = open_array(file, in_level(level, "boxes"));
  const Extent extent = extent_of(*array);
  require(extent.size() == 2 && extent[0] <= most_boxes && extent[1] == 6);
  std::vector<std::array<int, 6>> rows(extent[0]);
  require(rows.empty() || H5Dread(*array, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, H5P_DEFAULT, rows.data()) >= 0);
  std::vector<Box> boxes;
  for (const std::array<int, 6>& row : rows) {
    const Box& box =
        boxes.emplace_back(Box{{row[0], row[2], row[4]}, Index3{row[1], row[3], row[5]} + Index3{1, 1, 1}});
    const Point size = to_point(box.size());
    require(!box.empty() && size.x * size.y * size.z < 1e11);
  }
  return boxes;
}

/// The cells of a plane through a box, among those of a level that start with `first_cell`.
Hyperslab plane_of_box(const Box& box, Index first_cell, int normal, Index position) {
  const Index3 size = box.size();
  const Index step = Index3{1, size.x, size.x * size.y}[normal];
  Hyperslab cells;
  cells.add_axis(first_cell + (position - box.lo[normal]) * step, step * size[normal],
                 box.volume() / (step * size[normal]), step);
  return cells;
}

}  // namespace

RefinedFile::RefinedFile(Handle file) : file_(std::move(file)) {
  const double count = read_attribute(*file_, "levels").at(0);
  require(count >= 1 && count <= most_levels);
  for (int level = 0; level < count; ++level) levels_.push_back(read_boxes(*file_, level));
  while (!levels_.empty() && levels_.back().empty()) levels_.pop_back();
  require(!levels_.empty());
  read_grid();
}

void RefinedFile::read_grid() {
  const std::vector<double> corner = read_attribute(*file_, "domain_min");
  const std::vector<double> cells = read_attribute(*file_, "domain_cells");
  const std::vector<double> cell_size = read_attribute(*file_, "cell_size");
  require(corner.size() >= 2 && cells.size() == corner.size() && cell_size.size() == 1);
  grid_.dimensions = static_cast<int>(corner.size());
  grid_.levels = static_cast<int>(levels_.size());
  const double spacing = std::ldexp(cell_size[0], 1 - grid_.levels);
  require(std::isnormal(spacing) && spacing > 0);
  grid_.spacing = {spacing, spacing, spacing};
  for (int axis = 0; axis < grid_.dimensions; ++axis) {
    const double finest_cells = std::ldexp(cells[axis], grid_.levels - 1);
    require(finest_cells >= 1 && finest_cells < 0x1p31 && std::isfinite(corner[axis]));
    grid_.cells[axis] = static_cast<Index>(finest_cells);
    grid_.first_centre[axis] = corner[axis] + spacing / 2;
    grid_.names.emplace_back(1, "xyz"[axis]);
  }
}

bool RefinedFile::has(const std::string& array) const {
  return !array.empty() && H5Lexists(*file_, in_level(grid_.levels - 1, array).c_str(), H5P_DEFAULT) > 0;
}

SliceValues RefinedFile::read(const std::string& array, const Slice& slice) const {
  SliceValues image;
  for (int level = 0; level < grid_.levels; ++level) {
    if (levels_[level].empty()) continue;
    const Handle dataset = open_array(*file_, in_level(level, array));
    const Extent extent = extent_of(*dataset);
    if (image.values.empty()) {
      image.components = extent.size() > 1 ? static_cast<Index>(std::min<hsize_t>(extent[1], 3)) : 1;
      image.values.assign(slice.width() * slice.height() * image.components, std::nanf(""));
    }
    Index first_cell = 0;
    for (const Box& box : levels_[level]) {
      require(static_cast<hsize_t>(first_cell + box.volume()) <= extent[0]);
      paint(*dataset, box, first_cell, Index{1} << (grid_.levels - 1 - level), slice, image);
      first_cell += box.volume();
    }
  }
  return image;
}

/// The box's cells are `ratio` times as wide as the finest.
void RefinedFile::paint(hid_t array, const Box& box, Index first_cell, Index ratio, const Slice& slice,
                        SliceValues& image) const {
  Box samples{{}, slice.count};
  for (int axis = 0; axis < grid_.dimensions; ++axis) {
    const auto sample_from = [&](Index cell) { return ceil_div(ratio * cell - slice.first[axis], slice.stride[axis]); };
    samples = intersection(samples, samples.with(axis, sample_from(box.lo[axis]), sample_from(box.hi[axis])));
  }
  if (samples.empty()) return;

  const int normal = slice.normal();
  const Index position = slice.first[normal] / ratio;
  const Box plane = box.with(normal, position, position + 1);
  require(box.contains(plane.lo) && (grid_.dimensions == 3 || box.size().z == 1));
  Hyperslab cells = plane_of_box(box, first_cell, normal, position);
  require(static_cast<Index>(cells.add_components(extent_of(array))) == image.components);
  std::vector<float> values(plane.volume() * image.components);
  cells.read(array, H5T_NATIVE_FLOAT, values.data());
  for_each_cell(samples, [&](Index3 sample) {
    Index3 cell;
    for (int axis = 0; axis < 3; ++axis) cell[axis] = (slice.first[axis] + sample[axis] * slice.stride[axis]) / ratio;
    std::copy_n(&values[plane.offset_of(cell) * image.components], image.components,
                &image.values[Box{{}, slice.count}.offset_of(sample) * image.components]);
  });
}

}  // namespace tacit::report
