// Surfaces with values on them. A failure to read one is a std::runtime_error.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <vector>

#include "core/vec3.hpp"
#include "report/json_file.hpp"

namespace tacit::report {

struct Facets {
  int corners = 4;  ///< Of each: quadrilaterals that all turn the same way, or in two dimensions lines.
  std::vector<Point> points;
  std::vector<std::int32_t> connectivity;
  std::vector<std::vector<float>> pictures;  ///< A value for each facet, in the order of the list of plots.
  bool are_means = false;
  double time = NAN;

  std::size_t size() const { return connectivity.size() / corners; }
  std::span<const std::int32_t> corners_of(std::size_t facet) const {
    return std::span(connectivity).subspan(facet * corners, corners);
  }
  /// The mean over the facets that meet at each point.
  std::vector<float> at_points(std::size_t picture) const;
  void append(Facets more);
};

/// Each picture shows its `mean_array` if the file has them, and otherwise its `array`. A vector gives its magnitude.
Facets read_surface_file(const std::filesystem::path& path, const std::vector<JsonNode>& pictures);

}  // namespace tacit::report
