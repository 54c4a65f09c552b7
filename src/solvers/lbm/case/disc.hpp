// Openings that are discs. One may lie on a wall, cut through a vessel, or stand free in the fluid.
#pragma once

#include "solvers/lbm/case/flow_case.hpp"

namespace tacit::lbm {

/// In cells. In two dimensions it is a line, which reaches by `radius` to either side.
struct Disc {
  Point centre;
  Point normal;
  double radius;
};

/// The aperture faces the fluid, as far as that is known yet.
struct OpeningPlace {
  surface::Aperture aperture;
  std::optional<Disc> disc;
  bool has_fluid_behind = false;
};

/// Anticlockwise about the normal, with the area of the circle.
std::vector<Point> outline_of(const Disc& disc, int dimensions);

/// Puts it on a wall that it nearly lies on, and makes it fill a vessel that it nearly fills.
OpeningPlace read_disc(const Setting& table, const FlowCase& flow, const Geometry& geometry);

}  // namespace tacit::lbm
