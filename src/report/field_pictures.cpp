#include "report/field_pictures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <stdexcept>

#include "report/axis.hpp"
#include "report/cross_section.hpp"

namespace tacit::report {
namespace {

// A pixel takes 4 bytes of memory until the colour ranges are known, and then at most 1.5 bytes of the page.
constexpr Index max_pixels = 4'000'000;
constexpr Index max_moments = 41;
constexpr Index max_swept_cells = 60'000'000;  // bounds the time, since a curved cut may read all cells of its frame

std::vector<float> one_component(const SliceValues& array, int axis) {
  if (array.components != 3) throw Unreadable("has a scalar where a vector is needed");
  std::vector<float> result(array.values.size() / 3);
  for (std::size_t n = 0; n < result.size(); ++n) result[n] = array.values[3 * n + axis];
  return result;
}

double largest_component(const SliceValues& array) {
  Range range{0, 0};
  for (const float value : array.values) range.include(value);
  return range.magnitude();
}

SliceImage read_image(const SliceReader& file, const Slice& slice, const JsonNode& fields,
                      const std::vector<JsonNode>& entries) {
  SliceImage image{std::vector<bool>(slice.width() * slice.height())};
  if (const std::string& name = fields["mask"].text(); file.has(name)) {
    const SliceValues mask = file.read_cut(name, slice);
    for (Index n = 0; n < std::ssize(image.solid); ++n) image.solid[n] = mask.values[n * mask.components] != 0;
  }
  std::map<std::string, SliceValues> arrays;
  for (const JsonNode& picture : entries) {
    const std::string& name = picture["array"].text();
    if (!arrays.contains(name)) arrays[name] = file.read_cut(name, slice);
    const SliceValues& array = arrays[name];
    const bool is_component = picture["derive"].text() == "normal";
    image.vector_sizes.push_back(is_component ? largest_component(array) : 0);
    image.in_solids.push_back(picture["in_solids"].is_true());
    if (is_component) {
      image.pictures.push_back(one_component(array, slice.normal));
    } else {
      image.pictures.push_back(picture["derive"].text() == "magnitude" ? array.magnitudes() : array.scalars());
    }
  }
  return image;
}

/// The first snapshot that can be read sets the grid. One that cannot leaves a warning, and false.
bool add_moment(FieldPictures& all, const std::filesystem::path& folder, const JsonNode& entry,
                const JsonNode& fields) {
  try {
    const SliceReader file(folder / entry["name"].text(), fields["axes"].texts());
    const bool polar = fields["view"].text() == "cross-section";
    if (all.moments.empty()) {
      all.stored = file.grid();
      all.read = choose_cuts(file, fields);
      all.grid = polar ? cross_section_grid(all.stored) : all.stored;
      all.shown = polar ? whole_plane(all.grid) : all.read;
      all.last_file = folder / entry["name"].text();
    }
    if (file.grid() != all.stored) throw Unreadable("has another grid than the last");
    Moment moment{entry["time"].number()};
    for (const Slice& slice : all.read.slices) moment.slices.push_back(read_image(file, slice, fields, all.entries));
    if (polar) moment.slices[0] = cross_section(moment.slices[0], all.read.slices[0], all.stored);
    all.moments.push_back(std::move(moment));
    return true;
  } catch (const std::runtime_error& error) {
    all.warnings.push_back(fmt::format("The snapshot {} {}, and is left out.", entry["name"].text(), symptom(error)));
    return false;
  }
}

Index room_for_moments(const Cuts& cuts, Index pictures) {
  Index room = max_pixels / (pictures * cuts.pixels());
  for (const Slice& slice : cuts.slices) {
    if (slice.is_curved()) room = std::min(room, max_swept_cells / ceil_div(cuts.frame.volume(), slice.stride.z));
  }
  return std::clamp<Index>(room, 1, max_moments);
}

}  // namespace

FieldPictures read_field_pictures(const std::filesystem::path& folder, const JsonNode& fields) {
  FieldPictures all{fields["pictures"].children()};
  const std::filesystem::path series_path = folder / fields["series"].text();
  const auto pictures = std::ssize(all.entries);
  std::error_code ignored;
  if (pictures == 0 || !std::filesystem::exists(series_path, ignored)) return all;
  const JsonNode series = read_json(series_path);
  if (!series) all.warnings.push_back(fields["series"].text() + " is damaged, so the snapshots cannot be found.");
  const std::vector<JsonNode> entries = series["files"].children();
  all.snapshots = entries.size();

  const auto add = [&](Index n) { return add_moment(all, series_path.parent_path(), entries[n], fields); };
  Index last = std::ssize(entries) - 1;
  while (last >= 0 && !add(last)) --last;
  if (last <= 0) return all;
  const Index room = room_for_moments(all.shown, pictures);
  const Index earlier = std::min(room - 1, last);
  for (Index n = earlier - 1; n >= 0; --n) add(n * last / earlier);
  std::reverse(all.moments.begin(), all.moments.end());
  return all;
}

FieldPictures read_mean_pictures(const FieldPictures& snapshots, const JsonNode& fields) {
  FieldPictures means{fields["means"].children(), snapshots.stored, snapshots.read, snapshots.grid, snapshots.shown};
  if (means.entries.empty() || snapshots.moments.empty()) return means;
  try {
    const SliceReader file(snapshots.last_file, fields["axes"].texts());
    if (!file.has(means.entries.front()["array"].text())) return means;
    Moment moment{snapshots.moments.back().time};
    for (const Slice& slice : means.read.slices)
      moment.slices.push_back(read_image(file, slice, fields, means.entries));
    means.moments.push_back(std::move(moment));
  } catch (const std::runtime_error& error) {
    means.warnings.push_back(fmt::format("The last snapshot {}, so its means are left out.", symptom(error)));
  }
  return means;
}

}  // namespace tacit::report
