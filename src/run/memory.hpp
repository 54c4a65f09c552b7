#pragma once

namespace tacit {

/// What a rank takes besides its solver's arrays: libraries, MPI and the buffers of output.
inline constexpr double program_bytes = 40e6;

/// What this process could still allocate: the least of the machine's free memory and its control groups' limits.
double available_memory_bytes();

/// The most that this process has held so far.
double peak_memory_bytes();

}  // namespace tacit
