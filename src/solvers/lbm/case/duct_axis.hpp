#pragma once

#include "solvers/lbm/case/cross_section.hpp"

namespace tacit::lbm {

/// The direction in which a duct leads away from an opening that cuts it at a slant. There is none if the cut is nearly
/// square, or if the opening leads into a wider space, as a vent does.
std::optional<Point> slanted_axis(const CrossSection& section, int dimensions,
                                  const std::function<Medium(Point)>& medium);

}  // namespace tacit::lbm
