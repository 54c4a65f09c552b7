#pragma once

#include "global/global_case.hpp"
#include "global/mesh.hpp"
#include "gpu/arena.hpp"

namespace tacit::global {

/// Completes a mesh that has its sizes, for these nodes in mu.
Mesh furnish(Mesh mesh, const GlobalCase& plasma, Range mu, gpu::Arena& tables);

}  // namespace tacit::global
