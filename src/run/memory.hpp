#pragma once

#include <filesystem>
#include <string>

namespace tacit {

/// What a rank takes besides its solver's arrays: libraries, MPI and the buffers of output.
inline constexpr double program_bytes = 40e6;
/// The part of that which is not yet taken when a case is checked.
inline constexpr double output_bytes = 20e6;
/// What each of several ranks takes in addition, for MPI and to pass cells on for output.
inline constexpr double exchange_bytes = 12e6;

/// What can still be allocated, and why no more.
struct FreeMemory {
  double bytes;
  std::string limit;  ///< Empty if it is the hardware.

  /// "has 1.2 GB free (1200000000 bytes) under ulimit -v"
  std::string description() const;
};

/// For all its processes together: the least that the machine and this one's control groups have left. A cache that
/// can be reclaimed is free. `root` is where /proc and /sys lie.
FreeMemory free_memory_of_node(const std::filesystem::path& root = "/");
/// Under `ulimit -v` and `ulimit -d`.
FreeMemory free_memory_of_process();
/// The lesser of the two.
FreeMemory free_memory();
inline double available_memory_bytes() { return free_memory().bytes; }

/// The most that this process has held so far, with or without what it shares with others.
double peak_memory_bytes(bool with_shared);

}  // namespace tacit
