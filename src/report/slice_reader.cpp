#include "report/slice_reader.hpp"

#include <array>
#include <stdexcept>

#include "report/refined_file.hpp"

namespace tacit::report {

SliceReader::SliceReader(const std::filesystem::path& path, const std::vector<std::string>& axes)
    : file_(open_file(path)) {
  const std::vector<double> version = read_attribute(*file_, "format_version");
  if (!version.empty() && version[0] > 1) throw std::runtime_error("has a format that needs a newer Tacit");
  if (!read_attribute(*file_, "levels").empty()) {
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
  const Handle scale = open_array(*file_, grid_.names[axis]);
  const Extent extent = extent_of(*scale);
  require(extent.size() == 1 && extent[0] > 0 && extent[0] < hsize_t{1} << 31U);
  const hsize_t gaps = extent[0] - 1;
  Hyperslab ends;
  ends.add_axis(0, gaps > 0 ? gaps : 1, gaps > 0 ? 2 : 1);
  std::array<double, 2> centres{};
  ends.read(*scale, H5T_NATIVE_DOUBLE, centres.data());
  grid_.cells[axis] = static_cast<Index>(extent[0]);
  grid_.first_centre[axis] = centres[0];
  require(std::isfinite(centres[0]));
  if (gaps == 0) return;
  grid_.spacing[axis] = (centres[1] - centres[0]) / static_cast<double>(gaps);
  require(std::isnormal(grid_.spacing[axis]) && grid_.spacing[axis] > 0);
}

bool SliceReader::has(const std::string& array) const {
  return refined_ ? refined_->has(array) : H5Lexists(*file_, array.c_str(), H5P_DEFAULT) > 0;
}

SliceValues SliceReader::read(const std::string& array, const Slice& slice) const {
  if (refined_) return refined_->read(array, slice);
  const Handle dataset = open_array(*file_, array);
  const Extent extent = extent_of(*dataset);
  require(std::ssize(extent) >= grid_.dimensions);
  Hyperslab cells;
  for (int axis = grid_.dimensions - 1; axis >= 0; --axis) {
    require(static_cast<Index>(extent[cells.start.size()]) == grid_.cells[axis]);
    cells.add_axis(slice.first[axis], slice.stride[axis], slice.count[axis]);
  }
  SliceValues result{static_cast<Index>(cells.add_components(extent))};
  result.values.resize(slice.width() * slice.height() * result.components);
  cells.read(*dataset, H5T_NATIVE_FLOAT, result.values.data());
  return result;
}

}  // namespace tacit::report
