// Sets up the arrays of a force that varies. Each function does nothing for a case without one.
#pragma once

#include "solvers/lbm/step/local_level.hpp"

namespace tacit::lbm {

/// Refuses a formula that has no value in a fluid cell, as does the next.
void write_force_profiles(LocalLevel& local);

/// Gives a fresh state the half step of force that a state holds after its collision.
void start_force(LocalLevel& local);

/// The same for buoyancy, once that has been written.
void start_buoyancy(LocalLevel& local);

/// After change_step(), which has scaled that half step as a velocity, though it goes with the ratio's square.
void rescale_force(LocalLevel& local, Index step, double ratio);

}  // namespace tacit::lbm
