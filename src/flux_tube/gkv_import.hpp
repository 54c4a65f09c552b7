#pragma once

#include <filesystem>
#include <string>

#include "core/vec3.hpp"

namespace tacit::flux_tube {

/// GKV has its sizes compiled in, so its namelist has none. 0 asks for the default.
struct GkvGrid {
  Index kx_modes = 0;      ///< 2 nx + 1
  Index ky_modes = 13;     ///< global_ny + 1
  Index z_points = 0;      ///< 2 global_nz
  Index vpar_points = 48;  ///< 2 global_nv
  Index mu_points = 16;    ///< global_nm + 1
};

/// The case that does what a namelist of GKV f0.61 to f0.65 does. Throws an InputError that names what it cannot do.
std::string import_gkv(const std::filesystem::path& namelist, const GkvGrid& grid);

}  // namespace tacit::flux_tube
