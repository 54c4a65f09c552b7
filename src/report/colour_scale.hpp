// From the values of a picture to its colours.
#pragma once

#include "report/axis.hpp"
#include "report/colour_map.hpp"
#include "report/field_pictures.hpp"

namespace tacit::report {

/// What the values of one picture span.
struct Spread {
  Range whole;
  Range bulk;            ///< Without the few extremes of boundary layers and corners, which would take all the colours.
  double round_off = 0;  ///< Of the values, where it is known.
  bool has_body = false;
  bool has_not_finite = false;
};

/// How much of a picture's values may lie beyond each end of the bulk, by its entry in the list of plots.
double outlier_share(const JsonNode& picture);

// These add to `spread`, except for the bulk, which is returned.
Range survey(std::vector<float> values, double outliers, Spread& spread);
Range survey(const std::vector<SliceImage>& images, std::size_t picture, double outliers, Spread& spread);

/// What the largest values leave in cells that should hold 0.
inline double round_off_of_extremes(const Spread& spread) {
  return spread.whole.empty() ? 0 : round_off_share * spread.whole.magnitude();
}

/// One picture's colours, the same for all snapshots.
struct ColourScale {
  Spread spread;
  ColourMap map;
  Axis axis;
  bool is_flat;  ///< The values differ by round-off at most.

  /// In the palette.
  std::uint8_t place(double value) const {
    return std::isfinite(value) ? ColourMap::place(axis.share(value)) : ColourMap::not_finite;
  }
};

ColourScale choose_scale(const Spread& spread, bool is_signed);

std::string colour_bar(const ColourScale& scale);

/// Around a vessel all is solid, and so only its wall is drawn.
enum class Solids { filled, outlined };

std::string image_url(const SliceImage& image, std::size_t picture, Index width, const ColourScale& scale,
                      Solids solids = Solids::filled);

}  // namespace tacit::report
