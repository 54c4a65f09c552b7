// An operation is a short pipeline of stages, such as: combine within the node, exchange between nodes, spread within
// the node. Each is a coroutine that follows the one before it through the buffer, so all work at once on a long
// message.
#pragma once

#include <array>
#include <coroutine>
#include <limits>
#include <vector>

#include "collectives/messages.hpp"
#include "collectives/scratch.hpp"

// In a unity build, GCC takes a coroutine's frame for a type of a header, which should not hold a file's private types.
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wsubobject-linkage"
#endif

namespace tacit::collectives {

constexpr std::size_t everything = std::numeric_limits<std::size_t>::max();

/// A place in the pipeline, with all the memory that its coroutine needs.
struct Stage {
  static constexpr std::size_t segments_in_flight = 4;

  /// Whether the stage before has finished with the first so many bytes.
  bool may_touch(std::size_t bytes) const { return before == nullptr || before->done >= bytes; }
  bool finished() const { return done == everything; }

  const Stage* before = nullptr;
  std::size_t done = everything;  ///< The bytes that this stage has finished with.
  std::coroutine_handle<> coroutine;
  Scratch frame;
  Scratch scratch;
  std::vector<int> children;
  std::array<Messages, segments_in_flight> incoming;
  std::array<Messages, segments_in_flight> outgoing;
};

/// Returned by a coroutine whose first argument is its Stage. It runs at once, until it awaits `next_poll`.
struct Started {};

constexpr std::suspend_always next_poll;

class StagePromise {
 public:
  template <class... Rest>
  explicit StagePromise(Stage& stage, const Rest&... /*rest*/) : stage_(stage) {}

  template <class... Rest>
  [[gnu::always_inline]] static void* operator new(std::size_t bytes, Stage& stage, const Rest&... /*rest*/) {
    return stage.frame.at_least(bytes);
  }
  static void operator delete(void* /*frame*/) {}  // NOLINT(misc-new-delete-overloads): the stage keeps the memory

  Started get_return_object() {
    stage_.done = 0;
    stage_.coroutine = std::coroutine_handle<StagePromise>::from_promise(*this);
    return {};
  }
  void return_void() { stage_.done = everything; }

  // NOLINTBEGIN(readability-convert-member-functions-to-static): the language calls these on the promise
  std::suspend_never initial_suspend() { return {}; }
  std::suspend_never final_suspend() noexcept { return {}; }
  void unhandled_exception() { throw; }
  // NOLINTEND(readability-convert-member-functions-to-static)

 private:
  Stage& stage_;
};

}  // namespace tacit::collectives

template <class... Rest>
struct std::coroutine_traits<tacit::collectives::Started, tacit::collectives::Stage&, Rest...> {
  using promise_type = tacit::collectives::StagePromise;
};
