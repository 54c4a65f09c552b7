#include "report/slice_reader.hpp"

#include <hdf5.h>

#include <array>
#include <stdexcept>

namespace tacit::report {
namespace {

using Handle = std::shared_ptr<hid_t>;
using Extent = std::vector<hsize_t>;

void require(bool holds) {
  if (!holds) throw std::runtime_error("is damaged");
}

Handle own(hid_t id) {
  require(id >= 0);
  return {new hid_t(id), [](const hid_t* owned) {
            H5Idec_ref(*owned);
            delete owned;
          }};
}

Handle open_file(const std::filesystem::path& path) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) throw std::runtime_error("is missing");
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  const Handle access = own(H5Pcreate(H5P_FILE_ACCESS));
  // A plane across x takes one cell from each row. With its usual buffer, HDF5 would read the whole array for that.
  H5Pset_sieve_buf_size(*access, 2048);
  return own(H5Fopen(path.c_str(), H5F_ACC_RDONLY, *access));
}

Handle open_array(hid_t file, const std::string& name) {
  if (H5Lexists(file, name.c_str(), H5P_DEFAULT) == 0) throw std::runtime_error("has no array " + name);
  return own(H5Dopen2(file, name.c_str(), H5P_DEFAULT));
}

Extent extent_of(hid_t array) {
  const Handle space = own(H5Dget_space(array));
  std::array<hsize_t, H5S_MAX_RANK> sizes{};
  const int rank = H5Sget_simple_extent_dims(*space, sizes.data(), nullptr);
  require(rank > 0);
  return {sizes.begin(), sizes.begin() + rank};
}

struct Hyperslab {
  Extent start;
  Extent stride;
  Extent count;
  Extent block;

  void add_axis(hsize_t first, hsize_t step, hsize_t blocks, hsize_t block_length = 1) {
    start.push_back(first);
    stride.push_back(step);
    count.push_back(blocks);
    block.push_back(block_length);
  }

  void read(hid_t array, hid_t type, void* values) const {
    const Handle in_file = own(H5Dget_space(array));
    require(H5Sselect_hyperslab(*in_file, H5S_SELECT_SET, start.data(), stride.data(), count.data(), block.data()) >=
            0);
    const auto size = static_cast<hsize_t>(H5Sget_select_npoints(*in_file));
    require(H5Dread(array, type, *own(H5Screate_simple(1, &size, nullptr)), *in_file, H5P_DEFAULT, values) >= 0);
  }
};

void refuse_newer_snapshot(hid_t file) {
  if (H5Aexists(file, "format_version") <= 0) return;
  const Handle attribute = own(H5Aopen(file, "format_version", H5P_DEFAULT));
  std::array<int, 2> version{};
  require(H5Sget_simple_extent_npoints(*own(H5Aget_space(*attribute))) == std::ssize(version));
  require(H5Aread(*attribute, H5T_NATIVE_INT, version.data()) >= 0);
  if (version[0] > 1) throw std::runtime_error("has a format that needs a newer Tacit");
}

}  // namespace

SliceReader::SliceReader(const std::filesystem::path& path, const std::vector<std::string>& axes)
    : file_(open_file(path)) {
  refuse_newer_snapshot(*file_);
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

bool SliceReader::has(const std::string& array) const { return H5Lexists(*file_, array.c_str(), H5P_DEFAULT) > 0; }

SliceValues SliceReader::read(const std::string& array, const Slice& slice) const {
  constexpr hsize_t max_components = 3;
  const Handle dataset = open_array(*file_, array);
  const Extent extent = extent_of(*dataset);
  const auto dimensions = static_cast<std::size_t>(grid_.dimensions);
  require(extent.size() == dimensions || (extent.size() == dimensions + 1 && extent.back() - 1 < max_components));
  Hyperslab cells;
  for (int axis = grid_.dimensions - 1; axis >= 0; --axis) {
    require(static_cast<Index>(extent[cells.start.size()]) == grid_.cells[axis]);
    cells.add_axis(slice.first[axis], slice.stride[axis], slice.count[axis]);
  }
  SliceValues result;
  if (extent.size() > dimensions) {
    cells.add_axis(0, extent.back(), 1, extent.back());
    result.components = static_cast<Index>(extent.back());
  }
  result.values.resize(slice.width() * slice.height() * result.components);
  cells.read(*dataset, H5T_NATIVE_FLOAT, result.values.data());
  return result;
}

}  // namespace tacit::report
