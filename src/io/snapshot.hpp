// Field files: one HDF5 file that is both netCDF-4 and VTKHDF. docs/output.md gives the layout.
#pragma once

#include <mpi.h>

#include <filesystem>
#include <string>
#include <vector>

#include "core/global_array.hpp"

namespace tacit {

/// Values at the centres of a uniform grid of cubes, or of squares.
struct Snapshot {
  std::string name;  ///< Starts the name of the file.
  int dimensions;
  Index3 cells;
  Point corner;
  double cell_size;
  std::vector<GlobalArray> arrays;
  /// The arrays are a copy that can still be read after further steps, until the next snapshot is taken.
  bool outlasts_steps = false;
};

struct SnapshotOrigin {
  Index step;
  double time;
  std::string title;
  std::string case_text;
};

/// All ranks write their own cells, a slab at a time. The file gets its name only when it is complete.
void write_snapshot(const std::filesystem::path& path, const Snapshot& snapshot, const SnapshotOrigin& origin,
                    MPI_Comm ranks);

}  // namespace tacit
