#include "report/slice_reader.hpp"

#include <algorithm>
#include <map>

#include "report/refined_file.hpp"

namespace tacit::report {

Samples every_few(const Box& cells, Index stride) {
  Samples samples;
  for (int axis = 0; axis < 3; ++axis) {
    const Index length = cells.size()[axis];
    samples.stride[axis] = std::min(stride, length);
    samples.count[axis] = length / samples.stride[axis];
    samples.first[axis] = cells.lo[axis] + (length - 1 - (samples.count[axis] - 1) * samples.stride[axis]) / 2;
  }
  return samples;
}

std::vector<float> SliceValues::magnitudes() const {
  std::vector<float> result(values.size() / components);
  const float* component = values.data();
  for (float& value : result) {
    double square = 0;
    for (Index n = 0; n < components; ++n, ++component) square += static_cast<double>(*component) * *component;
    value = static_cast<float>(std::sqrt(square));
  }
  return result;
}

SliceReader::SliceReader(const std::filesystem::path& path, const std::vector<std::string>& axes)
    : file_(open_stored(path)) {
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

SliceValues SliceReader::read(const std::string& array, const Samples& samples) const {
  if (refined_) return refined_->read(array, samples);
  const StoredArray dataset(file_, array, grid_.dimensions);
  const auto in_file_order = [&](Index3 index) {
    hdf5::Shape shape;
    for (int axis = grid_.dimensions - 1; axis >= 0; --axis) shape.push_back(index[axis]);
    return shape;
  };
  for (int axis = 0; axis < grid_.dimensions; ++axis)
    require(dataset.length(grid_.dimensions - 1 - axis) == grid_.cells[axis]);
  const std::vector<double> values =
      dataset.read(in_file_order(samples.first), in_file_order(samples.stride), in_file_order(samples.count));
  return {dataset.components(), {values.begin(), values.end()}};
}

// A curved cut is read a layer of z at a time, each within the least box that holds its part of the cut.
SliceValues SliceReader::read_cut(const std::string& array, const Slice& slice) const {
  if (!slice.is_curved()) return read(array, slice);
  std::map<Index, std::vector<std::pair<Index, Index3>>> layers;  // of pixels with their samples
  for_each_cell(slice.box(), [&](Index3 sample) {
    const Index pixel = slice.box().offset_of(sample);
    sample[slice.normal] = slice.depths[pixel];
    if (slice.depths[pixel] != Slice::nowhere) layers[sample.z].emplace_back(pixel, sample);
  });
  SliceValues image;
  for (const auto& layer : layers) {
    Box box;
    for (const auto& [pixel, sample] : layer.second) box = hull(box, single_cell(sample));
    const SliceValues part = read(array, slice.part(box));
    image.components = part.components;
    image.values.resize(slice.depths.size() * part.components, NAN);
    for (const auto& [pixel, sample] : layer.second) {
      std::copy_n(&part.values[box.offset_of(sample) * part.components], part.components,
                  &image.values[pixel * part.components]);
    }
  }
  return image;
}

}  // namespace tacit::report
