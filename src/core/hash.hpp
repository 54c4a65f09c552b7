#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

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

inline std::uint64_t hash_bytes(std::string_view bytes) {
  std::uint64_t hash = bytes.size();
  for (std::size_t at = 0; at < bytes.size(); at += sizeof hash) {
    std::uint64_t word = 0;
    std::memcpy(&word, &bytes[at], std::min(sizeof word, bytes.size() - at));
    hash = mix_bits(hash ^ word);
  }
  return hash;
}

}  // namespace tacit
