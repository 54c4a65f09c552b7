// What the emulator's own tests share. They use only what the real toolkit has, apart from emulator.hpp.
#pragma once

#include <cuda_runtime.h>
#include <gtest/gtest.h>

#include <cstddef>
#include <string>
#include <vector>

#include "emulator.hpp"

#define EXPECT_OK(call) EXPECT_TRUE(is_error(call, cudaSuccess))

inline constexpr int seed_count = 100;

inline testing::AssertionResult is_error(cudaError_t found, cudaError_t expected, const std::string& mentioning = "") {
  const std::string text = cudaGetErrorString(found);
  if (found == expected && text.find(mentioning) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << cudaGetErrorName(found) << ", " << text;
}

template <class Kernel, class... Arguments>
cudaError_t launch(cudaStream_t stream, dim3 grid, dim3 block, Kernel kernel, Arguments... arguments) {
  cudaLaunchConfig_t config{};
  config.gridDim = grid;
  config.blockDim = block;
  config.stream = stream;
  return cudaLaunchKernelEx(&config, kernel, arguments...);
}

/// For how many seeds the trial returns false.
template <class Trial>
int failing_seeds(Trial trial) {
  int failures = 0;
  for (int seed = 0; seed < seed_count; ++seed) {
    cuda_emulator::set_seed(seed);
    failures += trial() ? 0 : 1;
    EXPECT_OK(cudaDeviceSynchronize());
  }
  return failures;
}

template <class T>
__global__ void store(T* to, T value) {
  *to = value;
}

template <class T>
__global__ void add_to(T* to, const T* from) {
  *to += *from;
}

/// Two streams, two events, and memory that is freed when the test ends.
class EmulatorTest : public testing::Test {
 protected:
  void SetUp() override {
    cuda_emulator::reset();
    EXPECT_OK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    EXPECT_OK(cudaStreamCreateWithPriority(&side, cudaStreamNonBlocking, -1));
    EXPECT_OK(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
    EXPECT_OK(cudaEventCreateWithFlags(&other_event, cudaEventDisableTiming));
  }

  void TearDown() override {
    for (void* pointer : device_) cudaFree(pointer);
    for (void* pointer : pinned_) cudaFreeHost(pointer);
    cudaEventDestroy(event);
    cudaEventDestroy(other_event);
    cudaStreamDestroy(stream);
    cudaStreamDestroy(side);
  }

  template <class T>
  T* device_array(std::size_t count) {
    T* pointer = nullptr;
    EXPECT_OK(cudaMalloc(&pointer, count * sizeof(T)));
    device_.push_back(pointer);
    return pointer;
  }

  template <class T>
  T* pinned_array(std::size_t count) {
    T* pointer = nullptr;
    EXPECT_OK(cudaMallocHost(&pointer, count * sizeof(T)));
    pinned_.push_back(pointer);
    return pointer;
  }

  template <class T>
  std::vector<T> download(const T* from, std::size_t count) {
    std::vector<T> values(count);
    EXPECT_OK(cudaMemcpyAsync(values.data(), from, count * sizeof(T), cudaMemcpyDeviceToHost, stream));
    EXPECT_OK(cudaStreamSynchronize(stream));
    return values;
  }

  template <class T>
  T download(const T* from) {
    return download(from, 1)[0];
  }

  /// Makes `later` wait for what `earlier` holds now.
  void order(cudaStream_t earlier, cudaStream_t later) {
    EXPECT_OK(cudaEventRecord(event, earlier));
    EXPECT_OK(cudaStreamWaitEvent(later, event));
  }

  /// Expects the stream's work to fault, and recovers.
  void expect_fault(cudaError_t expected, const std::string& mentioning) {
    EXPECT_TRUE(is_error(cudaStreamSynchronize(stream), expected, mentioning));
    cuda_emulator::reset();
  }

  cudaStream_t stream = nullptr;
  cudaStream_t side = nullptr;
  cudaEvent_t event = nullptr;
  cudaEvent_t other_event = nullptr;

 private:
  std::vector<void*> device_;
  std::vector<void*> pinned_;
};
