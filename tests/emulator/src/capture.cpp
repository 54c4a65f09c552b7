#include "capture.hpp"

#include <algorithm>
#include <utility>

namespace cuda_emulator {
namespace {

struct Active {
  std::vector<std::shared_ptr<Capture>> captures;
};

std::vector<std::shared_ptr<Capture>>& active_captures() { return lasting<Active>().captures; }

}  // namespace

std::shared_ptr<Capture> Capture::begin(cudaStream_t origin, cudaStreamCaptureMode mode) {
  auto capture = std::make_shared<Capture>();
  capture->origin_ = origin;
  capture->relaxed_ = mode == cudaStreamCaptureModeRelaxed;
  return active_captures().emplace_back(std::move(capture));
}

int Capture::add(Work work, std::vector<int> after) {
  require_valid();
  nodes_.push_back({std::move(work), std::move(after)});
  return static_cast<int>(nodes_.size()) - 1;
}

std::vector<GraphNode> Capture::end(const std::vector<int>& last) {
  std::erase_if(active_captures(), [this](const auto& capture) { return capture.get() == this; });
  require_valid();
  std::vector<bool> followed(nodes_.size());
  for (const int node : last) followed[node] = true;
  for (const GraphNode& node : nodes_) {
    for (const int earlier : node.after) followed[earlier] = true;
  }
  require(std::find(followed.begin(), followed.end(), false) == followed.end(), cudaErrorStreamCaptureUnjoined,
          "a forked stream did not rejoin the one that began the capture");
  return std::move(nodes_);
}

void Capture::invalidate(const Failure& failure) {
  if (!violation_) violation_ = failure.cause;
  throw Failure(failure);
}

void Capture::require_valid() const {
  if (violation_) throw Failure{cudaErrorStreamCaptureInvalidated, *violation_};
}

bool Capture::is_active() const {
  return std::any_of(active_captures().begin(), active_captures().end(),
                     [this](const auto& capture) { return capture.get() == this; });
}

void forbid_during_capture(const char* call, bool even_if_relaxed) {
  for (const auto& capture : active_captures()) {
    if (capture->is_relaxed() && !even_if_relaxed) continue;
    capture->invalidate({cudaErrorStreamCaptureUnsupported, std::string(call) + " was called during a capture"});
  }
}

void abandon_captures() { active_captures().clear(); }

}  // namespace cuda_emulator
