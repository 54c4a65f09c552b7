// The keys of the temperature and of the tables [[scalar]], wherever they stand in a case.
#pragma once

#include "run/solver.hpp"
#include "solvers/lbm/case/scalars.hpp"

namespace tacit::lbm {

std::vector<std::string> scalar_keys();

/// Null if the case has none. It needs its fluid, faces, openings and bodies.
std::shared_ptr<Scalars> read_scalars(const CaseFile& file, const FlowCase& flow);

void add_scalar_state_keys(const FlowCase& flow, const CaseFile& file, std::vector<StateKey>& keys);

/// For people: a heading and a line each.
void describe_scalars(const FlowCase& flow, std::vector<std::pair<std::string, std::string>>& facts);

}  // namespace tacit::lbm
