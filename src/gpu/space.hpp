#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "core/page_array.hpp"
#include "gpu/device.hpp"

namespace tacit::gpu {

/// The memory in which a rank's kernels work: its GPU's if it has one, otherwise the host's.
struct Space {
  Device* device = nullptr;

  /// Filled with zeros, and aligned for any SIMD type.
  template <class T>
  Array<T> allocate(Index size) const {
    return device != nullptr ? device->allocate<T>(size) : Array<T>{map_pages(size * sizeof(T)), size};
  }

  template <class T>
  Array<T> upload(const std::vector<T>& values) const {
    Array<T> array = allocate<T>(std::ssize(values));
    copy(array.data(), values.data(), array.size);
    return array;
  }

  template <class T>
  std::vector<T> download(const T* values, Index count) const {
    std::vector<T> on_host(count);
    copy(on_host.data(), values, count);
    return on_host;
  }

  /// Between steps. Either side may be the host's.
  template <class T>
  void copy(T* to, const T* from, Index count) const {
    if (count == 0) return;
    if (device != nullptr) return device->copy_now(to, from, count * sizeof(T));
    std::copy_n(from, count, to);
  }
};

}  // namespace tacit::gpu
