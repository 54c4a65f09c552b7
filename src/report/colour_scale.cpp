#include "report/colour_scale.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "report/frame.hpp"
#include "report/html.hpp"

namespace tacit::report {
namespace {

/// Pictures hold their values in single precision.
double round_off_of(const Range& range, const Spread& spread) {
  return std::fmax(spread.round_off, 4 * std::numeric_limits<float>::epsilon() * range.magnitude());
}

/// Stops short of extremes that lie far beyond the bulk, unless they are all that there is to see.
Range coloured_range(const Spread& spread) {
  if (spread.bulk.empty() || spread.bulk.is_flat(round_off_of(spread.bulk, spread))) return spread.whole;
  const Range near = spread.bulk.padded(0.3);
  return {spread.whole.low >= near.low ? spread.whole.low : spread.bulk.low,
          spread.whole.high <= near.high ? spread.whole.high : spread.bulk.high};
}

/// Reorders the values.
float ranked(std::vector<float>& values, std::ptrdiff_t rank) {
  std::nth_element(values.begin(), values.begin() + rank, values.end());
  return values[rank];
}

Range without_tails(std::vector<float>& values, double tail) {
  const auto count = static_cast<std::ptrdiff_t>(tail);
  return {ranked(values, count), ranked(values, std::ssize(values) - 1 - count)};
}

bool borders_on_fluid(const std::vector<bool>& solid, Index pixel, Index width) {
  const auto is_fluid = [&](Index n) { return n >= 0 && n < std::ssize(solid) && !solid[n]; };
  return is_fluid(pixel - width) || is_fluid(pixel + width) || (pixel % width > 0 && is_fluid(pixel - 1)) ||
         ((pixel + 1) % width > 0 && is_fluid(pixel + 1));
}

}  // namespace

double outlier_share(const JsonNode& picture) {
  const double share = picture["outliers"].number();
  return share >= 0 && share < 0.5 ? share : 0.02;
}

// The share is one of the values that stand out from the far field. Or a wake would be the outlier in a wide stream.
Range survey(std::vector<float> values, double outliers, Spread& spread) {
  if (std::erase_if(values, [](float value) { return !std::isfinite(value); }) > 0) spread.has_not_finite = true;
  if (values.empty()) return {};
  for (const float value : values) spread.whole.include(value);
  const double far_field = ranked(values, std::ssize(values) / 2);
  const double faint = 0.05 * without_tails(values, 0.005 * static_cast<double>(values.size())).width();
  const auto disturbed =
      std::ranges::count_if(values, [&](float value) { return std::abs(value - far_field) >= faint; });
  return without_tails(values, outliers * static_cast<double>(disturbed));
}

Range survey(const std::vector<SliceImage>& images, std::size_t picture, double outliers, Spread& spread) {
  std::vector<float> values;
  for (const SliceImage& image : images) {
    for (std::size_t n = 0; n < image.solid.size(); ++n) {
      if (image.hides(picture, n)) {
        spread.has_body = true;
      } else {
        values.push_back(image.pictures[picture][n]);
      }
    }
  }
  return survey(std::move(values), outliers, spread);
}

ColourScale choose_scale(const Spread& spread, bool is_signed) {
  Range range = coloured_range(spread);
  const double round_off = round_off_of(range, spread);
  const bool is_flat = range.is_flat(round_off);
  range = without_round_off(range, round_off);
  if (!is_signed && spread.whole.low >= 0) range.low = std::max(range.low, 0.0);
  const bool diverging = is_signed && range.low <= 0 && range.high >= 0;
  if (diverging) range = {-range.magnitude(), range.magnitude()};
  if (!is_signed && range.low >= 0 && range.low < 0.1 * range.high) range.low = 0;
  if (!is_signed && range.magnitude() == 0) range.high = 1;  // a fluid at rest
  return {spread, ColourMap(diverging), linear_axis("", range), is_flat};
}

std::string colour_bar(const ColourScale& scale) {
  const Range& whole = scale.spread.whole;
  const auto arrow = [&](const char* side, double share) {
    return fmt::format("<i class='{}' style='background:{}'></i>", side, scale.map.css_colour(ColourMap::place(share)));
  };
  std::string arrows;
  if (whole.low < scale.axis.range.low) arrows += arrow("below", 0);
  if (whole.high > scale.axis.range.high) arrows += arrow("above", 1);
  std::string legend;
  if (scale.spread.has_body) legend += legend_entry(scale.map.css_colour(ColourMap::body), "body");
  if (scale.spread.has_not_finite) legend += legend_entry(scale.map.css_colour(ColourMap::not_finite), "not finite");
  if (scale.is_flat && whole.width() > 0) legend += "<span>uniform but for round-off</span>";
  if (!arrows.empty())
    legend += fmt::format("<span>extremes {} and {}</span>", text_html(number_text(whole.low, 3)),
                          text_html(number_text(whole.high, 3)));
  return fmt::format(
      "<div class='key'><div class='colour-bar' style='background:{}'>{}{}</div><div class='legend'>{}</div></div>",
      scale.map.css_gradient(), arrows, ticks_beneath(scale.axis), legend);
}

std::string image_url(const SliceImage& image, std::size_t picture, Index width, const ColourScale& scale,
                      Solids solids) {
  std::vector<std::uint8_t> pixels;
  pixels.reserve(image.solid.size());
  for (Index row = std::ssize(image.solid) / width - 1; row >= 0; --row) {
    for (Index n = row * width; n < (row + 1) * width; ++n) {
      if (!image.hides(picture, n)) {
        pixels.push_back(scale.place(image.pictures[picture][n]));
      } else {
        const bool is_drawn = solids == Solids::filled || borders_on_fluid(image.solid, n, width);
        pixels.push_back(is_drawn ? ColourMap::body : ColourMap::blank);
      }
    }
  }
  return png_url(pixels, static_cast<int>(width), scale.map.palette());
}

}  // namespace tacit::report
