// Runs the threads of one block. A fiber runs one thread after another, and a second is taken only when one must wait.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "cuda_runtime.h"
#include "fiber.hpp"

namespace cuda_emulator {

class Block {
 public:
  /// For the blocks of one launch, whose shape is in blockDim.
  void prepare(detail::AnyKernel kernel, detail::CallKernel call, const std::byte* arguments);

  /// Returns what went wrong, if anything did. Call `abandon` then, and also after a memory fault.
  std::optional<std::string> run();
  void abandon();

  // For the thread that is running.
  void wait_for_block(int line);
  std::uint64_t exchange_in_warp(unsigned mask, std::uint64_t bits, int source);
  detail::LaneGroup lane_group(int width);

 private:
  struct Thread {
    uint3 index;
    Fiber* fiber;  // while it waits
    unsigned mask;
    int source;
    std::uint64_t offered;
    std::uint64_t received;
  };

  /// One bit a lane.
  struct Warp {
    unsigned alive;
    unsigned waiting;
  };

  void begin();
  bool run_some_thread();
  void run_new_threads(Fiber& fiber);
  void finish_thread();
  void suspend();
  void release_barrier_if_full();
  void release_lanes_if_met(int warp, unsigned mask);
  void require_running() const;
  void fail(const std::string& cause);

  detail::AnyKernel kernel_ = nullptr;
  detail::CallKernel call_ = nullptr;
  const std::byte* arguments_ = nullptr;

  std::vector<Thread> threads_;
  std::array<Warp, 32> warps_{};
  std::vector<int> start_order_;  // shuffled for each launch, and entered at a random place for each block
  std::size_t next_start_ = 0;
  std::size_t unstarted_ = 0;
  std::size_t alive_ = 0;
  bool depth_first_ = false;

  int current_ = 0;
  Fiber* running_ = nullptr;
  std::vector<int> ready_;
  std::vector<int> at_barrier_;
  int barrier_line_ = 0;
  std::optional<std::string> failure_;

  std::deque<Fiber> fibers_;
  std::vector<Fiber*> idle_;
};

/// "(x, y, z)"
std::string to_text(uint3 index);

}  // namespace cuda_emulator
