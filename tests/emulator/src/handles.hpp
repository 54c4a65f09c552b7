#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include "errors.hpp"

namespace cuda_emulator {

/// Handles are numbers that are never given out twice, so one that was destroyed is always recognised.
template <class Handle, class Object>
class Handles {
 public:
  Handle add(Object object) {
    const auto handle = reinterpret_cast<Handle>(next_++);  // NOLINT(performance-no-int-to-ptr)
    objects_.emplace(handle, std::move(object));
    return handle;
  }

  Object& at(Handle handle) {
    const auto found = objects_.find(handle);
    if (found != objects_.end()) return found->second;
    throw Failure{cudaErrorInvalidResourceHandle, std::string("the ") + Object::kind + " was destroyed or never made"};
  }

  void remove(Handle handle) {
    at(handle);
    objects_.erase(handle);
  }

 private:
  std::uintptr_t next_ = 0x100;  // clear of the toolkit's special streams
  std::map<Handle, Object> objects_;
};

}  // namespace cuda_emulator
