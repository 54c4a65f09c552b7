#include "report/map_section.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "report/colour_scale.hpp"
#include "report/csv_reader.hpp"
#include "report/frame.hpp"
#include "report/html.hpp"

namespace tacit::report {
namespace {

constexpr std::size_t max_map_times = 600;

/// The rows of one time.
struct TimedProfile {
  double time;
  Range places;
  std::vector<std::vector<float>> pictures;

  std::size_t size() const { return pictures[0].size(); }
};

/// `columns` are those of the time, the coordinate and the pictures. A long history is thinned as it is read.
std::vector<TimedProfile> read_timed_profiles(CsvReader& file, const std::vector<std::size_t>& columns) {
  std::vector<TimedProfile> kept;
  std::size_t seen = 0;
  std::size_t stride = 1;
  bool keeping = false;
  for (double last = -HUGE_VAL; file.next_row();) {
    const double time = cell_number(file.row()[columns[0]]);
    if (!is_drawable(time) || time < last) continue;
    if (time > last) {
      last = time;
      if (kept.size() == 2 * max_map_times) {
        for (std::size_t n = 1; n < max_map_times; ++n) kept[n] = std::move(kept[2 * n]);
        kept.resize(max_map_times);
        stride *= 2;
      }
      keeping = seen++ % stride == 0;
      if (keeping) kept.push_back({time, {}, std::vector<std::vector<float>>(columns.size() - 2)});
    }
    if (!keeping) continue;
    kept.back().places.include(cell_number(file.row()[columns[1]]));
    for (std::size_t n = 2; n < columns.size(); ++n)
      kept.back().pictures[n - 2].push_back(static_cast<float>(cell_number(file.row()[columns[n]])));
  }
  // The last may still be being written.
  const std::size_t whole = kept.empty() ? 0 : kept[0].size();
  std::erase_if(kept, [whole](const TimedProfile& profile) { return profile.size() != whole; });
  return kept;
}

/// Time runs to the right. Each pixel has the first profile that is not before its left edge.
SliceImage map_image(const std::vector<TimedProfile>& profiles, std::size_t width) {
  const std::size_t height = profiles[0].size();
  SliceImage image{std::vector<bool>(width * height),
                   {profiles[0].pictures.size(), std::vector<float>(width * height)}};
  const double span = profiles.back().time - profiles[0].time;
  auto profile = profiles.begin();
  for (std::size_t x = 0; x < width; ++x) {
    const double time = profiles[0].time + span * (static_cast<double>(x) - 0.5) / static_cast<double>(width - 1);
    while (profile + 1 != profiles.end() && profile->time < time) ++profile;
    for (std::size_t n = 0; n < image.pictures.size(); ++n) {
      for (std::size_t y = 0; y < height; ++y) image.pictures[n][y * width + x] = profile->pictures[n][y];
    }
  }
  return image;
}

}  // namespace

void add_maps(Page& page, const std::filesystem::path& folder, const JsonNode& plots) {
  const JsonNode maps = plots["maps"];
  const std::vector<JsonNode> entries = maps["pictures"].children();
  if (entries.empty()) return;
  CsvReader file(folder / maps["file"].text());
  const std::string& coordinate = maps["coordinate"].text();
  std::vector<std::string> names{"time", coordinate};
  for (const JsonNode& entry : entries) names.push_back(entry["column"].text());
  std::vector<std::size_t> columns;
  for (const std::string& name : names) {
    if (!file.column(name))
      return page.warning(maps["file"].text() + " is missing or damaged, so its maps are not shown.");
    columns.push_back(*file.column(name));
  }
  const std::vector<TimedProfile> profiles = read_timed_profiles(file, columns);
  if (profiles.size() < 2) return;

  const std::size_t width = std::min(profiles.size(), max_map_times);
  const std::vector images{map_image(profiles, width)};
  const Axis x = linear_axis("time", {profiles[0].time, profiles.back().time});
  const Axis y = linear_axis(coordinate, profiles[0].places);
  page.heading(fmt::format("Against {} and time", coordinate));
  page.add(axis_units_html(plots["length_unit"].text(), plots["time_unit"].text()));
  page.add("<section id='maps'><div class='pictures abreast'>\n");
  for (std::size_t n = 0; n < entries.size(); ++n) {
    Spread spread;
    spread.bulk = survey(images, n, outlier_share(entries[n]), spread);
    spread.round_off = std::fmax(entries[n]["round_off"].number(), round_off_of_extremes(spread));
    const ColourScale scale = choose_scale(spread, entries[n]["signed"].is_true());
    const std::string& title = entries[n]["title"].text();
    const std::string image = fmt::format("<img alt='{}' src='{}'>", escaped(title),
                                          image_url(images[0], n, static_cast<Index>(width), scale));
    page.add(fmt::format("<figure class='picture'><figcaption>{}</figcaption>{}{}</figure>\n",
                         quantity_html(title, entries[n]["unit"].text()), frame(x, y, image, {.grid = false}),
                         colour_bar(scale)));
  }
  page.add("</div></section>\n");
}

}  // namespace tacit::report
