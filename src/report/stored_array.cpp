#include "report/stored_array.hpp"

#include <functional>
#include <numeric>

namespace tacit::report {

hdf5::Object open_stored(const std::filesystem::path& path) {
  if (!std::filesystem::is_regular_file(path)) throw Unreadable("is missing");
  hdf5::Object file = hdf5::Object::open_file(path);
  const std::vector<double> version = file.numbers("format_version");
  if (!version.empty() && version[0] > 1) throw Unreadable("has a format that needs a newer Tacit");
  return file;
}

StoredArray::StoredArray(const hdf5::Object& file, const std::string& name, std::size_t axes)
    : dataset_(file.has(name) ? file.open(name) : throw Unreadable("has no array " + name)),
      shape_(dataset_.shape()),
      axes_(axes) {
  require(shape_.size() == axes || (shape_.size() == axes + 1 && shape_.back() >= 1 && shape_.back() <= 3));
}

std::vector<double> StoredArray::read(hdf5::Shape start, hdf5::Shape stride, hdf5::Shape count) const {
  std::vector<double> values(
      std::accumulate(count.begin(), count.end(), static_cast<hsize_t>(components()), std::multiplies()));
  hdf5::Selection cells{std::move(start), hdf5::Shape(axes_, 1), std::move(stride), std::move(count)};
  if (shape_.size() > axes_) {
    cells.start.push_back(0);
    cells.length.push_back(shape_.back());
    cells.stride.push_back(shape_.back());
    cells.count.push_back(1);
  }
  dataset_.read(cells, values);
  return values;
}

}  // namespace tacit::report
