// The API of streams and events.
#include <chrono>

#include "cuda_runtime.h"
#include "settings.hpp"
#include "streams.hpp"

using namespace cuda_emulator;

namespace {

struct Event {
  static constexpr const char* kind = "event";
  int device;
  bool timed;
  Position recorded{};
};

Handles<cudaEvent_t, Event>& events() { return lasting<Handles<cudaEvent_t, Event>>(); }

/// The job that the host may wait for or ask about.
JobPointer last_job(cudaStream_t handle, const char* call) {
  const Stream& stream = stream_of(handle);
  stream.forbid_capture(call);
  forbid_during_capture(call);
  return stream.end.job;
}

JobPointer last_job(cudaEvent_t handle, const char* call) {
  const Position& recorded = events().at(handle).recorded;
  if (recorded.capture) {
    recorded.capture->invalidate({cudaErrorCapturedEvent, std::string(call) + " was given a captured event"});
  }
  forbid_during_capture(call);
  return recorded.job;
}

}  // namespace

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return api_call([&] {
    require(stream != nullptr && flags <= cudaStreamNonBlocking, cudaErrorInvalidValue,
            "a null result or unknown flags");
    *stream = lasting<Streams>().add({.device = settings().current_device});
  });
}

// A priority is only a hint, so every order stays legal.
cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int /*priority*/) {
  return cudaStreamCreateWithFlags(stream, flags);
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return release_call([&] {
    const Position end = stream_of(stream).end;
    lasting<Streams>().remove(stream);
    if (end.is_capturing() && end.capture->origin() == stream) end.capture->end(end.nodes);
  });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return api_call([&] { run_until_done(last_job(stream, "cudaStreamSynchronize")); });
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
  return query_call([&] { return poll(last_job(stream, "cudaStreamQuery")); });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
  return api_call([&] {
    require(flags == cudaEventWaitDefault, cudaErrorInvalidValue, "unknown flags");
    stream_of(stream).wait_for(events().at(event).recorded);
  });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  return api_call([&] {
    require(event != nullptr && flags <= (cudaEventBlockingSync | cudaEventDisableTiming), cudaErrorInvalidValue,
            "a null result or unknown flags");
    *event = events().add({.device = settings().current_device, .timed = (flags & cudaEventDisableTiming) == 0});
  });
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return release_call([&] { events().remove(event); });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return api_call([&] {
    Stream& queue = stream_of(stream);
    Event& marker = events().at(event);
    require(marker.device == queue.device, cudaErrorInvalidResourceHandle, "the event and stream are on two devices");
    if (queue.end.is_capturing()) {
      queue.end.capture->require_valid();
      marker.recorded = {nullptr, queue.end.capture, queue.end.nodes};
    } else {
      queue.enqueue(nullptr);
      marker.recorded = {queue.end.job, nullptr, {}};
    }
  });
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  return query_call([&] { return poll(last_job(event, "cudaEventQuery")); });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return api_call([&] { run_until_done(last_job(event, "cudaEventSynchronize")); });
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  return query_call([&] {
    require(milliseconds != nullptr, cudaErrorInvalidValue, "a null result");
    const JobPointer first = last_job(start, "cudaEventElapsedTime");
    const JobPointer second = last_job(end, "cudaEventElapsedTime");
    require(first && second, cudaErrorInvalidResourceHandle, "an event was never recorded");
    require(events().at(start).timed && events().at(end).timed, cudaErrorInvalidResourceHandle,
            "an event was created with cudaEventDisableTiming");
    if (!first->done || !second->done) return false;
    *milliseconds = std::chrono::duration<float, std::milli>(second->finished_at - first->finished_at).count();
    return true;
  });
}
