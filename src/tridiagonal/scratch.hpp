#pragma once

#include <array>
#include <cstddef>

#include "core/vec3.hpp"

namespace tacit::tridiagonal {

/// Uninitialised memory, aligned for SIMD. A little is on the stack. More is borrowed from a store that the thread
/// keeps between calls, so that a call which is repeated allocates nothing.
class Scratch {
 public:
  explicit Scratch(Index bytes) : data_(bytes <= std::ssize(local_) ? local_.data() : borrow(bytes)) {}
  ~Scratch() {
    if (data_ != local_.data()) give_back();
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  template <class T>
  T* as() const {
    return static_cast<T*>(data_);
  }

 private:
  static void* borrow(Index bytes);
  static void give_back();

  alignas(64) std::array<std::byte, 1 << 16> local_;
  void* data_;
};

}  // namespace tacit::tridiagonal
