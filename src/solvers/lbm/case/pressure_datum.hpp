// The lattice holds only the part of the pressure that moves the fluid, since it pays for pressure with density.
// The level and the hydrostatic part are taken off what a case gives, and added to what a run reports.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "geometry/bodies/geometry.hpp"

namespace tacit::lbm {

struct CaseFormula;
struct FlowCase;

/// Pressures are in the case's units, and places in cells of the coarsest level.
struct PressureDatum {
  /// The open face whose pressure is the level, at all times.
  std::optional<int> face;
  double level = 0;  ///< At the start.
  Point anchor;      ///< Where the datum is at its level.
  Point gradient;    ///< Per cell: what the fluid's weight brings about without any motion.
  /// The middle of each open face's fluid.
  std::array<std::optional<Point>, 6> open_faces;
  double initial_level = 0;  ///< Of the initial pressure, whose shape alone counts.

  /// What a temperature that changes with the height adds to that weight.
  struct Layers {
    int axis = 0;
    double spacing = 1;
    std::vector<double> pressures;

    double at(Point place) const;
  };
  Layers layers;

  bool has_weight() const { return gradient != Point{} || !layers.pressures.empty(); }
  double hydrostatic(Point place) const {
    const double linear = dot(gradient, place - anchor);
    return layers.pressures.empty() ? linear : linear + (layers.at(place) - layers.at(anchor));
  }
  /// A bound on that, in a box of this size.
  double most_hydrostatic(Index3 size) const;
  double at_start(Point place) const { return level + hydrostatic(place); }

  /// The hydrostatic part within a formula. One that ignores a coordinate gives the pressure at the height of
  /// `middle`, and the fluid's weight adds to it above and below.
  double hydrostatic_in(const CaseFormula& pressure, Point middle, Point place) const;
};

/// `acceleration` is the case's.
PressureDatum choose_datum(const FlowCase& flow, Point acceleration, const bodies::Geometry& geometry);

/// How far the level has risen since the start.
double rise_of_level(const FlowCase& flow, double time);

/// What an open face holds in its middle at some time, less the datum.
double face_pressure(FlowCase& flow, int face, double time);

}  // namespace tacit::lbm
