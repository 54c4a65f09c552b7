#include "report/field_section.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"
#include "report/colour_scale.hpp"
#include "report/frame.hpp"
#include "report/html.hpp"

namespace tacit::report {
namespace {

/// That of the other components, if the picture shows one of a vector's.
double component_round_off(const FieldPictures& all, std::size_t picture) {
  double largest = 0;
  for (const Moment& moment : all.moments) {
    for (const SliceImage& image : moment.slices) largest = std::max(largest, image.vector_sizes[picture]);
  }
  return component_round_off_share * largest;
}

Spread spread_of(const FieldPictures& all, std::size_t picture, const JsonNode& entry, bool failed) {
  Spread spread{.round_off = std::fmax(entry["round_off"].number(), 0)};
  std::vector<Range> bulks;
  std::vector<double> widths;
  for (const Moment& moment : all.moments) {
    bulks.push_back(survey(moment.slices, picture, outlier_share(entry), spread));
    if (bulks.back().width() > 2 * spread.round_off) widths.push_back(bulks.back().width());
  }
  // Beside a blow-up, everything would pass for round-off.
  if (!failed) {
    spread.round_off = std::max({spread.round_off, component_round_off(all, picture), round_off_of_extremes(spread)});
  }
  if (all.grid != all.stored) spread.has_body = false;  // but what lies outside a cross-section
  if (widths.empty()) return spread;
  // A run's blow-up must not blank the snapshots before it.
  const auto median = widths.begin() + (std::ssize(widths) - 1) / 2;
  std::nth_element(widths.begin(), median, widths.end());
  for (const Range& bulk : bulks) {
    if (!failed || bulk.width() <= 1000 * *median) spread.bulk.include(bulk);
  }
  // The slow fluid at walls and in wakes is no outlier.
  if (spread.has_body && entry["derive"].text() == "magnitude") spread.bulk.include(spread.whole.low);
  return spread;
}

double coordinate(const Grid& grid, int axis, double cell) {
  const double place = grid.first_centre[axis] + cell * grid.spacing[axis];
  return std::abs(place) < 1e-9 * grid.spacing[axis] ? 0 : place;  // so that round-off is not printed
}

Axis space_axis(const FieldPictures& all, int axis, int max_intervals) {
  const auto face = [&](Index cell) { return coordinate(all.grid, axis, static_cast<double>(cell) - 0.5); };
  const Box& frame = all.shown.frame;
  return linear_axis(all.grid.names[axis], {face(frame.lo[axis]), face(frame.hi[axis])}, max_intervals);
}

double true_aspect(const FieldPictures& all, const Slice& slice) {
  const auto length = [&](int axis) {
    return static_cast<double>(all.shown.frame.size()[axis]) * all.grid.spacing[axis];
  };
  return length(slice.across()) / length(slice.up());
}

/// Width over height. A sliver is stretched until it can be seen. Axes of different kinds have it `given`.
double aspect(const FieldPictures& all, const Slice& slice, const JsonNode& given) {
  return std::clamp(given.number() > 0 ? given.number() : true_aspect(all, slice), 0.25, 10.0);
}

/// On the page, at one scale for all three cuts: the one across z has a row to itself, or shares it if all fit.
double height_in_pixels(const FieldPictures& all, const Slice& slice) {
  Point size = to_point(all.shown.frame.size());
  for (int axis = 0; axis < 3; ++axis) size[axis] *= all.grid.spacing[axis];
  return std::max(100.0, size[slice.up()] * std::min({860 / (size.x + size.y), 255 / size.y, 480 / size.z}));
}

/// Long labels would run into each other under a narrow picture.
Axis axis_beneath(const FieldPictures& all, const Slice& slice, double shape) {
  Axis axis = space_axis(all, slice.across(), 6);
  std::size_t letters = 0;
  for (const Tick& tick : axis.ticks) letters += tick.label.size() + 1;
  return shape < 0.7 || static_cast<double>(letters) > 25 * shape ? space_axis(all, slice.across(), 3) : axis;
}

std::string place_of(const Grid& grid, const Slice& slice) {
  if (slice.is_curved()) return "following the lumen";
  return grid.names[slice.normal] + " = " +
         number_text(coordinate(grid, slice.normal, static_cast<double>(slice.first[slice.normal])), 4);
}

std::string slice_html(const FieldPictures& all, std::size_t n, std::size_t picture, const JsonNode& entry,
                       const ColourScale& scale, const JsonNode& given_aspect) {
  const Slice& slice = all.shown.slices[n];
  const bool coarse = std::max(slice.width(), slice.height()) < 100;
  const Solids solids = all.shown.through == Cuts::Through::lumen ? Solids::outlined : Solids::filled;
  std::string images;
  for (const Moment& moment : all.moments) {
    images +=
        fmt::format("<img alt='{} at t = {}'{}{} src='{}'>\n", escaped(entry["title"].text()), number_text(moment.time),
                    coarse ? " class='coarse'" : "", &moment == &all.moments.back() ? "" : " hidden",
                    image_url(moment.slices[n], picture, slice.width(), scale, solids));
  }
  std::string label;
  if (all.grid.dimensions == 3) {
    label = place_of(all.grid, slice);
    if (entry["derive"].text() == "normal") label += fmt::format(", {} component", "xyz"[slice.normal]);
  }
  const double shape = aspect(all, slice, given_aspect);
  if (!given_aspect && shape != true_aspect(all, slice)) label += " (not to scale)";
  const Axis x = axis_beneath(all, slice, shape);
  const Axis y = space_axis(all, slice.up(), shape > 3 ? 3 : 6);
  return fmt::format("<div class='slice' style='--aspect:{:.4f};--height:{:.0f}px'><p>{}</p>{}</div>", shape,
                     height_in_pixels(all, slice), text_html(label),
                     frame(x, y, images, {.grid = false, .size = "height:auto;aspect-ratio:var(--aspect)"}));
}

std::string slider(const FieldPictures& all) {
  std::string times;
  for (const Moment& moment : all.moments) times += (times.empty() ? "" : " ") + number_text(moment.time);
  const std::string controls = fmt::format(
      "<button type='button' hidden>Play</button>"
      "<input type='range' min='0' max='{0}' value='{0}' autocomplete='off' aria-label='Snapshot' hidden>",
      all.moments.size() - 1);
  return fmt::format("<div class='slider' data-times='{}'>{}<output>t = {}</output></div>\n", times,
                     all.moments.size() > 1 ? controls : "", number_text(all.moments.back().time));
}

const char* what_is_cut(const FieldPictures& all) {
  if (all.grid != all.stored) return "at φ = 0";
  switch (all.shown.through) {
    case Cuts::Through::bodies:
      return "through the bodies";
    case Cuts::Through::fluid:
      return "through the fluid";
    case Cuts::Through::lumen:
      return "through the lumen";
    case Cuts::Through::pores:
      return "through the pores";
    default:
      return "through the middle";
  }
}

std::string describe(const FieldPictures& all) {
  const Index3& cells = all.stored.cells;
  std::string text = fmt::format("{} × {}", cells.x, cells.y);
  text += all.stored.dimensions == 3 ? fmt::format(" × {} cells", cells.z) : " cells";
  if (all.stored.levels > 1) text = fmt::format("{} levels, at their finest as {}", all.stored.levels, text);
  if (all.stored.dimensions == 3) text += fmt::format(", cut {}", what_is_cut(all));
  if (all.read.through == Cuts::Through::bodies && all.read.frame != Box{{}, cells}) text += ", without the far field";
  Index stride = 1;
  for (const Slice& slice : all.read.slices) stride = std::max(stride, slice.stride[slice.across()]);
  if (stride > 1) text += fmt::format(", sampled every {} cells", stride);
  const std::string snapshots = counted(static_cast<long long>(all.snapshots), "snapshot");
  text +=
      all.moments.size() < all.snapshots ? fmt::format("; {} of {}", all.moments.size(), snapshots) : "; " + snapshots;
  return text + (all.moments.size() > 1 ? ", on one colour scale." : ".");
}

void add_pictures(Page& page, const FieldPictures& all, const JsonNode& given_aspect, bool failed) {
  const std::vector<Slice>& slices = all.shown.slices;
  const bool side_by_side = slices.size() == 1 && aspect(all, slices[0], given_aspect) < 1.5;
  page.add(fmt::format("<div class='pictures{}'>\n", side_by_side ? " abreast" : ""));
  for (std::size_t picture = 0; picture < all.entries.size(); ++picture) {
    const JsonNode& entry = all.entries[picture];
    const ColourScale scale = choose_scale(spread_of(all, picture, entry, failed), entry["signed"].is_true());
    page.add("<figure class='picture'><figcaption>" + quantity_html(entry["title"].text(), entry["unit"].text()) +
             "</figcaption><div class='slices'>");
    for (std::size_t n = 0; n < slices.size(); ++n) page.add(slice_html(all, n, picture, entry, scale, given_aspect));
    page.add("</div>" + colour_bar(scale) + "</figure>\n");
  }
  page.add("</div>\n");
}

}  // namespace

void add_fields(Page& page, const FieldPictures& all, const JsonNode& plots, bool failed) {
  const JsonNode fields = plots["fields"];
  if (all.moments.empty() && all.warnings.empty()) return;
  page.heading("Fields");
  page.warnings(all.warnings);
  if (all.moments.empty()) return;
  page.remark(describe(all));
  page.add(axis_units_html(plots["length_unit"].text(), plots["time_unit"].text()));
  page.add("<section id='fields'>" + slider(all));
  add_pictures(page, all, fields["aspect"], failed);
  page.add("</section>\n");

  const FieldPictures means = read_mean_pictures(all, fields);
  page.warnings(means.warnings);
  if (means.moments.empty()) return;
  page.heading("Fields averaged over time");
  add_pictures(page, means, fields["aspect"], failed);
}

}  // namespace tacit::report
