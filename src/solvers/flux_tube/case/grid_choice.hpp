// The grids that Tacit chooses where a case leaves keys of [grid] out, and the steps from one grid to the next.
#pragma once

#include <optional>
#include <string_view>

#include "solvers/flux_tube/case/tube_case.hpp"

namespace tacit::flux_tube {

/// The ways in which a grid can be improved.
enum class Refinement { v_max, mu, v, turns, z };
inline constexpr Index refinement_count = 5;

/// As in the case: "grid.z_points".
std::string_view key_of(Refinement way);
bool is_given(const TubeCase& tube, Refinement way);

/// In either method of a linear run.
inline bool has_grid_for_each_mode(const TubeCase& tube) {
  return tube.searches_grid() || tube.solves_for_eigenvalues();
}
/// Without shear the tube is periodic.
inline bool has_ends(const TubeCase& tube) { return tube.geometry.twist != 0; }
/// A uniform grid in v brings the start of a zonal flow back after 1/(Δv × this).
double echo_rate(const TubeCase& tube);

/// The case of one ky. Unless its turns are given, z counts from the turn in which its k⊥ is least.
TubeCase with_one_ky(TubeCase tube, Index j);

/// That of turbulence or of a zonal flow, which is not refined.
Resolution lasting_grid(const TubeCase& tube);
/// That, or else the one that a search starts from.
Resolution first_grid(const TubeCase& tube);

/// The most memory that the eigenvalue solver takes for one ky on this grid.
double eigenvalue_bytes(const TubeCase& tube, const Resolution& grid);
/// It refines no further.
inline constexpr double most_eigenvalue_bytes = 2e9;

/// For a further survey: with fewer pitch angles, and so many turns, or as many as the case and the limit of size
/// allow.
Resolution longer_grid(const TubeCase& tube, Index turns);
/// For collisions that smooth the distribution, and for which the eigenvalue solver pays with the cube of its
/// velocities.
Resolution collisional_grid(const TubeCase& tube);
/// On which the eigenvalue solver looks again, if its first grid has too few growing modes.
Resolution thorough_grid(const TubeCase& tube);

/// The next grid of a search. There is none where the case's own value, or the limit of size, has been reached.
std::optional<Resolution> next_grid(const TubeCase& tube, const Resolution& grid, Refinement way);

/// One to compare with, whatever the case gives: with fewer points, but longer in z or v. None if nothing can change.
std::optional<Resolution> other_grid(const TubeCase& tube, const Resolution& grid, Refinement way);

}  // namespace tacit::flux_tube
