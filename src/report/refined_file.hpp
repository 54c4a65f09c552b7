#pragma once

#include <string>
#include <vector>

#include "core/box.hpp"
#include "report/slice_reader.hpp"
#include "report/stored_array.hpp"

namespace tacit::report {

/// A snapshot that has boxes on several levels, seen as a grid of its finest cells.
class RefinedFile {
 public:
  explicit RefinedFile(hdf5::Object file);

  const Grid& grid() const { return grid_; }
  bool has(const std::string& array) const;
  /// Each sample has the value of the cell that holds it, on whichever level.
  SliceValues read(const std::string& array, const Samples& wanted) const;

 private:
  void read_grid();
  void paint(const StoredArray& array, const Box& box, Index first_cell, Index ratio, const Samples& wanted,
             SliceValues& image) const;

  hdf5::Object file_;
  std::vector<std::vector<Box>> levels_;  ///< Up to the last that has a box.
  Grid grid_;
};

}  // namespace tacit::report
