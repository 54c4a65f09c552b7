#include "report/hdf5_reading.hpp"

#include <array>
#include <stdexcept>

namespace tacit::report {
namespace {

Handle own(hid_t id) {
  require(id >= 0);
  return {new hid_t(id), [](const hid_t* owned) {
            H5Idec_ref(*owned);
            delete owned;
          }};
}

}  // namespace

void require(bool holds) {
  if (!holds) throw std::runtime_error("is damaged");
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

std::vector<double> read_attribute(hid_t file, const char* name) {
  if (H5Aexists(file, name) <= 0) return {};
  const Handle attribute = own(H5Aopen(file, name, H5P_DEFAULT));
  const hssize_t count = H5Sget_simple_extent_npoints(*own(H5Aget_space(*attribute)));
  require(count >= 1 && count <= 3);
  std::vector<double> values(count);
  require(H5Aread(*attribute, H5T_NATIVE_DOUBLE, values.data()) >= 0);
  return values;
}

void Hyperslab::add_axis(hsize_t first, hsize_t step, hsize_t blocks, hsize_t block_length) {
  start.push_back(first);
  stride.push_back(step);
  count.push_back(blocks);
  block.push_back(block_length);
}

hsize_t Hyperslab::add_components(const Extent& extent) {
  if (extent.size() == start.size()) return 1;
  require(extent.size() == start.size() + 1 && extent.back() >= 1 && extent.back() <= 3);
  add_axis(0, extent.back(), 1, extent.back());
  return extent.back();
}

void Hyperslab::read(hid_t array, hid_t type, void* values) const {
  const Handle in_file = own(H5Dget_space(array));
  require(H5Sselect_hyperslab(*in_file, H5S_SELECT_SET, start.data(), stride.data(), count.data(), block.data()) >= 0);
  const auto size = static_cast<hsize_t>(H5Sget_select_npoints(*in_file));
  require(H5Dread(array, type, *own(H5Screate_simple(1, &size, nullptr)), *in_file, H5P_DEFAULT, values) >= 0);
}

}  // namespace tacit::report
