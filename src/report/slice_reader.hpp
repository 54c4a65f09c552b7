// Reads planes of a snapshot. A failure is a std::runtime_error.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "core/vec3.hpp"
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

/// Every `stride`-th cell of a plane. Along its normal, `count` is 1.
struct Slice {
  int across;  ///< The axis that runs to the right.
  int up;
  Index3 first;
  Index3 stride;
  Index3 count;

  int normal() const { return 3 - across - up; }
  Index width() const { return count[across]; }
  Index height() const { return count[up]; }
};

/// Row by row from the bottom, the components of a cell together.
struct SliceValues {
  Index components = 1;
  std::vector<float> values;
};

class RefinedFile;

class SliceReader {
 public:
  /// `axes` are the names of the scales, the fastest first; if there are none, x, y and perhaps z.
  SliceReader(const std::filesystem::path& path, const std::vector<std::string>& axes);

  const Grid& grid() const { return grid_; }
  bool has(const std::string& array) const;
  SliceValues read(const std::string& array, const Slice& slice) const;

 private:
  void read_scale(int axis);

  hdf5::Object file_;
  std::shared_ptr<const RefinedFile> refined_;
  Grid grid_;
};

}  // namespace tacit::report
