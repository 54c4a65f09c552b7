#include <cmath>
#include <csignal>
#include <cstdint>
#include <cstring>

#include "fixture.hpp"

namespace {

using Memory = EmulatorTest;
using MemoryDeathTest = EmulatorTest;

int read_on_host(const volatile int* from) { return *from; }

TEST_F(Memory, StartsAsJunkAndIsAligned) {
  for (const double value : download(device_array<double>(1000), 1000)) EXPECT_TRUE(std::isnan(value));
  for (const float value : download(device_array<float>(1001), 1001)) EXPECT_TRUE(std::isnan(value));
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(device_array<char>(3)) % 256, 0U);
}

TEST_F(MemoryDeathTest, TheHostCannotTouchDeviceMemory) {
  int* value = device_array<int>(1);
  EXPECT_DEATH(read_on_host(value), "the host touched device memory");
  EXPECT_OK(launch(stream, 1, 1, store<int>, value, 7));
  EXPECT_EQ(download(value), 7);
  EXPECT_DEATH(read_on_host(value), "the host touched device memory");
}

TEST_F(MemoryDeathTest, OtherCrashesAreLeftAlone) {
  device_array<int>(1);
  EXPECT_EXIT(raise(SIGSEGV), testing::KilledBySignal(SIGSEGV), "");
  const int* volatile nowhere = nullptr;
  EXPECT_EXIT(read_on_host(nowhere), testing::KilledBySignal(SIGSEGV), "");
}

TEST_F(Memory, AKernelThatLeavesItsAllocationFaults) {
  auto* exact = device_array<double>(32);
  EXPECT_OK(launch(stream, 1, 1, add_to<double>, exact, exact + 31));
  EXPECT_OK(cudaStreamSynchronize(stream));
  EXPECT_OK(launch(stream, 1, 1, add_to<double>, exact, exact + 32));
  expect_fault(cudaErrorIllegalAddress, "offset 256 of a device allocation of 256 bytes");

  auto* padded = device_array<double>(5);
  EXPECT_OK(launch(stream, 1, 1, add_to<double>, padded + 5, padded));
  expect_fault(cudaErrorIllegalAddress, "past the end");
  EXPECT_OK(launch(stream, 1, 1, store<double>, exact - 1, 1.0));
  expect_fault(cudaErrorIllegalAddress, "before the start");
  EXPECT_OK(launch(stream, 1, 1, store<double>, nullptr, 1.0));
  expect_fault(cudaErrorIllegalAddress, "null");
}

TEST_F(Memory, FreedMemoryStaysForbidden) {
  int* freed = nullptr;
  EXPECT_OK(cudaMalloc(&freed, sizeof(int)));
  EXPECT_OK(launch(stream, 1, 1, store<int>, freed, 1));
  EXPECT_EQ(cudaFreeHost(freed), cudaErrorInvalidValue);
  EXPECT_OK(cudaFree(freed));
  EXPECT_EQ(cudaFree(freed), cudaErrorInvalidValue);
  device_array<int>(1);
  EXPECT_OK(launch(stream, 1, 1, store<int>, freed, 1));
  expect_fault(cudaErrorIllegalAddress, "freed");
}

TEST_F(Memory, AKernelCannotUsePageableMemory) {
  int on_stack = 0;
  std::vector<int> on_heap(1);
  for (int* pointer : {&on_stack, on_heap.data()}) {
    EXPECT_OK(launch(stream, 1, 1, store<int>, pointer, 1));
    expect_fault(cudaErrorIllegalAddress, "pageable");
  }
}

struct Padded {
  int value;
  int* to;
  const int* unused;
};

__global__ void store_padded(Padded padded) { *padded.to = padded.value; }

TEST_F(Memory, AHostAddressThatIsNotFollowedDoesNoHarm) {
  Padded padded{};
  padded.to = device_array<int>(1);
  padded.unused = &padded.value;
  std::memcpy(&padded, &padded.unused, sizeof(padded.unused));  // as stale stack contents would be
  EXPECT_OK(launch(stream, 1, 1, store_padded, padded));
  EXPECT_EQ(download(padded.to), padded.value);
}

TEST_F(Memory, CopiesCheckRangesAndKinds) {
  char* device = device_array<char>(10);
  char* pinned = pinned_array<char>(20);
  EXPECT_OK(cudaMemcpyAsync(device, pinned, 10, cudaMemcpyHostToDevice, stream));
  EXPECT_OK(cudaMemcpyAsync(device, device + 5, 5, cudaMemcpyDeviceToDevice, stream));
  EXPECT_OK(cudaMemcpyAsync(pinned, device, 10, cudaMemcpyDefault, stream));
  EXPECT_OK(cudaMemcpyAsync(pinned, pinned + 10, 10, cudaMemcpyHostToHost, stream));
  const auto refused = [](cudaError_t error, const char* text) { return is_error(error, cudaErrorInvalidValue, text); };
  EXPECT_TRUE(refused(cudaMemcpyAsync(device + 1, pinned, 10, cudaMemcpyDefault, stream), "no room"));
  EXPECT_TRUE(refused(cudaMemcpyAsync(device, pinned, 10, cudaMemcpyDeviceToHost, stream), "kind"));
  EXPECT_TRUE(refused(cudaMemcpyAsync(device, device + 1, 5, cudaMemcpyDefault, stream), "overlap"));
  EXPECT_TRUE(refused(cudaMemsetAsync(device, 0, 11, stream), "no room"));
}

TEST_F(Memory, APageableSourceIsReadAtOnceAndAPinnedOneLate) {
  int* device = device_array<int>(1);
  int pageable = 0;
  for (int* source : {&pageable, pinned_array<int>(1)}) {
    *source = 1;
    EXPECT_OK(cudaMemcpyAsync(device, source, sizeof(int), cudaMemcpyHostToDevice, stream));
    *source = 2;
    EXPECT_EQ(download(device), source == &pageable ? 1 : 2);
  }
}

TEST_F(Memory, EachDeviceHasItsOwnLimit) {
  cudaDeviceProp usual{};
  EXPECT_OK(cudaGetDeviceProperties(&usual, 0));
  cuda_emulator::set_device_count(2);
  cuda_emulator::set_device_memory(1000);
  device_array<char>(600);
  std::size_t free_bytes = 0;
  std::size_t total_bytes = 0;
  EXPECT_OK(cudaMemGetInfo(&free_bytes, &total_bytes));
  EXPECT_EQ(free_bytes, 400U);
  void* pointer = nullptr;
  EXPECT_TRUE(is_error(cudaMalloc(&pointer, 600), cudaErrorMemoryAllocation, "400 are free"));

  EXPECT_EQ(cudaSetDevice(2), cudaErrorInvalidDevice);
  EXPECT_OK(cudaSetDevice(1));
  int number = 0;
  EXPECT_OK(cudaGetDevice(&number));
  EXPECT_EQ(number, 1);
  EXPECT_EQ(launch(stream, 1, 1, store<int>, device_array<int>(150), 1), cudaErrorInvalidResourceHandle);

  cuda_emulator::set_device_count(0);
  EXPECT_EQ(cudaGetDeviceCount(&number), cudaErrorNoDevice);
  EXPECT_OK(cudaDriverGetVersion(&number));
  cuda_emulator::set_device_count(1);
  cuda_emulator::set_device_memory(usual.totalGlobalMem);
}

}  // namespace
