#include <cstdio>

#include "collectives/ranks.hpp"

namespace {

/// The other ranks would wait for ever for one that has left a test.
class AbortOnFailure : public testing::EmptyTestEventListener {
  void OnTestPartResult(const testing::TestPartResult& result) override {
    if (!result.failed()) return;
    std::fprintf(stderr, "rank %d: %s:%d: %s\n", tacit::collectives::world_rank(), result.file_name(),
                 result.line_number(), result.message());
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
};

}  // namespace

int main(int argc, char** argv) {
  using namespace tacit::collectives;
  set_network_faults({.loss = number_from_environment("LOSS_PERCENT_AT_START", 0) / 100.0});
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
  testing::InitGoogleTest(&argc, argv);
  testing::TestEventListeners& listeners = testing::UnitTest::GetInstance()->listeners();
  if (world_rank() != 0) delete listeners.Release(listeners.default_result_printer());
  listeners.Append(new AbortOnFailure);
  const int status = RUN_ALL_TESTS();
  MPI_Finalize();
  if (mapped_segments().empty()) return status;
  std::fprintf(stderr, "MPI_Finalize left shared memory mapped\n");
  return 1;
}
