// Refuses openings that no flow can pass, and warns of the holes that none names.
#pragma once

#include <bitset>

#include "geometry/bodies/fluid_components.hpp"
#include "solvers/lbm/case/flow_case.hpp"

namespace tacit::lbm {

void warn_of_unnamed_holes(const FlowCase& flow, std::vector<std::string>& warnings);

/// Flow round a body that has all the openings is more likely a forgotten key than meant.
void check_side_of_vessel(const FlowCase& flow);

/// Where only given flow rates pass, they must balance at all times.
void check_balance_of_flow_rates(const FlowCase& flow, const Geometry& geometry);

/// Returns for each component, whose runs must be listed, whether it touches an opening. `open_faces` are those of the
/// box that fluid passes. Finer levels may open a gap that the components do not have.
std::vector<bool> check_paths_of_openings(const FlowCase& flow, const Geometry& geometry,
                                          std::span<const bodies::FluidComponent> components, std::bitset<6> open_faces,
                                          bool has_finer_levels, std::vector<std::string>& warnings);

}  // namespace tacit::lbm
