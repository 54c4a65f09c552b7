#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace tacit::report {

using Colour = std::array<std::uint8_t, 3>;
using Palette = std::array<Colour, 256>;

/// A PNG as a data: URL. Pixels run row by row from the top, and are places in a palette or colours.
std::string png_url(const std::vector<std::uint8_t>& pixels, int width, const Palette& palette);
std::string png_url(const std::vector<Colour>& pixels, int width);

}  // namespace tacit::report
