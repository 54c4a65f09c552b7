#include "streams.hpp"

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>

#include "settings.hpp"

namespace cuda_emulator {

void Stream::enqueue(Work work) {
  if (end.is_capturing()) {
    end.nodes = {end.capture->add(std::move(work), end.nodes)};
  } else {
    end.job = submit(std::move(work), {end.job});
  }
}

void Stream::wait_for(const Position& event) {
  if (event.is_capturing()) {
    if (!end.is_capturing()) end = {end.job, event.capture, {}};  // a fork
    if (end.capture != event.capture) {
      end.capture->invalidate({cudaErrorStreamCaptureMerge, "a stream waited for an event of another capture"});
    }
    end.capture->require_valid();
    for (const int node : event.nodes) {
      if (std::find(end.nodes.begin(), end.nodes.end(), node) == end.nodes.end()) end.nodes.push_back(node);
    }
  } else if (!event.job && !event.capture) {
    // It was never recorded, which counts as done.
  } else if (end.is_capturing()) {
    end.capture->invalidate(
        {cudaErrorStreamCaptureIsolation, "a capturing stream waited for an event recorded outside its capture"});
  } else {
    require(!event.capture, cudaErrorCapturedEvent, "a stream waited for an event of a capture that has ended");
    end.job = submit(nullptr, {end.job, event.job});
  }
}

void Stream::forbid_capture(const char* what) const {
  if (!end.is_capturing()) return;
  end.capture->invalidate({cudaErrorStreamCaptureUnsupported, std::string(what) + " cannot be captured"});
}

void Stream::require_current_device() const {
  require(device == settings().current_device, cudaErrorInvalidResourceHandle,
          "the stream belongs to another device than the current one");
}

Stream& stream_of(cudaStream_t handle) {
  constexpr std::uintptr_t per_thread_stream = 2;  // after null and cudaStreamLegacy
  if (reinterpret_cast<std::uintptr_t>(handle) <= per_thread_stream) {
    forbid_during_capture("a function on the default stream");
    throw Failure{cudaErrorInvalidResourceHandle, "the default stream is not allowed; create one and name it"};
  }
  return lasting<Streams>().at(handle);
}

}  // namespace cuda_emulator
