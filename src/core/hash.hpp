#pragma once

#include <bit>
#include <cstdint>

namespace tacit {

/// The finaliser of SplitMix64 (Steele, Lea and Flood 2014): each input bit changes every output bit.
constexpr std::uint64_t mix_bits(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
  return bits ^ (bits >> 31U);
}

/// Summed modulo 2^64 over an array, these give a hash that does not depend on who holds which element.
constexpr std::uint64_t hash_element(std::uint64_t global_index, double value) {
  return mix_bits(mix_bits(global_index + 0x9e3779b97f4a7c15U) ^ std::bit_cast<std::uint64_t>(value));
}

}  // namespace tacit
