#pragma once

#include <filesystem>

#include "solvers/lbm/step/scalar_transport.hpp"

namespace tacit::lbm {

/// From the case's formulas, or from a snapshot for the scalars that it holds. The populations must have been written,
/// and their links are still to be saved. All ranks call it together. Throws an InputError.
void start_scalars(ScalarTransport& transport, const std::optional<std::filesystem::path>& snapshot);

}  // namespace tacit::lbm
