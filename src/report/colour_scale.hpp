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

/// Adds to `spread`, except for the bulk, which is returned.
Range survey(const std::vector<SliceImage>& images, std::size_t picture, Spread& spread);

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
};

ColourScale choose_scale(const Spread& spread, bool is_signed);

std::string colour_bar(const ColourScale& scale);

std::string image_url(const SliceImage& image, std::size_t picture, Index width, const ColourScale& scale);

}  // namespace tacit::report
