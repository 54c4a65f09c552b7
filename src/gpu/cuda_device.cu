#include <nvtx3/nvToolsExt.h>

#include <cstring>

#include "core/errors.hpp"
#include "gpu/launch.cuh"

namespace tacit::gpu {
namespace {

/// Exists for the architectures that all our kernels exist for.
__global__ void probe() {}

cudaStream_t native(Stream stream) { return static_cast<cudaStream_t>(stream.handle); }
cudaEvent_t native(Event event) { return static_cast<cudaEvent_t>(event.handle); }

DeviceInfo describe(int index) {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, index));
  return {properties.name, 10 * properties.major + properties.minor, static_cast<double>(properties.totalGlobalMem)};
}

class CudaDevice final : public Device {
 public:
  explicit CudaDevice(int index) : info_(describe(index)) {
    check(cudaSetDevice(index));
    cudaFuncAttributes attributes{};
    check(cudaFuncGetAttributes(&attributes, probe));
    main_stream_ = make_stream(false);
  }

  ~CudaDevice() override {
    for (cudaGraphExec_t graph : graphs_) cudaGraphExecDestroy(graph);
    for (cudaEvent_t event : events_) cudaEventDestroy(event);
    for (cudaStream_t stream : streams_) cudaStreamDestroy(stream);
  }

  const DeviceInfo& info() const override { return info_; }

  double free_bytes() const override {
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total));
    return static_cast<double>(free);
  }

  Stream main_stream() const override { return main_stream_; }

  Stream make_stream(bool urgent) override {
    int least = 0;
    int greatest = 0;
    check(cudaDeviceGetStreamPriorityRange(&least, &greatest));
    cudaStream_t stream = nullptr;
    check(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, urgent ? greatest : least));
    return {streams_.emplace_back(stream)};
  }

  void copy(void* to, const void* from, std::size_t bytes, Stream stream) override {
    if (bytes > 0) check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, native(stream)));
  }

  void finish(Stream stream) override { check(cudaStreamSynchronize(native(stream))); }

  Event make_event(bool timed) override {
    cudaEvent_t event = nullptr;
    check(cudaEventCreateWithFlags(&event, timed ? cudaEventDefault : cudaEventDisableTiming));
    return {events_.emplace_back(event)};
  }

  void record(Event event, Stream stream) override { check(cudaEventRecord(native(event), native(stream))); }
  void wait(Stream stream, Event event) override { check(cudaStreamWaitEvent(native(stream), native(event), 0)); }

  bool reached(Event event) override {
    const cudaError_t status = cudaEventQuery(native(event));
    if (status != cudaErrorNotReady) check(status);
    return status == cudaSuccess;
  }

  double seconds_between(Event first, Event second) override {
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, native(first), native(second)));
    return 1e-3 * milliseconds;
  }

  void begin_capture(Stream stream) override {
    check(cudaStreamBeginCapture(native(stream), cudaStreamCaptureModeThreadLocal));
  }

  CapturedGraph end_capture(Stream stream) override {
    cudaGraph_t graph = nullptr;
    check(cudaStreamEndCapture(native(stream), &graph));
    cudaGraphExec_t executable = nullptr;
    const cudaError_t status = cudaGraphInstantiate(&executable, graph, cudaGraphInstantiateFlagUseNodePriority);
    cudaGraphDestroy(graph);
    check(status);
    graphs_.push_back(executable);
    check(cudaGraphUpload(executable, native(stream)));
    return {executable};
  }

  void launch(CapturedGraph graph, Stream stream) override {
    check(cudaGraphLaunch(static_cast<cudaGraphExec_t>(graph.handle), native(stream)));
  }

  void begin_range(const std::string& name) override { nvtxRangePushA(name.c_str()); }
  void end_range() override { nvtxRangePop(); }

 private:
  std::shared_ptr<void> allocate_bytes(std::size_t bytes, bool pinned) override {
    void* memory = nullptr;
    if (bytes == 0) return nullptr;
    if (pinned) {
      check(cudaMallocHost(&memory, bytes));
      std::memset(memory, 0, bytes);
      return {memory, [](void* owned) { cudaFreeHost(owned); }};
    }
    check(cudaMalloc(&memory, bytes));
    std::shared_ptr<void> owner(memory, [](void* owned) { cudaFree(owned); });
    check(cudaMemsetAsync(memory, 0, bytes, native(main_stream_)));
    finish(main_stream_);
    return owner;
  }

  DeviceInfo info_;
  std::vector<cudaStream_t> streams_;
  std::vector<cudaEvent_t> events_;
  std::vector<cudaGraphExec_t> graphs_;
  Stream main_stream_;
};

}  // namespace

Inventory find_devices() {
  Inventory inventory{TACIT_GPU_ARCHITECTURES, {}, {}};
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaSuccess && count > 0) {
    for (int index = 0; index < count; ++index) inventory.devices.push_back(describe(index));
    return inventory;
  }
  int driver = 0;
  cudaDriverGetVersion(&driver);
  inventory.why_none = driver == 0 ? "this machine has no NVIDIA driver"
                                   : std::string("CUDA reports: ") + cudaGetErrorString(status) +
                                         "; check nvidia-smi and CUDA_VISIBLE_DEVICES";
  return inventory;
}

std::unique_ptr<Device> open_device(int index) {
  try {
    return std::make_unique<CudaDevice>(index);
  } catch (const std::runtime_error& error) {
    throw InputError("GPU " + std::to_string(index) +
                     " cannot run this program, which was built for sm " TACIT_GPU_ARCHITECTURES " (" + error.what() +
                     "); check that it is free, and that CMAKE_CUDA_ARCHITECTURES names it");
  }
}

}  // namespace tacit::gpu
