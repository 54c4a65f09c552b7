#pragma once

#include <memory>
#include <vector>

#include "gpu/space.hpp"

namespace tacit::gpu {

/// Arrays in the kernels' memory, which last as long as this does.
class Arena {
 public:
  explicit Arena(Space space) : space_(space) {}

  template <class T = double>
  T* zeros(Index count) {
    return keep(space_.allocate<T>(count));
  }

  template <class T>
  const T* upload(const std::vector<T>& values) {
    return values.empty() ? nullptr : keep(space_.upload(values));
  }

 private:
  template <class T>
  T* keep(const Array<T>& array) {
    memory_.push_back(array.memory);
    return array.data();
  }

  Space space_;
  std::vector<std::shared_ptr<void>> memory_;
};

}  // namespace tacit::gpu
