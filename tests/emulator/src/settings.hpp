// What the environment and emulator.hpp control, and the one source of randomness.
#pragma once

#include <cstddef>
#include <cstdint>

#include "emulator.hpp"

namespace cuda_emulator {

struct Settings {
  std::uint64_t random_state;
  int device_count;
  std::size_t device_memory;
  std::int64_t kernels_until_fault;  ///< 0 for never
  bool protection_keys;
  int current_device = 0;
  Counters counters{};
};

Settings& settings();

/// A seeded draw from 0 … count − 1, the same with every standard library.
std::size_t random_below(std::size_t count);

inline bool coin_toss() { return random_below(2) == 0; }

}  // namespace cuda_emulator
