// These need several nodes and TACIT_COLL_MULTICAST. test_nodes.py reads in the report what became of the datagrams.
#include <chrono>
#include <thread>

#include "collectives/ranks.hpp"

namespace tacit::collectives {
namespace {

void broadcast_long_message(MPI_Comm communicator, int root) {
  std::vector<int> expected(700'000);
  for (std::size_t n = 0; n < expected.size(); ++n) expected[n] = static_cast<int>(n) + root;
  std::vector<int> data = rank_in(communicator) == root ? expected : std::vector<int>(expected.size());
  MPI_Bcast(data.data(), static_cast<int>(data.size()), MPI_INT, root, communicator);
  ASSERT_TRUE(data == expected);
}

void survive(NetworkFaults faults) {
  const Split reversed(0, -world_rank());
  MPI_Barrier(reversed.handle());
  set_network_faults(faults);
  for (MPI_Comm communicator : {MPI_COMM_WORLD, reversed.handle()}) {
    compare_with_host(communicator, Dice(5), 40);
    broadcast_long_message(communicator, 1);
  }
  set_network_faults({});
}

TEST(Multicast, SomeLoss) { survive({.loss = 0.05}); }
TEST(Multicast, TotalLoss) { survive({.loss = 1}); }
TEST(Multicast, Junk) { survive({.junk = true}); }

TEST(Multicast, LateRootsAndReceivers) {
  for (int late = 0; late < world_size(); ++late) {
    if (world_rank() == late) std::this_thread::sleep_for(std::chrono::milliseconds(20));
    broadcast_long_message(MPI_COMM_WORLD, late / 2);
  }
}

}  // namespace
}  // namespace tacit::collectives
