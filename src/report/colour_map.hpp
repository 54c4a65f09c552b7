#pragma once

#include <cstdint>
#include <string>

#include "report/png.hpp"

namespace tacit::report {

/// Perceptually uniform colours for values, and three more for cells that have none.
class ColourMap {
 public:
  static constexpr std::uint8_t blank = 253;
  static constexpr std::uint8_t body = 254;
  static constexpr std::uint8_t not_finite = 255;

  /// A diverging map is neutral in the middle.
  explicit ColourMap(bool diverging);

  /// The place in the palette for a share of the range. Shares beyond 0 and 1 get the colours of the ends.
  static std::uint8_t place(double share);

  const Palette& palette() const { return palette_; }
  std::string css_colour(std::uint8_t place) const;
  std::string css_gradient() const;

 private:
  Palette palette_{};
};

}  // namespace tacit::report
