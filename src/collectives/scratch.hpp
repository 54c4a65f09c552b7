#pragma once

#include <cstddef>
#include <memory>
#include <new>

namespace tacit::collectives {

/// Uninitialised memory that is kept for the next use.
class Scratch {
 public:
  /// What it held is lost if it must grow.
  std::byte* at_least(std::size_t bytes) {
    if (bytes > size_) {
      release();
      memory_.reset(::operator new(bytes));
      size_ = bytes;
    }
    return static_cast<std::byte*>(memory_.get());
  }

  void release() {
    memory_.reset();
    size_ = 0;
  }

 private:
  struct Delete {
    void operator()(void* memory) const { ::operator delete(memory); }
  };

  std::unique_ptr<void, Delete> memory_;
  std::size_t size_ = 0;
};

}  // namespace tacit::collectives
