// The part of HDF5 that our files need. All ranks make every call that writes together, with equal
// arguments apart from their data. A failure is a std::runtime_error, and a std::system_error if HDF5 tells of a failed
// call to the system.
#pragma once

#include <hdf5.h>
#include <mpi.h>

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/global_array.hpp"
#include "core/range.hpp"

namespace tacit::hdf5 {

using Shape = std::vector<hsize_t>;

/// `count` stretches of `length` elements along each axis, `stride` apart. Empty vectors select nothing.
struct Selection {
  Shape start;
  Shape length;
  Shape stride;  ///< May be left out, with `count`, for one stretch.
  Shape count;
};

/// A file, a group or a dataset. Copies refer to the same object, which is closed with the last of them.
class Object {
 public:
  /// A file that netCDF-4 can open and append to.
  static Object create_file(const std::filesystem::path& path, MPI_Comm ranks);

  /// For reading, by this rank alone.
  static Object open_file(const std::filesystem::path& path);

  bool has(const std::string& name) const;
  Object open(const std::string& name) const;
  Shape shape() const;
  /// The first value of an attribute.
  Index integer(const std::string& attribute) const;
  /// All its values; none if there is no such attribute.
  std::vector<double> numbers(const std::string& attribute) const;
  void read(const Selection& selection, std::span<double> values) const;

  Object create_group(const std::string& name) const;
  Object create_dataset(const std::string& name, hid_t type, const Shape& shape) const;
  /// Gives `target` a second name, in this group.
  void link(const std::string& name, const Object& target) const;

  void set(const std::string& attribute, const std::string& text, H5T_cset_t encoding = H5T_CSET_UTF8) const;
  void set(const std::string& attribute, double value) const;
  void set(const std::string& attribute, Index value) const;
  void set(const std::string& attribute, const std::vector<double>& values) const;
  void set(const std::string& attribute, const std::vector<int>& values) const;

  /// Makes a one-dimensional dataset the coordinate of the axes that it is then attached to.
  void make_scale(const std::string& name) const;
  void attach_scale(unsigned axis, const Object& scale) const;

  void write(const Selection& selection, std::span<const double> values) const;
  /// Of a file whose groups and datasets are closed. Unlike the destructor, this reports a failure.
  void close();

 private:
  Object(hid_t id, bool parallel);

  template <class T>
  std::vector<T> values_of(const std::string& attribute, hid_t type) const;
  void set(const std::string& attribute, hid_t type, const Shape& shape, const void* data) const;

  std::shared_ptr<hid_t> id_;
  bool parallel_;
};

hid_t stored_type(NumberType type);

/// A row for each box: its first and last cell along x, y and z. One rank is the writer.
Object write_boxes(const Object& group, const std::string& name, const std::vector<Box>& boxes, bool is_writer);

/// Of an array that is stored as a list of cells, with a second axis if it has several components.
Shape listed_shape(const GlobalArray& array);
/// A stretch of such a list.
Selection listed_cells(Range cells, const GlobalArray& array);

}  // namespace tacit::hdf5
