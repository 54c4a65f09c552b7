#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <span>

namespace tacit::collectives {

using Bytes = std::span<std::byte>;
using ConstBytes = std::span<const std::byte>;

/// A part of a buffer, in bytes.
struct Block {
  std::ptrdiff_t offset = 0;
  std::size_t size = 0;

  std::size_t end() const { return offset + size; }

  template <class Byte>
  std::span<Byte> of(Byte* buffer) const {
    return {buffer + offset, size};
  }
};

/// So many bytes, cut into pieces of which only the last may be short.
struct Pieces {
  std::size_t bytes;
  std::size_t piece_bytes;

  std::size_t count() const { return bytes <= piece_bytes ? 1 : (bytes + piece_bytes - 1) / piece_bytes; }

  /// Empty beyond the last.
  Block operator[](std::size_t n) const {
    const std::size_t begin = std::min(n * piece_bytes, bytes);
    return {static_cast<std::ptrdiff_t>(begin), std::min(piece_bytes, bytes - begin)};
  }
};

/// The data may be empty and null, or in its place already.
inline void copy_bytes(ConstBytes from, std::byte* to) {
  if (!from.empty() && from.data() != to) std::memcpy(to, from.data(), from.size());
}

}  // namespace tacit::collectives
