#include "report/cell_facets.hpp"

#include <algorithm>

#include "report/mask.hpp"

namespace tacit::report {
namespace {

/// Gives the corners of the samples their numbers as they are first used.
class FaceCollector {
 public:
  explicit FaceCollector(const Box& samples)
      : corners_{{}, samples.hi + Index3{1, 1, 1}}, numbers_(corners_.volume(), unused) {}

  void add_face(Index3 sample, int axis, bool high) {
    Index3 u;
    Index3 v;
    u[(axis + 1) % 3] = v[(axis + 2) % 3] = 1;
    if (high) {
      ++sample[axis];
      std::swap(u, v);
    }
    for (const Index3 corner : {sample, sample + u, sample + u + v, sample + v}) {
      std::int32_t& number = numbers_[corners_.offset_of(corner)];
      if (number == unused) {
        number = static_cast<std::int32_t>(facets.points.size());
        facets.points.push_back(to_point(corner));
      }
      facets.connectivity.push_back(number);
    }
  }

  Facets facets;  ///< In samples.

 private:
  static constexpr std::int32_t unused = -1;

  Box corners_;
  std::vector<std::int32_t> numbers_;
};

/// Moves each point amid its facets, which rounds the steps. One on a face of the box stays in it.
void smooth(Facets& facets, Point size) {
  std::vector<Point> sums(facets.points.size());
  std::vector<double> counts(facets.points.size());
  for (std::size_t facet = 0; facet < facets.size(); ++facet) {
    Point sum;
    for (const std::int32_t point : facets.corners_of(facet)) sum = sum + facets.points[point];
    for (const std::int32_t point : facets.corners_of(facet)) {
      sums[point] = sums[point] + sum;
      counts[point] += facets.corners;
    }
  }
  for (std::size_t n = 0; n < sums.size(); ++n) {
    for (int axis = 0; axis < 3; ++axis) {
      double& place = facets.points[n][axis];
      if (place > 0 && place < size[axis]) place = sums[n][axis] / counts[n];
    }
  }
}

}  // namespace

Box cells_to_wrap(const Subject& subject, bool is_porous, const Grid& grid) {
  constexpr Index most_pore_cells = 256;
  const Index3 size = subject.cells.size();
  const Index margin = 2 + std::max({size.x, size.y, size.z}) / 50;  // of fluid, even if the cells are sampled
  Box cells = intersection(subject.cells.grown(margin), {{}, grid.cells});
  for (int axis = 0; is_porous && axis < 3; ++axis) {
    const Index excess = std::max<Index>(cells.size()[axis] - most_pore_cells, 0);
    cells = cells.with(axis, cells.lo[axis] + excess / 2, cells.hi[axis] - ceil_div(excess, 2));
  }
  return cells;
}

Facets wrap_cells(const SliceReader& file, const std::string& mask_array, const Box& cells, bool lids,
                  const std::vector<JsonNode>& pictures) {
  const Mask mask(file, mask_array, cells, 128 * 128 * 128);
  const Box box = mask.box();
  FaceCollector faces(box);
  std::vector<Index> wet_samples;  // of each facet
  for_each_cell(box, [&](Index3 sample) {
    for (int side = 0; side < 6 && !mask.is_solid(sample); ++side) {
      Index3 beyond = sample;
      beyond[side / 2] += side % 2 == 0 ? -1 : 1;
      if (!(box.contains(beyond) ? mask.is_solid(beyond) : lids)) continue;
      faces.add_face(sample, side / 2, side % 2 == 1);
      wet_samples.push_back(box.offset_of(sample));
    }
  });
  Facets facets = std::move(faces.facets);
  for (int pass = 0; pass < 2; ++pass) smooth(facets, to_point(box.size()));
  for (Point& point : facets.points) {
    for (int axis = 0; axis < 3; ++axis) point[axis] *= static_cast<double>(mask.samples().stride[axis]);
  }
  for (const JsonNode& picture : pictures) {
    const std::vector<float> values = file.read(picture["array"].text(), mask.samples()).scalars();
    std::vector<float>& on_facets = facets.pictures.emplace_back();
    for (const Index sample : wet_samples) on_facets.push_back(values[sample]);
  }
  return facets;
}

}  // namespace tacit::report
