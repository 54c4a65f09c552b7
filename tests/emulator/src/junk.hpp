// What memory holds before it is written.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace cuda_emulator {

/// A NaN as a double and as two floats, and a wild index or pointer. As a double it signals, so arithmetic changes it.
inline constexpr std::uint64_t junk_word = 0x7ff7dead'7fa5dead;

inline constexpr std::size_t junk_run = 4096;

/// `junk_run` bytes of junk, in step with the alignment of the address.
inline const std::byte* junk_for(const std::byte* address) {
  static constexpr auto words = [] {
    std::array<std::uint64_t, junk_run / sizeof(junk_word) + 1> filled{};
    filled.fill(junk_word);
    return filled;
  }();
  return reinterpret_cast<const std::byte*>(words.data()) +
         reinterpret_cast<std::uintptr_t>(address) % sizeof(junk_word);
}

inline void fill_with_junk(std::byte* start, std::size_t bytes) {
  for (std::size_t done = 0; done < bytes; done += junk_run) {
    std::memcpy(start + done, junk_for(start), std::min(junk_run, bytes - done));
  }
}

inline bool is_junk(const std::byte* start, std::size_t bytes) {
  for (std::size_t done = 0; done < bytes; done += junk_run) {
    if (std::memcmp(start + done, junk_for(start), std::min(junk_run, bytes - done)) != 0) return false;
  }
  return true;
}

}  // namespace cuda_emulator
