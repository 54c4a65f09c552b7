#include "report/slice_reader.hpp"

#include "report/refined_file.hpp"

namespace tacit::report {

SliceReader::SliceReader(const std::filesystem::path& path, const std::vector<std::string>& axes)
    : file_(std::filesystem::is_regular_file(path) ? hdf5::Object::open_file(path) : throw Unreadable("is missing")) {
  const std::vector<double> version = file_.numbers("format_version");
  if (!version.empty() && version[0] > 1) throw Unreadable("has a format that needs a newer Tacit");
  if (!file_.numbers("levels").empty()) {
    refined_ = std::make_shared<RefinedFile>(file_);
    grid_ = refined_->grid();
    return;
  }
  grid_.names = axes;
  if (axes.size() != 2 && axes.size() != 3) {
    grid_.names = {"x", "y"};
    if (has("z")) grid_.names.emplace_back("z");
  }
  grid_.dimensions = static_cast<int>(grid_.names.size());
  for (int axis = 0; axis < grid_.dimensions; ++axis) read_scale(axis);
  // One centre says nothing of a cell's size, so it is taken for a cube.
  const double size = std::fmax(grid_.spacing.x, std::fmax(grid_.spacing.y, grid_.spacing.z));
  for (int axis = 0; axis < 3; ++axis) {
    if (grid_.cells[axis] == 1) grid_.spacing[axis] = size > 0 ? size : 1;
  }
}

void SliceReader::read_scale(int axis) {
  const StoredArray scale(file_, grid_.names[axis], 1);
  require(scale.components() == 1 && scale.length(0) > 0 && scale.length(0) < Index{1} << 31);
  const hsize_t gaps = scale.length(0) - 1;
  const std::vector<double> centres = scale.read({0}, {std::max<hsize_t>(gaps, 1)}, {gaps > 0 ? 2U : 1U});
  grid_.cells[axis] = scale.length(0);
  grid_.first_centre[axis] = centres[0];
  require(std::isfinite(centres[0]));
  if (gaps == 0) return;
  grid_.spacing[axis] = (centres[1] - centres[0]) / static_cast<double>(gaps);
  require(std::isnormal(grid_.spacing[axis]) && grid_.spacing[axis] > 0);
}

bool SliceReader::has(const std::string& array) const {
  return refined_ ? refined_->has(array) : !array.empty() && file_.has(array);
}

SliceValues SliceReader::read(const std::string& array, const Slice& slice) const {
  if (refined_) return refined_->read(array, slice);
  const StoredArray dataset(file_, array, grid_.dimensions);
  const auto in_file_order = [&](Index3 index) {
    hdf5::Shape shape;
    for (int axis = grid_.dimensions - 1; axis >= 0; --axis) shape.push_back(index[axis]);
    return shape;
  };
  for (int axis = 0; axis < grid_.dimensions; ++axis)
    require(dataset.length(grid_.dimensions - 1 - axis) == grid_.cells[axis]);
  const std::vector<double> values =
      dataset.read(in_file_order(slice.first), in_file_order(slice.stride), in_file_order(slice.count));
  return {dataset.components(), {values.begin(), values.end()}};
}

}  // namespace tacit::report
