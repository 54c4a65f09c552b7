// What the report needs of HDF5, without MPI. A failure is a std::runtime_error whose text follows the file's name.
#pragma once

#include <hdf5.h>

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

namespace tacit::report {

using Handle = std::shared_ptr<hid_t>;
using Extent = std::vector<hsize_t>;

/// Otherwise the file is damaged.
void require(bool holds);

Handle open_file(const std::filesystem::path& path);
Handle open_array(hid_t file, const std::string& name);
Extent extent_of(hid_t array);
/// Of the root; empty if there is none.
std::vector<double> read_attribute(hid_t file, const char* name);

struct Hyperslab {
  Extent start;
  Extent stride;
  Extent count;
  Extent block;

  void add_axis(hsize_t first, hsize_t step, hsize_t blocks, hsize_t block_length = 1);
  /// Adds the array's last axis, whole, if it has one more than those so far. Returns how many components there are.
  hsize_t add_components(const Extent& extent);
  void read(hid_t array, hid_t type, void* values) const;
};

}  // namespace tacit::report
