#include "report/facets.hpp"

#include <algorithm>

#include "report/stored_array.hpp"

namespace tacit::report {
namespace {

constexpr Index max_facets = 20'000'000;  // more than a run writes

/// Calls take(the components of an entry) for each, and holds few of them at a time.
template <class Take>
void for_each_entry(const StoredArray& list, Take take) {
  constexpr Index batch = 1 << 16;
  require(list.length(0) <= 4 * max_facets);
  for (Index first = 0; first < list.length(0); first += batch) {
    const Index count = std::min(batch, list.length(0) - first);
    const std::vector<double> values = list.read({static_cast<hsize_t>(first)}, {1}, {static_cast<hsize_t>(count)});
    for (Index n = 0; n < count; ++n) take(std::span(values).subspan(n * list.components(), list.components()));
  }
}

Point as_point(std::span<const double> components) {
  require(components.size() == 3);
  return {components[0], components[1], components[2]};
}

std::vector<float> facet_values(const StoredArray& list) {
  std::vector<float> values;
  for_each_entry(list, [&](std::span<const double> entry) {
    values.push_back(static_cast<float>(entry.size() == 1 ? entry[0] : norm(as_point(entry))));
  });
  return values;
}

}  // namespace

std::vector<float> Facets::at_points(std::size_t picture) const {
  std::vector<float> means(points.size());
  std::vector<float> counts(points.size());
  for (std::size_t facet = 0; facet < size(); ++facet) {
    for (const std::int32_t point : corners_of(facet))
      means[point] += (pictures[picture][facet] - means[point]) / ++counts[point];
  }
  return means;
}

void Facets::append(Facets more) {
  if (points.empty()) {
    *this = std::move(more);
    return;
  }
  require(more.corners == corners && more.are_means == are_means && size() + more.size() <= max_facets);
  for (const std::int32_t point : more.connectivity)
    connectivity.push_back(static_cast<std::int32_t>(points.size()) + point);
  points.insert(points.end(), more.points.begin(), more.points.end());
  for (std::size_t n = 0; n < pictures.size(); ++n)
    pictures[n].insert(pictures[n].end(), more.pictures[n].begin(), more.pictures[n].end());
}

Facets read_surface_file(const std::filesystem::path& path, const std::vector<JsonNode>& pictures) {
  const hdf5::Object file = open_stored(path);
  const hdf5::Object mesh = file.open("VTKHDF");
  Facets facets;
  if (const std::vector<double> time = file.numbers("time"); !time.empty()) facets.time = time[0];
  for_each_entry({mesh, "Points", 1}, [&](std::span<const double> entry) {
    require(norm(facets.points.emplace_back(as_point(entry))) < 1e100);
  });
  for_each_entry({mesh, "Connectivity", 1}, [&](std::span<const double> entry) {
    require(entry[0] >= 0 && entry[0] < static_cast<double>(facets.points.size()));
    facets.connectivity.push_back(static_cast<std::int32_t>(entry[0]));
  });
  const Index count = StoredArray(mesh, "Types", 1).length(0);
  facets.corners = std::ssize(facets.connectivity) == 2 * count ? 2 : 4;
  require(count > 0 && std::ssize(facets.connectivity) == facets.corners * count);

  const hdf5::Object arrays = mesh.open("CellData");
  facets.are_means = std::all_of(pictures.begin(), pictures.end(), [&](const JsonNode& picture) {
    return picture["mean_array"] && arrays.has(picture["mean_array"].text());
  });
  for (const JsonNode& picture : pictures) {
    facets.pictures.push_back(facet_values({arrays, picture[facets.are_means ? "mean_array" : "array"].text(), 1}));
    require(facets.pictures.back().size() == facets.size());
  }
  return facets;
}

}  // namespace tacit::report
