// Where fluid touches an aperture, and which.
#pragma once

#include <set>

#include "geometry/bodies/fluid_components.hpp"
#include "solvers/lbm/case/flow_case.hpp"

namespace tacit::lbm {

/// Evenly spread, and a few cells apart at most.
std::vector<Point> points_on(const surface::Aperture& aperture, int dimensions);

Medium medium_at(Point point, const FlowCase& flow, const Geometry& geometry);

/// Of the points at some distance in front of an aperture.
double wetted_share(const surface::Aperture& aperture, double distance, const FlowCase& flow, const Geometry& geometry);

/// The numbers of those in front of it. Their runs must be listed.
std::set<std::size_t> components_at(const surface::Aperture& aperture,
                                    std::span<const bodies::FluidComponent> components, int dimensions,
                                    const Geometry& geometry);

}  // namespace tacit::lbm
