// The API of capture and graphs.
#include <vector>

#include "cuda_runtime.h"
#include "settings.hpp"
#include "streams.hpp"

using namespace cuda_emulator;

namespace {

struct Graph {
  static constexpr const char* kind = "graph";
  std::vector<GraphNode> nodes;
};

struct Executable {
  static constexpr const char* kind = "executable graph";
  std::vector<GraphNode> nodes;
  JobPointer last_launch{};
};

Handles<cudaGraph_t, Graph>& graphs() { return lasting<Handles<cudaGraph_t, Graph>>(); }
Handles<cudaGraphExec_t, Executable>& executables() { return lasting<Handles<cudaGraphExec_t, Executable>>(); }

/// Returns a job that is done when all the nodes are.
JobPointer submit_nodes(const std::vector<GraphNode>& nodes, const JobPointer& start) {
  std::vector<JobPointer> jobs;
  jobs.reserve(nodes.size());
  for (const GraphNode& node : nodes) {
    std::vector<JobPointer> after{start};
    for (const int earlier : node.after) after.push_back(jobs[earlier]);
    jobs.push_back(submit(node.work, after));
  }
  std::erase_if(jobs, [](const JobPointer& job) { return !job->successors.empty(); });
  jobs.push_back(start);
  return submit(nullptr, jobs);
}

}  // namespace

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
  return api_call([&] {
    require(stream != nullptr, cudaErrorStreamCaptureUnsupported, "the default stream cannot be captured");
    Position& end = stream_of(stream).end;
    require(!end.is_capturing(), cudaErrorIllegalState, "the stream is being captured already");
    end = {end.job, Capture::begin(stream, mode), {}};
  });
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  return release_call([&] {
    require(graph != nullptr, cudaErrorInvalidValue, "a null result");
    *graph = nullptr;
    const Position& end = stream_of(stream).end;
    require(end.is_capturing(), cudaErrorIllegalState, "the stream is not being captured");
    if (end.capture->origin() != stream) {
      end.capture->invalidate({cudaErrorStreamCaptureUnmatched, "cudaStreamEndCapture was given a forked stream"});
    }
    std::vector<GraphNode> nodes = end.capture->end(end.nodes);
    throw_if_faulted();
    *graph = graphs().add({std::move(nodes)});
  });
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* exec, cudaGraph_t graph, unsigned long long flags) {
  return api_call([&] {
    require(exec != nullptr && graph != nullptr, cudaErrorInvalidValue, "a null result or graph");
    require(flags == 0 || flags == cudaGraphInstantiateFlagUseNodePriority, cudaErrorInvalidValue, "unknown flags");
    *exec = executables().add({graphs().at(graph).nodes});
  });
}

cudaError_t cudaGraphUpload(cudaGraphExec_t exec, cudaStream_t stream) {
  return api_call([&] {
    Stream& queue = stream_of(stream);
    queue.forbid_capture("cudaGraphUpload");
    JobPointer& last_launch = executables().at(exec).last_launch;
    queue.end.job = last_launch = submit(nullptr, {queue.end.job, last_launch});
  });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t exec, cudaStream_t stream) {
  return api_call([&] {
    Stream& queue = stream_of(stream);
    queue.forbid_capture("cudaGraphLaunch");
    Executable& executable = executables().at(exec);
    const JobPointer start = submit(nullptr, {queue.end.job, executable.last_launch});
    queue.end.job = executable.last_launch = submit_nodes(executable.nodes, start);
    ++settings().counters.graph_launches;
  });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  return release_call([&] { graphs().remove(graph); });
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t exec) {
  return release_call([&] { executables().remove(exec); });
}
