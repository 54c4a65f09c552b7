// A mesh is prepared once for as long as anything holds it, and once for all ranks of a node.
#pragma once

#include "run/solver.hpp"
#include "solvers/lbm/case/faceted_body.hpp"

namespace tacit::lbm {

/// Of a body with facets, in cells. Only the flow's domain counts. Throws an InputError.
std::shared_ptr<const surface::Surface> stored_surface(const Setting& body, const FlowCase& flow);

/// As measure_extent(), which it calls once.
surface::Bounds stored_extent(const Setting& body);

/// Of a body's shape.
const PreparedMesh& stored_mesh(const Faceted& shape);

/// See SolverKind::share_inputs.
std::shared_ptr<const void> share_geometry(const CaseFile& file, const Communicator& node);

MeshMemory mesh_memory(const FlowCase& flow);

}  // namespace tacit::lbm
