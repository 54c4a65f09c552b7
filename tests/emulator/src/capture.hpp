// A graph while streams are being captured into it, and the rules that hold meanwhile.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cuda_emulator/types.hpp"
#include "errors.hpp"
#include "scheduler.hpp"

namespace cuda_emulator {

struct GraphNode {
  Work work;
  std::vector<int> after;  ///< earlier nodes
};

class Capture {
 public:
  static std::shared_ptr<Capture> begin(cudaStream_t origin, cudaStreamCaptureMode mode);

  /// Returns the new node's number.
  int add(Work work, std::vector<int> after);

  /// Ends the capture even if it fails. Every node must come before one of the `last` nodes, or be one.
  std::vector<GraphNode> end(const std::vector<int>& last);

  /// Throws the failure, after which the capture can give no graph.
  [[noreturn]] void invalidate(const Failure& failure);
  void require_valid() const;

  cudaStream_t origin() const { return origin_; }
  bool is_relaxed() const { return relaxed_; }
  bool is_active() const;

 private:
  cudaStream_t origin_ = nullptr;
  bool relaxed_ = false;
  std::vector<GraphNode> nodes_;
  std::optional<std::string> violation_;
};

/// For calls that allocate, free, wait or query. Only a relaxed capture allows them, and only on other streams.
void forbid_during_capture(const char* call, bool even_if_relaxed = false);

void abandon_captures();

}  // namespace cuda_emulator
