#include "report/cuts.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "report/mask.hpp"
#include "report/subject.hpp"

namespace tacit::report {
namespace {

constexpr Index max_picture_pixels = 270'000;  // in all slices of one picture of one snapshot
constexpr Index max_side = 2048;

/// Through a cell: one plane across z, or three.
Cuts plane_cuts(const Box& frame, Index3 cell, int planes, Cuts::Through through = Cuts::Through::middle) {
  const Index longest = std::max({frame.size().x, frame.size().y, frame.size().z});
  for (Index stride = ceil_div(longest, max_side);; ++stride) {
    Cuts cuts{through, frame};
    for (int normal = 2; normal > 2 - planes; --normal)
      cuts.slices.push_back({every_few(frame.with(normal, cell[normal], cell[normal] + 1), stride), normal});
    if (cuts.pixels() <= max_picture_pixels) return cuts;
  }
}

Index3 middle_of(const Box& box) {
  return {(box.lo.x + box.hi.x) / 2, (box.lo.y + box.hi.y) / 2, (box.lo.z + box.hi.z) / 2};
}

/// How many of a mask's samples belong to the subject.
struct Tally {
  Tally(const Mask& mask, bool of_fluid) {
    for (int axis = 0; axis < 3; ++axis) in_planes[axis].resize(mask.box().size()[axis]);
    for_each_cell(mask.box(), [&](Index3 sample) {
      if (mask.is_solid(sample) == of_fluid) return;
      ++total;
      for (int axis = 0; axis < 3; ++axis) ++in_planes[axis][sample[axis]];
    });
  }

  /// The samples that hold them all. There must be some.
  Box bounds() const {
    Box box;
    for (int axis = 0; axis < 3; ++axis) {
      box = box.with(axis, 0, std::ssize(in_planes[axis]));
      while (in_planes[axis][box.lo[axis]] == 0) ++box.lo[axis];
      while (in_planes[axis][box.hi[axis] - 1] == 0) --box.hi[axis];
    }
    return box;
  }

  /// The middle plane, unless others show far more.
  Index telling_plane(int axis) const {
    const std::vector<Index>& counts = in_planes[axis];
    const Index middle = middle_of(bounds())[axis];
    const auto most = std::max_element(counts.begin(), counts.end());
    if (3 * counts[middle] >= 2 * *most) return middle;
    const auto plateau = std::find_if(most, counts.end(), [&](Index count) { return count < *most; }) - most;
    return most - counts.begin() + plateau / 2;
  }

  Index3 telling_planes() const { return {telling_plane(0), telling_plane(1), telling_plane(2)}; }

  Index total = 0;
  std::array<std::vector<Index>, 3> in_planes;
};

/// The fluid as seen along an axis.
struct Silhouette {
  Slice cut;            ///< Curved, halfway through the nearest stretch of fluid behind each pixel.
  Index area = 0;       ///< The pixels that have some.
  Index stretches = 0;  ///< Behind all of them.

  /// As pores are. A cut would then jump from one to the next.
  bool is_tangled() const { return 2 * stretches > 3 * area; }
};

Silhouette silhouette(const Mask& mask, const Box& box, int normal) {
  Silhouette seen{{mask.samples().part(box.with(normal, 0, 1)), normal}};
  for_each_cell(box.with(normal, 0, 1), [&](Index3 sample) {
    const auto is_fluid = [&](Index depth) {
      sample[normal] = depth;
      return depth < box.hi[normal] && !mask.is_solid(sample);
    };
    Index middle = Slice::nowhere;
    for (Index depth = box.lo[normal]; depth < box.hi[normal]; ++depth) {
      const Index start = depth;
      while (is_fluid(depth)) ++depth;
      if (depth == start) continue;
      ++seen.stretches;
      if (middle == Slice::nowhere || normal != 1) middle = (start + depth) / 2;  // y points away from the viewer
    }
    seen.cut.depths.push_back(middle);
    if (middle != Slice::nowhere) ++seen.area;
  });
  return seen;
}

/// The cells that some of a mask's samples stand for.
Box cells_of(const Samples& samples, const Box& box) {
  const Index3 half{(samples.stride.x - 1) / 2, (samples.stride.y - 1) / 2, (samples.stride.z - 1) / 2};
  return {samples.cell(box.lo) - half, samples.cell(box.hi) - half};
}

/// Planes, which give way to curved cuts where they would miss part of a vessel.
Cuts cuts_through_fluid(const Mask& mask, const Tally& fluid, const Box& cells, int planes) {
  const Box box = intersection(fluid.bounds().grown(2), mask.box());
  const Box frame = intersection(cells, cells_of(mask.samples(), box));
  std::vector<Silhouette> views;
  for (int normal = 2; normal > 2 - planes; --normal) views.push_back(silhouette(mask, box, normal));
  const auto end_on = std::ranges::min_element(views, {}, &Silhouette::area);
  const auto broadside = std::ranges::max_element(views, {}, &Silhouette::area);
  if (broadside->is_tangled()) return plane_cuts(frame, middle_of(frame), planes, Cuts::Through::pores);

  const Index3 plane = fluid.telling_planes();
  const bool is_roomy = 3 * fluid.total > 2 * fluid.bounds().volume();  // as a duct is, or the air over a town
  Cuts cuts =
      plane_cuts(frame, mask.samples().cell(plane), planes, is_roomy ? Cuts::Through::fluid : Cuts::Through::lumen);
  for (auto view = views.begin(); view != views.end() && !is_roomy; ++view) {
    const int normal = view->cut.normal;
    const bool is_missed = 100 * fluid.in_planes[normal][plane[normal]] < 97 * view->area;
    if (is_missed && view != end_on) cuts.slices[view - views.begin()] = std::move(view->cut);
  }
  return cuts;
}

}  // namespace

Index Cuts::pixels() const {
  Index pixels = 0;
  for (const Slice& slice : slices) pixels += slice.box().volume();
  return pixels;
}

Cuts whole_plane(const Grid& grid) { return plane_cuts({{}, grid.cells}, {}, 1); }

Cuts choose_cuts(const SliceReader& file, const JsonNode& fields) {
  const std::string& view = fields["view"].text();
  if (view == "cross-section") return whole_plane(file.grid());
  const Box whole{{}, file.grid().cells};
  const int planes = file.grid().dimensions == 3 && view.empty() ? 3 : 1;
  const std::optional<Subject> subject = find_subject(file, fields);
  if (!subject) return plane_cuts(whole, middle_of(whole), planes);

  // The samples of a lumen may become pixels.
  const Mask mask(file, fields["mask"].text(), subject->cells, subject->is_fluid ? 8'000'000 : 1'000'000);
  const Tally tally(mask, subject->is_fluid);
  if (tally.total == 0) return plane_cuts(whole, middle_of(whole), planes);
  if (subject->is_fluid) return cuts_through_fluid(mask, tally, subject->cells, planes);
  return plane_cuts(with_surroundings(subject->cells, file, fields), mask.samples().cell(tally.telling_planes()),
                    planes, Cuts::Through::bodies);
}

}  // namespace tacit::report
