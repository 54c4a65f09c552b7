// What field files and checkpoints have in common. All ranks make each call together.
#pragma once

#include <mpi.h>

#include <filesystem>
#include <functional>
#include <string_view>

#include "core/global_array.hpp"

namespace tacit {

/// Has `write` make a file of these arrays under another name, and then gives it this one. On failure it removes the
/// file and throws a std::runtime_error, perhaps on one rank alone, that ends with the remedy.
/// A lack of space that can be foreseen is a WriteError.
void write_together(const std::filesystem::path& path, const std::vector<GlobalArray>& arrays, MPI_Comm ranks,
                    std::string_view remedy, const std::function<void(const std::filesystem::path& temporary)>& write);

/// Calls `visit` equally often on all ranks: with each of this rank's slabs, and then with empty ones.
void for_each_slab_together(const GlobalArray& array, MPI_Comm ranks,
                            const std::function<void(const Box& slab, std::span<const double> values)>& visit);

}  // namespace tacit
