// Where a snapshot is cut for its pictures.
#pragma once

#include <vector>

#include "report/json_file.hpp"
#include "report/slice_reader.hpp"

namespace tacit::report {

struct Cuts {
  enum class Through { middle, bodies, fluid, lumen, pores };

  Through through = Through::middle;
  Box frame;                  ///< The cells that the pictures span.
  std::vector<Slice> slices;  ///< Across z, and in three dimensions perhaps across y and x too.

  Index pixels() const;
};

/// One picture of a grid in two dimensions.
Cuts whole_plane(const Grid& grid);

/// Through the subject of the list of plots, if it names one. `fields` is that entry of the list.
Cuts choose_cuts(const SliceReader& file, const JsonNode& fields);

}  // namespace tacit::report
