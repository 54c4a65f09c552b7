// The tables [[opening]] of a case.
#pragma once

#include "run/solver.hpp"
#include "solvers/lbm/case/flow_case.hpp"

namespace tacit::lbm {

std::vector<std::string> opening_keys();

/// With no more than their tables and their meshes' tables, which is what preparing a mesh needs.
std::vector<Opening> list_openings(const CaseFile& file);

/// The case's bodies and faces must have been read, and its openings listed and named.
void read_openings(FlowCase& flow);

void add_state_keys(const Opening& opening, const Units& units, std::vector<StateKey>& keys);

/// "centre (0, 0, 1), normal (0, 0, 1), area 0.0314". The arguments are in cells.
std::string describe_aperture(double area, Point centre, Point normal, const Units& units);
std::string describe_hole(const surface::Hole& hole, const Units& units);

}  // namespace tacit::lbm
