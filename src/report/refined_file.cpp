#include "report/refined_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace tacit::report {
namespace {

constexpr int most_levels = 24;

std::string in_level(Index level, const std::string& array) { return fmt::format("level{}/{}", level, array); }

std::vector<Box> read_boxes(const hdf5::Object& file, int level) {
  constexpr Index most_boxes = 1 << 24;
  const StoredArray list(file, in_level(level, "boxes"), 2);
  require(list.length(0) <= most_boxes && list.length(1) == 6 && list.components() == 1);
  if (list.length(0) == 0) return {};
  const std::vector<double> bounds = list.read({0, 0}, {1, 1}, {static_cast<hsize_t>(list.length(0)), 6});
  require(std::all_of(bounds.begin(), bounds.end(), [](double bound) { return bound >= 0 && bound < 0x1p31; }));
  std::vector<Box> boxes(list.length(0));
  for (auto next = bounds.begin(); Box & box : boxes) {
    for (int axis = 0; axis < 3; ++axis, next += 2)
      box = box.with(axis, std::llround(next[0]), std::llround(next[1]) + 1);
    const Point size = to_point(box.size());
    require(!box.empty() && size.x * size.y * size.z < 1e11);
  }
  return boxes;
}

}  // namespace

RefinedFile::RefinedFile(hdf5::Object file) : file_(std::move(file)) {
  const double count = file_.numbers("levels").at(0);
  require(count >= 1 && count <= most_levels);
  for (int level = 0; level < count; ++level) levels_.push_back(read_boxes(file_, level));
  while (!levels_.empty() && levels_.back().empty()) levels_.pop_back();
  require(!levels_.empty());
  read_grid();
}

void RefinedFile::read_grid() {
  const std::vector<double> corner = file_.numbers("domain_min");
  const std::vector<double> cells = file_.numbers("domain_cells");
  const std::vector<double> cell_size = file_.numbers("cell_size");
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
  return !array.empty() && file_.has(in_level(grid_.levels - 1, array));
}

SliceValues RefinedFile::read(const std::string& array, const Samples& wanted) const {
  SliceValues image;
  for (int level = 0; level < grid_.levels; ++level) {
    if (levels_[level].empty()) continue;
    const StoredArray dataset(file_, in_level(level, array), 1);
    if (image.values.empty()) {
      image.components = dataset.components();
      image.values.assign(wanted.box().volume() * image.components, std::nanf(""));
    }
    Index first_cell = 0;
    for (const Box& box : levels_[level]) {
      require(first_cell + box.volume() <= dataset.length(0) && dataset.components() == image.components);
      paint(dataset, box, first_cell, Index{1} << (grid_.levels - 1 - level), wanted, image);
      first_cell += box.volume();
    }
  }
  return image;
}

/// The box's cells are `ratio` times as wide as the finest.
void RefinedFile::paint(const StoredArray& array, const Box& box, Index first_cell, Index ratio, const Samples& wanted,
                        SliceValues& image) const {
  Box samples = wanted.box();
  for (int axis = 0; axis < grid_.dimensions; ++axis) {
    const auto sample_from = [&](Index cell) {
      return ceil_div(ratio * cell - wanted.first[axis], wanted.stride[axis]);
    };
    samples = intersection(samples, samples.with(axis, sample_from(box.lo[axis]), sample_from(box.hi[axis])));
  }
  if (samples.empty()) return;

  require(grid_.dimensions == 3 || box.size().z == 1);
  const auto cell_of = [&](Index3 sample) {
    for (int axis = 0; axis < 3; ++axis)
      sample[axis] = (wanted.first[axis] + sample[axis] * wanted.stride[axis]) / ratio;
    return sample;
  };
  // One line of the box for each line of samples, so that a large box costs no more than its picture.
  const int across = wanted.count.x > 1 ? 0 : 1;
  const Index step = Index3{1, box.size().x, box.size().x * box.size().y}[across];
  std::vector<double> line;
  Index line_start = -1;
  for_each_cell(samples.with(across, 0, 1), [&](Index3 sample) {
    Index3 first = cell_of(sample);
    first[across] = box.lo[across];
    require(box.contains(first));
    if (const Index start = first_cell + box.offset_of(first); std::exchange(line_start, start) != start)
      line = array.read({static_cast<hsize_t>(start)}, {static_cast<hsize_t>(step)},
                        {static_cast<hsize_t>(box.size()[across])});
    for (sample[across] = samples.lo[across]; sample[across] < samples.hi[across]; ++sample[across]) {
      std::copy_n(&line[(cell_of(sample)[across] - first[across]) * image.components], image.components,
                  &image.values[wanted.box().offset_of(sample) * image.components]);
    }
  });
}

}  // namespace tacit::report
