// Reading from a file that may be damaged. A failure is a std::runtime_error.
#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include "io/hdf5.hpp"

namespace tacit::report {

/// Its text follows the file's name.
struct Unreadable : std::runtime_error {
  using std::runtime_error::runtime_error;
};

inline void require(bool holds) {
  if (!holds) throw Unreadable("is damaged");
}

/// What is wrong with a file, to follow its name.
inline const char* symptom(const std::runtime_error& error) {
  return dynamic_cast<const Unreadable*>(&error) != nullptr ? error.what() : "is damaged";
}

/// A snapshot or a surface file, in a format that this version knows.
hdf5::Object open_stored(const std::filesystem::path& path);

/// An array of a snapshot: some axes of cells, and perhaps one more for the components of a vector.
class StoredArray {
 public:
  StoredArray(const hdf5::Object& file, const std::string& name, std::size_t axes);

  Index length(std::size_t axis) const { return static_cast<Index>(shape_[axis]); }
  Index components() const { return shape_.size() > axes_ ? length(axes_) : 1; }
  /// All components of `count` cells along each axis, `stride` apart.
  std::vector<double> read(hdf5::Shape start, hdf5::Shape stride, hdf5::Shape count) const;

 private:
  hdf5::Object dataset_;
  hdf5::Shape shape_;
  std::size_t axes_;
};

}  // namespace tacit::report
