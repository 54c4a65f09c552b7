#include "report/colour_map.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace tacit::report {
namespace {

constexpr int intervals = 16;
constexpr int last_place = 252;  // even, so that the middle of the range has a colour of its own
using ControlPoints = std::array<std::uint32_t, intervals + 1>;

// Both are sampled evenly from Matplotlib's tables.
/// Viridis, by Nathaniel Smith, Stéfan van der Walt and Eric Firing (CC0).
constexpr ControlPoints viridis{0x440154, 0x48186a, 0x472d7b, 0x424086, 0x3b528b, 0x33638d,
                                0x2c728e, 0x26828e, 0x21918c, 0x1fa088, 0x28ae80, 0x3fbc73,
                                0x5ec962, 0x84d44b, 0xaddc30, 0xd8e219, 0xfde725};
/// Kenneth Moreland's cool-to-warm map.
constexpr ControlPoints cool_to_warm{0x3b4cc0, 0x4e68d8, 0x6282ea, 0x779af7, 0x8db0fe, 0xa3c2fe,
                                     0xb9d0f9, 0xccd9ed, 0xdddcdc, 0xecd3c5, 0xf5c4ac, 0xf7b093,
                                     0xf4987a, 0xeb7d62, 0xdd5f4b, 0xca3b37, 0xb40426};

Colour interpolate(const ControlPoints& points, double share) {
  const int below = std::min(static_cast<int>(share * intervals), intervals - 1);
  const double weight = share * intervals - below;
  Colour colour{};
  for (unsigned channel = 0; channel < 3; ++channel) {
    const auto level = [&](int point) { return static_cast<double>(points[point] >> (16 - 8 * channel) & 0xffU); };
    colour[channel] = static_cast<std::uint8_t>(std::lround(std::lerp(level(below), level(below + 1), weight)));
  }
  return colour;
}

}  // namespace

ColourMap::ColourMap(bool diverging) {
  for (int n = 0; n <= last_place; ++n)
    palette_[n] = interpolate(diverging ? cool_to_warm : viridis, static_cast<double>(n) / last_place);
  palette_[blank] = {255, 255, 255};
  palette_[body] = diverging ? Colour{45, 49, 56} : Colour{200, 203, 208};
  palette_[not_finite] = {255, 0, 255};
}

std::uint8_t ColourMap::place(double share) {
  return static_cast<std::uint8_t>(std::lround(last_place * std::clamp(share, 0.0, 1.0)));
}

std::string ColourMap::css_colour(std::uint8_t place) const {
  return fmt::format("#{:02x}{:02x}{:02x}", palette_[place][0], palette_[place][1], palette_[place][2]);
}

std::string ColourMap::css_gradient() const {
  std::string css = "linear-gradient(90deg";
  for (int n = 0; n <= intervals; ++n) css += "," + css_colour(place(static_cast<double>(n) / intervals));
  return css + ")";
}

}  // namespace tacit::report
