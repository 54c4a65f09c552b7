// The shared-memory protocol.
//
// Each rank of a node owns a lane of D slots and a counter, and nobody else writes to them. All ranks number the steps
// of a ring alike, from 1. In step s some ranks each fill slot s mod D of their lane, and some read those slots.
//
//   writer:  wait until every counter >= s - D  (acquire)      reader:  wait until stamp == s  (acquire)
//            store the payload                  (plain)                 load the payload       (plain)
//            stamp = s                          (release)      all:     counter = s            (release)
//
// There is no data race in the C++ memory model:
// - A reader sees the whole payload. Only one store ever gives the stamp the value s, since 64 bits do not wrap and
//   nothing is reset. So the acquire load that sees s synchronises with that release store, and the payload's stores
//   happen before its loads.
// - A writer destroys nothing that is still being read. The slot was last used in a step t <= s - D. A rank stores a
//   count >= t only after its loads of step t, since it finishes steps in order. The writer's acquire load of such a
//   count synchronises with that store, so those loads happen before the new payload's stores. A remembered count
//   serves as well as a fresh one, because happens-before is transitive.
// - No stamp is missed: it stays s until the reader's own counter has reached s.
// Nothing relies on a store being seen before a later load, so no sequentially consistent fence is needed.
//
// Counters are stored only every D/4 steps, which keeps their cache lines quiet. That cannot block a writer for ever:
// once all ranks have finished step s - 1, every counter is at least s - D/4, which is enough even for a writer that
// keeps a few slots in reserve.
//
// The standard speaks of threads. It extends to processes because lock-free atomics are address-free.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <limits>

namespace tacit::collectives {

/// One rank's view of a ring, in memory that starts as zeros.
class Ring {
 public:
  using Step = std::uint64_t;
  static_assert(std::atomic_ref<Step>::is_always_lock_free);

  static constexpr std::size_t most_bytes_prefetched = 1024;
  /// A writer leaves so many slots free ahead of it, which it may therefore prefetch.
  static constexpr Step lookahead = 6;

  struct Shape {
    std::size_t depth;  ///< A power of two, at least 16.
    std::size_t payload_bytes;
    std::size_t payload_offset;  ///< In its slot, which begins with the stamp.

    constexpr std::size_t slot_bytes() const { return (payload_offset + payload_bytes + line - 1) / line * line; }
    constexpr std::size_t lane_bytes() const { return line + depth * slot_bytes(); }
  };

  Ring(Shape shape, std::byte* first_lane, std::size_t lane_stride, int lanes, int my_lane)
      : shape_(shape),
        slot_bytes_(shape.slot_bytes()),
        first_lane_(first_lane),
        lane_stride_(lane_stride),
        lanes_(lanes),
        my_lane_(my_lane) {}

  int lanes() const { return lanes_; }
  int my_lane() const { return my_lane_; }
  std::size_t payload_bytes() const { return shape_.payload_bytes; }

  /// The first of the next so many steps.
  Step take_steps(std::size_t count) {
    next_ += count;
    return next_ - count;
  }

  bool may_write(Step step) {
    if (step + lookahead <= all_finished_ + shape_.depth) return true;
    all_finished_ = std::numeric_limits<Step>::max();
    for (int lane = 0; lane < lanes_; ++lane)
      all_finished_ = std::min(all_finished_, word(start_of(lane)).load(std::memory_order_acquire));
    return step + lookahead <= all_finished_ + shape_.depth;
  }

  std::byte* payload(int lane, Step step) const { return slot(lane, step) + shape_.payload_offset; }
  void publish(Step step) const { word(slot(my_lane_, step)).store(step, std::memory_order_release); }
  bool is_published(int lane, Step step) const {
    return word(slot(lane, step)).load(std::memory_order_acquire) == step;
  }

  /// Asks for the cache lines of a short message, so that they travel between the cores together and not one by one.
  /// It must be inlined, since GCC drops the call of a function that only prefetches.
  template <bool ForWriting>
  [[gnu::always_inline]] void prefetch(int lane, Step step, std::size_t bytes) const {
    if (bytes > most_bytes_prefetched) return;
    for (std::size_t at = 0; at < shape_.payload_offset + bytes; at += 64)
      __builtin_prefetch(slot(lane, step) + at, ForWriting ? 1 : 0);
  }

  /// Every rank calls it for every step, in order, whether it took part or not.
  void finish(Step step) const {
    if ((step & (shape_.depth / 4 - 1)) == 0) word(start_of(my_lane_)).store(step, std::memory_order_release);
  }

 private:
  static constexpr std::size_t line = 128;  ///< Processors fetch cache lines in pairs.

  static std::atomic_ref<Step> word(std::byte* at) { return std::atomic_ref(*reinterpret_cast<Step*>(at)); }
  std::byte* start_of(int lane) const { return first_lane_ + lane * lane_stride_; }
  std::byte* slot(int lane, Step step) const {
    return start_of(lane) + line + (step & (shape_.depth - 1)) * slot_bytes_;
  }

  Shape shape_;
  std::size_t slot_bytes_;
  std::byte* first_lane_;
  std::size_t lane_stride_;
  int lanes_;
  int my_lane_;
  Step next_ = 1;
  Step all_finished_ = 0;
};

}  // namespace tacit::collectives
