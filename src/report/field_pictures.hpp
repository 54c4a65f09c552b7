// From a run's snapshots to the values that its pictures show, within a fixed budget of pixels.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "report/cuts.hpp"

namespace tacit::report {

/// One slice of one snapshot. Rows run from the bottom.
struct SliceImage {
  std::vector<bool> solid;
  std::vector<std::vector<float>> pictures;  ///< In the order of the list of plots.
  std::vector<double> vector_sizes;  ///< By picture: the largest component of the vector that it is taken from, or 0.
  std::vector<bool> in_solids;       ///< By picture, if any has values there.

  bool hides(std::size_t picture, std::size_t pixel) const {
    return solid[pixel] && (in_solids.empty() || !in_solids[picture]);
  }
};

struct Moment {
  double time;
  std::vector<SliceImage> slices;
};

struct FieldPictures {
  std::vector<JsonNode> entries;  ///< Of the pictures, in the list of plots.
  Grid stored;
  Cuts read;
  Grid grid;  ///< What is shown: the same, unless it is a cross-section.
  Cuts shown;
  std::filesystem::path last_file;  ///< That can be read.
  std::vector<Moment> moments;      ///< Spread evenly over the run, up to its last readable snapshot.
  std::size_t snapshots = 0;        ///< That the run has listed.
  std::vector<std::string> warnings;
};

/// `fields` is that entry of the list of plots.
FieldPictures read_field_pictures(const std::filesystem::path& folder, const JsonNode& fields);

/// The same cuts through the means over time, from the last snapshot. There is no moment if it has none.
FieldPictures read_mean_pictures(const FieldPictures& snapshots, const JsonNode& fields);

}  // namespace tacit::report
