#pragma once

#include <memory>
#include <vector>

#include "capture.hpp"
#include "handles.hpp"
#include "scheduler.hpp"

namespace cuda_emulator {

/// Where a stream has got to, or where an event was recorded: after a job or, in a capture, after some nodes.
struct Position {
  JobPointer job;
  std::shared_ptr<Capture> capture;
  std::vector<int> nodes;

  bool is_capturing() const { return capture && capture->is_active(); }
};

struct Stream {
  static constexpr const char* kind = "stream";
  int device;
  Position end{};

  /// Submits the work, or captures it.
  void enqueue(Work work);
  void wait_for(const Position& event);

  /// For calls that cannot be captured.
  void forbid_capture(const char* what) const;
  void require_current_device() const;
};

using Streams = Handles<cudaStream_t, Stream>;

/// Refuses the default streams.
Stream& stream_of(cudaStream_t handle);

}  // namespace cuda_emulator
