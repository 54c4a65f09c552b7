#pragma once

#include <sys/mman.h>

#include <boost/context/fiber.hpp>
#include <cstddef>
#include <memory>
#include <utility>

#include "errors.hpp"

namespace cuda_emulator {

/// A stack on which a function runs that never returns. Destroying it unwinds nothing, as suits a kernel that faulted.
class Fiber {
 public:
  /// Stacks are staggered by `number`, or their tops would all compete for the same cache lines.
  template <class Body>
  Fiber(std::size_t number, Body body)
      : pages_(mmap(nullptr, guard_bytes + stack_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0)) {
    if (pages_ == MAP_FAILED) die("no memory for a thread's stack");
    std::byte* bottom = static_cast<std::byte*>(pages_) + guard_bytes;
    if (mprotect(bottom, stack_bytes, PROT_READ | PROT_WRITE) != 0) die("no memory for a thread's stack");
    const auto enter = [this, body](boost::context::fiber&& caller) {
      other_side_ = std::move(caller);
      body(*this);
      return std::move(other_side_);
    };
    std::construct_at(&other_side_, std::allocator_arg, GivenStack{bottom, stack_bytes - number % 64 * 320}, enter);
  }
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;
  ~Fiber() { munmap(pages_, guard_bytes + stack_bytes); }

  /// From outside, runs the fiber; from inside, goes back to where that was called.
  void switch_sides() { other_side_ = std::move(other_side_).resume(); }

 private:
  static constexpr std::size_t stack_bytes = std::size_t{576} << 10;  // a GPU thread may have 512 KB
  static constexpr std::size_t guard_bytes = std::size_t{64} << 10;

  struct GivenStack {
    std::byte* bottom;
    std::size_t bytes;

    boost::context::stack_context allocate() const {
      boost::context::stack_context stack;
      stack.sp = bottom + bytes;
      stack.size = bytes;
      return stack;
    }
    void deallocate(boost::context::stack_context& /*stack*/) const {}
  };

  void* pages_;
  union {  // keeps Boost's destructor, which would unwind the stack, from running
    boost::context::fiber other_side_;
  };
};

}  // namespace cuda_emulator
