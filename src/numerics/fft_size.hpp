#pragma once

#include "core/vec3.hpp"

namespace tacit {

/// The least multiple of 4 from `least` on that has no prime factor above 5.
inline Index fast_fft_size(Index least) {
  for (Index size = round_up(least, 4);; size += 4) {
    Index rest = size;
    for (const Index prime : {2, 3, 5}) {
      while (rest % prime == 0) rest /= prime;
    }
    if (rest == 1) return size;
  }
}

}  // namespace tacit
