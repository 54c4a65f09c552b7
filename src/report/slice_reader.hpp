// Reads samples of a snapshot. A failure is a std::runtime_error.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "core/box.hpp"
#include "report/stored_array.hpp"

namespace tacit::report {

struct Grid {
  int dimensions = 2;
  Index3 cells{1, 1, 1};
  Point first_centre;
  Point spacing;
  std::vector<std::string> names;  ///< Of the axes.
  int levels = 1;                  ///< If there are more, the cells are those of the finest.

  friend bool operator==(const Grid&, const Grid&) = default;
};

/// Every `stride`-th cell of a box.
struct Samples {
  Index3 first;
  Index3 stride;
  Index3 count;

  /// Their own numbers, from 0.
  Box box() const { return {{}, count}; }
  Index3 cell(Index3 sample) const {
    return first + Index3{sample.x * stride.x, sample.y * stride.y, sample.z * stride.z};
  }
  Samples part(const Box& samples) const { return {cell(samples.lo), stride, samples.size()}; }
};

/// Centred in the box, with one at least along each axis.
Samples every_few(const Box& cells, Index stride);

/// The samples of a picture. Along its normal, `count` is 1.
struct Slice : Samples {
  static constexpr Index nowhere = -1;

  int normal;
  std::vector<Index> depths;  ///< Of a curved cut: how many strides each pixel lies along the normal, or `nowhere`.

  /// The axis that runs to the right.
  int across() const { return normal == 0 ? 1 : 0; }
  int up() const { return normal == 2 ? 1 : 2; }
  Index width() const { return count[across()]; }
  Index height() const { return count[up()]; }
  bool is_curved() const { return !depths.empty(); }
};

/// With x varying fastest, and the components of a cell together.
struct SliceValues {
  Index components = 1;
  std::vector<float> values;

  std::vector<float> magnitudes() const;
  /// A vector's magnitudes, or a scalar as it is.
  std::vector<float> scalars() const { return components == 1 ? values : magnitudes(); }
};

class RefinedFile;

class SliceReader {
 public:
  /// `axes` are the names of the scales, the fastest first; if there are none, x, y and perhaps z.
  SliceReader(const std::filesystem::path& path, const std::vector<std::string>& axes);

  const Grid& grid() const { return grid_; }
  bool has(const std::string& array) const;
  SliceValues read(const std::string& array, const Samples& samples) const;
  /// Pixels that lie nowhere are NaN.
  SliceValues read_cut(const std::string& array, const Slice& slice) const;

 private:
  void read_scale(int axis);

  hdf5::Object file_;
  std::shared_ptr<const RefinedFile> refined_;
  Grid grid_;
};

}  // namespace tacit::report
