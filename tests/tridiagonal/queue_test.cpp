// The device calls as work on a stream.
#include "harness.hpp"

namespace tacit::tridiagonal_test {
namespace {

/// A batch of doubles on the device, with its workspace.
struct QueuedBatch {
  gpu::Device& device = *test_device();
  Batch batch;
  std::array<gpu::Array<std::byte>, 4> arrays;
  gpu::Array<std::byte> workspace;
  tridiagonal::Queue queue;

  explicit QueuedBatch(Batch on_host)
      : batch(std::move(on_host)),
        workspace(device.allocate<std::byte>(tridiagonal::workspace_bytes<double>(batch.n, batch.count))),
        queue{device.main_stream().handle.get(), workspace.data(), workspace.size} {
    for (int k = 0; k < 4; ++k) arrays[k] = device.upload(batch.arrays[k].bytes);
  }

  double* array(int k) const { return reinterpret_cast<double*>(arrays[k].data()); }
  tridiagonal::Matrices<double> matrices() const { return {batch.n, batch.count, array(0), array(1), array(2)}; }

  template <class Work>
  gpu::CapturedGraph capture(Work work) {
    device.begin_capture(device.main_stream());
    EXPECT_EQ(work(), TACIT_GTSV_OK);
    return device.end_capture(device.main_stream());
  }

  /// Replays the graph on other numbers, and returns the methods that it took.
  unsigned replay(const gpu::CapturedGraph& graph, const Batch& other) {
    for (int k = 0; k < 4; ++k) device.copy_now(array(k), other.arrays[k].bytes.data(), arrays[k].size);
    device.launch(graph, device.main_stream());
    EXPECT_EQ(tacit_gtsv_wait(&queue), TACIT_GTSV_OK);
    device.copy_now(batch.arrays[3].bytes.data(), array(3), arrays[3].size);
    EXPECT_TRUE(is_solved(other, batch));
    return tacit_gtsv_last_report().methods;
  }
};

class TridiagonalQueue : public testing::Test {
  void SetUp() override {
    if (test_device() == nullptr) GTEST_SKIP() << gpu::find_devices().why_none;
  }
};

// A capture fails if anything allocates or waits.
TEST_F(TridiagonalQueue, ACapturedBatchChoosesItsMethodAtEachReplay) {
  for (const Index n : {100, 9000}) {
    QueuedBatch queued(Batch(dominant_system(n), 'd'));
    const auto graph =
        queued.capture([&] { return tridiagonal::solve_on_device(queued.matrices(), queued.array(3), queued.queue); });
    EXPECT_EQ(queued.replay(graph, Batch(general_system(n), 'd')), TACIT_GTSV_PIVOTING);
    EXPECT_EQ(queued.replay(graph, Batch(constant_system(n, -1, 2, -1), 'd')),
              n == 100 ? TACIT_GTSV_CYCLIC_REDUCTION : TACIT_GTSV_PARTITION);
    EXPECT_EQ(queued.replay(graph, Batch(dominant_system(n), 'd')),
              n == 100 ? TACIT_GTSV_CYCLIC_REDUCTION : TACIT_GTSV_DECOUPLED);
  }
}

TEST_F(TridiagonalQueue, APlanIsCapturedWithOrWithoutAReport) {
  const auto sides = [] {
    return Batch({constant_system(64, 1, 4, 1), constant_system(64, 1, 4, 1)}, 'd', Layout::contiguous(64));
  };
  const std::vector<double> ones(64, 1);
  const std::vector<double> fours(64, 4);
  tridiagonal::Plan plan(tridiagonal::Matrices<double>{64, 1, ones.data(), fours.data(), ones.data()});
  plan.upload();
  QueuedBatch queued(sides());
  for (const tridiagonal::Queue& queue : {tridiagonal::Queue{queued.queue.stream, nullptr, 0}, queued.queue}) {
    const auto graph =
        queued.capture([&] { return plan.solve_on_device(queued.array(3), {.count = 2, .side_stride = 64}, queue); });
    for (int round = 0; round < 2; ++round)
      EXPECT_EQ(queued.replay(graph, sides()), queue.workspace == nullptr ? 0 : TACIT_GTSV_THOMAS);
  }
}

TEST_F(TridiagonalQueue, RefusesBadArguments) {
  const QueuedBatch queued(Batch(dominant_system(100), 'd'));
  const auto status_with = [&](std::byte* workspace, Index bytes, unsigned flags = 0) {
    return tridiagonal::solve_on_device(queued.matrices(), queued.array(3), {queued.queue.stream, workspace, bytes},
                                        flags);
  };
  const Index enough = queued.workspace.size;
  EXPECT_EQ(status_with(queued.workspace.data(), enough - 1), TACIT_GTSV_BAD_WORKSPACE);
  EXPECT_EQ(status_with(queued.workspace.data() + 4, enough), TACIT_GTSV_BAD_WORKSPACE);
  EXPECT_EQ(status_with(nullptr, enough), TACIT_GTSV_NULL_POINTER);
  EXPECT_EQ(status_with(queued.workspace.data(), enough, TACIT_GTSV_THREADS(2)), TACIT_GTSV_BAD_FLAGS);
  EXPECT_EQ(tridiagonal::solve_on_device<double>(queued.matrices(), nullptr, queued.queue), TACIT_GTSV_NULL_POINTER);
  EXPECT_EQ(tacit_gtsv_wait(nullptr), TACIT_GTSV_NULL_POINTER);
  Index bytes = 0;
  EXPECT_EQ(tacit_gtsv_workspace_bytes('x', 4, 4, 0, &bytes), TACIT_GTSV_BAD_FLAGS);
  EXPECT_EQ(tacit_gtsv_workspace_bytes('d', -4, 4, 0, &bytes), TACIT_GTSV_BAD_SIZE);
}

TEST(TridiagonalUpload, SaysWhetherThereIsADevice) {
  EXPECT_EQ(tacit_gtsv_plan_upload(make_plan(Batch(dominant_system(8), 'd')).get()),
            test_device() == nullptr ? TACIT_GTSV_NO_DEVICE : TACIT_GTSV_OK);
}

}  // namespace
}  // namespace tacit::tridiagonal_test
