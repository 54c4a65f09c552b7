// From the values of a picture to its colours.
#pragma once

#include "report/axis.hpp"
#include "report/colour_map.hpp"
#include "report/field_pictures.hpp"

namespace tacit::report {

/// What the values of one picture span.
struct Spread {
  Range whole;
  Range bulk;  ///< Without the few extremes of boundary layers and corners, which would take all the colours.
  bool has_body = false;
  bool has_not_finite = false;
};

/// Adds to `spread`, except for the bulk, which is returned.
Range survey(const std::vector<SliceImage>& images, std::size_t picture, Spread& spread);

/// One picture's colours, the same for all snapshots.
struct ColourScale {
  Spread spread;
  ColourMap map;
  Axis axis;
};

ColourScale choose_scale(const Spread& spread, bool is_signed);

std::string colour_bar(const ColourScale& scale);

std::string image_url(const SliceImage& image, std::size_t picture, Index width, const ColourScale& scale);

}  // namespace tacit::report
