#include <nvtx3/nvToolsExt.h>

#include "fixture.hpp"

namespace {

using Streams = EmulatorTest;

TEST_F(Streams, AMissingDependencyShows) {
  int* produced = device_array<int>(1);
  int* sum = device_array<int>(1);
  int round = 0;
  const auto failures = [&](bool wait) {
    return failing_seeds([&] {
      EXPECT_OK(launch(side, 1, 1, store<int>, produced, ++round));
      EXPECT_OK(cudaMemsetAsync(sum, 0, sizeof(int), stream));
      if (wait) order(side, stream);
      EXPECT_OK(launch(stream, 1, 1, add_to<int>, sum, produced));
      return download(sum) == round;
    });
  };
  EXPECT_EQ(failures(true), 0);
  const int without_waiting = failures(false);
  EXPECT_GT(without_waiting, seed_count / 4);
  EXPECT_LT(without_waiting, seed_count);
}

TEST_F(Streams, APinnedResultArrivesOnlyWhenWaitedFor) {
  int* device = device_array<int>(1);
  int* result = pinned_array<int>(1);
  const auto failures = [&](auto wait) {
    return failing_seeds([&] {
      *result = 0;
      EXPECT_OK(launch(stream, 1, 1, store<int>, device, 5));
      EXPECT_OK(cudaMemcpyAsync(result, device, sizeof(int), cudaMemcpyDeviceToHost, stream));
      EXPECT_OK(cudaEventRecord(event, stream));
      wait();
      return *result == 5;
    });
  };
  EXPECT_EQ(failures([] {}), seed_count);
  EXPECT_EQ(failures([&] { cudaStreamSynchronize(side); }), seed_count);
  EXPECT_GT(failures([&] { cudaEventQuery(event); }), 0);
  EXPECT_EQ(failures([&] { cudaEventSynchronize(event); }), 0);
  EXPECT_EQ(failures([&] {
              while (cudaEventQuery(event) == cudaErrorNotReady) continue;
            }),
            0);
  EXPECT_OK(cudaGetLastError());
}

TEST_F(Streams, AWaitIsForTheRecordThatCameBeforeIt) {
  int* value = pinned_array<int>(1);
  const auto trial = [&] {
    *value = 0;
    EXPECT_OK(launch(side, 1, 1, store<int>, value, 1));
    order(side, stream);
    EXPECT_OK(cudaEventRecord(event, stream));
    EXPECT_OK(cudaStreamSynchronize(stream));
    return *value == 1;
  };
  EXPECT_EQ(failing_seeds(trial), 0);
  EXPECT_OK(cudaEventQuery(other_event));  // never recorded
}

TEST_F(Streams, TimeRunsForward) {
  cudaEvent_t start = nullptr;
  cudaEvent_t end = nullptr;
  EXPECT_OK(cudaEventCreateWithFlags(&start, cudaEventDefault));
  EXPECT_OK(cudaEventCreateWithFlags(&end, cudaEventDefault));
  float milliseconds = -1;
  EXPECT_EQ(cudaEventElapsedTime(&milliseconds, start, end), cudaErrorInvalidResourceHandle);
  nvtxRangePushA("timed");
  EXPECT_OK(cudaEventRecord(start, stream));
  EXPECT_OK(launch(stream, 100, 100, store<int>, device_array<int>(1), 1));
  EXPECT_OK(cudaEventRecord(end, stream));
  EXPECT_OK(cudaEventRecord(event, stream));
  nvtxRangePop();
  EXPECT_EQ(cudaEventElapsedTime(&milliseconds, start, end), cudaErrorNotReady);
  EXPECT_OK(cudaStreamSynchronize(stream));
  EXPECT_OK(cudaEventElapsedTime(&milliseconds, start, end));
  EXPECT_GT(milliseconds, 0);
  EXPECT_EQ(cudaEventElapsedTime(&milliseconds, start, event), cudaErrorInvalidResourceHandle);
  EXPECT_OK(cudaEventDestroy(start));
  EXPECT_OK(cudaEventDestroy(end));
}

TEST_F(Streams, TheDefaultStreamAndDestroyedOnesAreRefused) {
  int* value = pinned_array<int>(1);
  EXPECT_TRUE(is_error(launch(nullptr, 1, 1, store<int>, value, 1), cudaErrorInvalidResourceHandle, "default stream"));
  EXPECT_OK(launch(side, 1, 1, store<int>, value, 2));
  EXPECT_OK(cudaStreamDestroy(side));
  EXPECT_TRUE(is_error(cudaStreamQuery(side), cudaErrorInvalidResourceHandle, "destroyed"));
  EXPECT_OK(cudaDeviceSynchronize());
  EXPECT_EQ(*value, 2);
}

TEST_F(Streams, LowerPrioritiesAreMoreUrgent) {
  int least = 0;
  int greatest = 0;
  EXPECT_OK(cudaDeviceGetStreamPriorityRange(&least, &greatest));
  EXPECT_LT(greatest, least);
}

#ifdef CUDA_EMULATOR
__global__ void note_whether_inside(bool* inside) { *inside = cuda_emulator::inside_runtime(); }

TEST_F(Streams, TheEmulatorSaysWhenItIsAtWork) {
  bool* inside = device_array<bool>(1);
  EXPECT_OK(launch(stream, 1, 1, note_whether_inside, inside));
  EXPECT_OK(cudaStreamSynchronize(stream));
  bool was_inside = false;
  EXPECT_OK(cudaMemcpyAsync(&was_inside, inside, 1, cudaMemcpyDefault, stream));
  EXPECT_TRUE(was_inside);
  EXPECT_FALSE(cuda_emulator::inside_runtime());
}
#endif

}  // namespace
