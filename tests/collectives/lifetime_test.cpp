// Communicators as they come and go, and the program's callbacks meanwhile. At least two ranks.
#include <functional>
#include <numeric>

#include "collectives/ranks.hpp"

namespace tacit::collectives {
namespace {

/// More than a communicator takes to warm up.
constexpr int many_calls = 70;

/// A context that belongs to other ranks, or to another order of them, gives other answers.
void gather_ranks(MPI_Comm communicator, int calls = many_calls) {
  const int rank = rank_in(communicator);
  std::vector<int> expected(size_of(communicator));
  std::iota(expected.begin(), expected.end(), 0);
  for (int call = 0; call < calls; ++call) {
    std::vector<int> all(expected.size(), -1);
    MPI_Allgather(&rank, 1, MPI_INT, all.data(), 1, MPI_INT, communicator);
    EXPECT_EQ(all, expected);
  }
}

bool is_accelerated(MPI_Comm communicator) {
  const HostCalls host_calls(communicator);
  gather_ranks(communicator, 1);
  return host_calls.count == 0;
}

MPI_Comm copy_of_world() {
  MPI_Comm copy = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &copy);
  return copy;
}

using Callback = std::function<void(MPI_Comm)>;

void on_deletion(MPI_Comm communicator, Callback callback) {
  const auto run = [](MPI_Comm dying, int /*key*/, void* value, void* /*extra*/) {
    (*std::unique_ptr<Callback>(static_cast<Callback*>(value)))(dying);
    return int{MPI_SUCCESS};
  };
  int key = MPI_KEYVAL_INVALID;
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, run, &key, nullptr);
  MPI_Comm_set_attr(communicator, key, new Callback(std::move(callback)));
  MPI_Comm_free_keyval(&key);
}

TEST(Lifetime, ADeleteCallbackLeavesNothingToTheNextCommunicator) {
  for (const auto dispose : {MPI_Comm_free, MPI_Comm_disconnect, PMPI_Comm_free}) {
    for (const int calls_before : {0, many_calls}) {
      MPI_Comm first = copy_of_world();
      on_deletion(first, [](MPI_Comm dying) { gather_ranks(dying, 1); });
      gather_ranks(first, calls_before);
      dispose(&first);
      gather_ranks(Split(0, -world_rank()).handle());
    }
  }
}

TEST(Lifetime, RanksMaySetTheirAttributesAtDifferentTimes) {
  const std::size_t segments = mapped_segments().size();
  MPI_Comm outer = copy_of_world();
  MPI_Comm inner = copy_of_world();
  on_deletion(inner, [handle = outer](MPI_Comm /*dying*/) { gather_ranks(handle); });
  const Callback clean_up = [&](MPI_Comm dying) {
    gather_ranks(dying);
    MPI_Comm_free(&inner);
  };
  if (world_rank() == 0) on_deletion(outer, clean_up);
  gather_ranks(outer);
  if (world_rank() != 0) on_deletion(outer, clean_up);
  MPI_Comm_free(&outer);
  EXPECT_EQ(inner, MPI_COMM_NULL);
  EXPECT_EQ(mapped_segments().size(), segments);
}

/// MPICH then runs that rank's callback only when the request is freed.
TEST(Lifetime, OneRankMayStillHaveARequestOnAFreedCommunicator) {
  MPI_Comm communicator = copy_of_world();
  on_deletion(communicator, [](MPI_Comm dying) { gather_ranks(dying); });
  gather_ranks(communicator);
  MPI_Request request = MPI_REQUEST_NULL;
  if (world_rank() == 0) MPI_Send_init(nullptr, 0, MPI_INT, 1, 0, communicator, &request);
  MPI_Comm_free(&communicator);
  if (world_rank() == 0) MPI_Request_free(&request);
  gather_ranks(Split(0, -world_rank()).handle());
}

TEST(Lifetime, ACommunicatorIsSetUpBesideAPendingDuplicate) {
  for (const bool on_one_node : {true, false}) {
    pretend_node(on_one_node ? real_node : world_rank());
    const Split busy;
    MPI_Barrier(busy.handle());  // the host MPI may make communicators in its first call
    MPI_Comm copy = MPI_COMM_NULL;
    MPI_Request request = MPI_REQUEST_NULL;
    if (world_rank() == 0) MPI_Comm_idup(MPI_COMM_WORLD, &copy, &request);
    for (int call = 0; call < many_calls; ++call) MPI_Barrier(busy.handle());
    EXPECT_TRUE(is_accelerated(busy.handle()));
    if (world_rank() != 0) MPI_Comm_idup(MPI_COMM_WORLD, &copy, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Comm_free(&copy);
  }
  pretend_node(real_node);
}

/// Leaves its callback to MPI_Finalize, and so must be the last test to run.
TEST(Finalize, OneRankMayMakeItsLastCallsInACallback) {
  MPI_Comm copy = copy_of_world();
  gather_ranks(copy);
  const Callback last_calls = [copy](MPI_Comm /*self*/) mutable {
    EXPECT_TRUE(is_accelerated(MPI_COMM_WORLD));
    EXPECT_TRUE(is_accelerated(copy));
    MPI_Comm_free(&copy);
  };
  if (world_rank() == 0) return on_deletion(MPI_COMM_SELF, last_calls);
  last_calls(MPI_COMM_SELF);
}

/// Without a warm-up. MPICH has 2,048 communicators.
TEST(Thousands, OfCommunicatorsAcrossNodesAreAllTheProgramsOwn) {
  pretend_node(world_rank());
  std::vector<MPI_Comm> copies(2030);
  for (MPI_Comm& copy : copies) {
    copy = copy_of_world();
    gather_ranks(copy, 1);
  }
  EXPECT_TRUE(is_accelerated(copies[200]));
  EXPECT_FALSE(is_accelerated(copies.back()));
  for (MPI_Comm& copy : copies) MPI_Comm_free(&copy);
  const Split later;
  gather_ranks(later.handle(), 1);
  EXPECT_TRUE(is_accelerated(later.handle()));
  pretend_node(real_node);
}

}  // namespace
}  // namespace tacit::collectives
