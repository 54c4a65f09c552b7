// What MPI promises its callers, in the places where a layer beneath them is apt to break it. At least two ranks.
#include <chrono>
#include <csignal>
#include <ctime>
#include <iostream>
#include <memory>
#include <numeric>
#include <thread>

#include "collectives/ranks.hpp"

namespace tacit::collectives {
namespace {

using Ints = std::vector<int>;

class Rule : public testing::Test {
 protected:
  ~Rule() override {
    for (MPI_Datatype& type : types_) MPI_Type_free(&type);
  }

  /// Calls one of MPI's type constructors.
  template <class Constructor, class... Arguments>
  MPI_Datatype make_type(Constructor constructor, Arguments... arguments) {
    constructor(arguments..., &types_.emplace_back());
    MPI_Type_commit(&types_.back());
    return types_.back();
  }

  MPI_Comm world = MPI_COMM_WORLD;
  const int rank = world_rank();
  const int size = world_size();
  const int rank_sum = size * (size - 1) / 2;

 private:
  std::vector<MPI_Datatype> types_;
};

TEST_F(Rule, RanksWithDifferentTypesTakeTheSamePath) {
  const HostCalls host_calls(world);
  Ints data(8);
  const Ints backwards{3, 2, 1, 0};
  MPI_Aint address = 0;
  MPI_Get_address(data.data(), &address);
  struct Form {
    void* buffer;
    int count;
    MPI_Datatype type;
    Ints holding_1234;
  };
  const std::vector<Form> forms{
      {data.data(), 4, MPI_INT, {1, 2, 3, 4, 0, 0, 0, 0}},
      {data.data(), 1, make_type(MPI_Type_vector, 4, 1, 2, MPI_INT), {1, 0, 2, 0, 3, 0, 4, 0}},
      {data.data(), 2, make_type(MPI_Type_contiguous, 2, MPI_INT), {1, 2, 3, 4, 0, 0, 0, 0}},
      {data.data(),
       1,
       make_type(MPI_Type_create_indexed_block, 4, 1, backwards.data(), MPI_INT),
       {4, 3, 2, 1, 0, 0, 0, 0}},
      {MPI_BOTTOM, 1, make_type(MPI_Type_create_hindexed_block, 1, 4, &address, MPI_INT), {1, 2, 3, 4, 0, 0, 0, 0}}};
  for (const Form& at_root : forms) {
    for (const Form& elsewhere : forms) {
      const Form& form = rank == 0 ? at_root : elsewhere;
      for (std::size_t n = 0; n < data.size(); ++n) data[n] = rank == 0 ? form.holding_1234[n] : 0;
      MPI_Bcast(form.buffer, form.count, form.type, 0, world);
      EXPECT_EQ(data, form.holding_1234);
    }
  }
  EXPECT_EQ(host_calls.count, 0);
}

TEST_F(Rule, DeviceMemoryOnOneRankTakesTheSamePath) {
  const HostCalls host_calls(world);
  Ints on_host(size);
  int* buffer = rank == 1 ? pretend_device().address : on_host.data();
  int* view = rank == 1 ? pretend_device().back_door : on_host.data();
  view[0] = rank;
  MPI_Allreduce(MPI_IN_PLACE, buffer, 1, MPI_INT, MPI_SUM, world);
  EXPECT_EQ(view[0], rank_sum);
  view[0] = 10 + rank;
  MPI_Bcast(buffer, 1, MPI_INT, 1, world);
  EXPECT_EQ(view[0], 11);
  MPI_Allgather(&rank, 1, MPI_INT, buffer, 1, MPI_INT, world);
  for (int n = 0; n < size; ++n) EXPECT_EQ(view[n], n);
  EXPECT_EQ(host_calls.count, 0);
}

TEST_F(Rule, ArgumentsThatDoNotMatterMayBeGarbage) {
  const HostCalls host_calls(world);
  int value = rank;
  void* garbage = pretend_device().address;
  MPI_Reduce(rank == 1 ? MPI_IN_PLACE : &value, rank == 1 ? &value : garbage, 1, MPI_INT, MPI_SUM, 1, world);
  EXPECT_EQ(value, rank == 1 ? rank_sum : rank);

  Ints all(2 * size, -1);
  all[2 * rank] = rank;
  MPI_Datatype spaced = make_type(MPI_Type_create_resized, MPI_INT, 0, 2 * sizeof(int));
  MPI_Allgather(MPI_IN_PLACE, -7, MPI_DATATYPE_NULL, all.data(), 1, spaced, world);
  for (int n = 0; n < 2 * size; ++n) EXPECT_EQ(all[n], n % 2 == 0 ? n / 2 : -1);
  EXPECT_EQ(host_calls.count, 0);
}

TEST_F(Rule, BytesAreCountedIn64Bits) {
  const HostCalls host_calls(world, true);
  double first = 0;
  MPI_Bcast(&first, 1 << 29, MPI_DOUBLE, 0, world);  // 0 bytes, modulo 2^32
  MPI_Allreduce(MPI_IN_PLACE, &first, (1 << 29) + 1, MPI_DOUBLE, MPI_SUM, world);
  MPI_Allgather(MPI_IN_PLACE, 0, MPI_BYTE, &first, 1 << 30, MPI_BYTE, world);
  EXPECT_EQ(host_calls.count, 3);
}

TEST_F(Rule, ZeroBytesMayBeNoElementsOrEmptyOnes) {
  const HostCalls host_calls(world);
  const int count = rank == 0 ? 0 : 5;
  MPI_Datatype type = rank == 0 ? MPI_INT : make_type(MPI_Type_contiguous, 0, MPI_INT);
  const Ints counts(size, count);
  const Ints displacements(size, 0);
  EXPECT_EQ(MPI_Bcast(nullptr, count, type, 1, world), MPI_SUCCESS);
  EXPECT_EQ(MPI_Allgather(nullptr, count, type, nullptr, count, type, world), MPI_SUCCESS);
  EXPECT_EQ(MPI_Allgatherv(nullptr, count, type, nullptr, counts.data(), displacements.data(), type, world),
            MPI_SUCCESS);
  EXPECT_EQ(host_calls.count, 0);
}

TEST_F(Rule, UnknownOperationsAndTypesGoToTheHost) {
  const HostCalls host_calls(world);
  MPI_Op keep_left = MPI_OP_NULL;
  MPI_Op_create(
      [](void* left, void* right, int*, MPI_Datatype*) { *static_cast<int*>(right) = *static_cast<int*>(left); }, 0,
      &keep_left);
  int value = 10 + rank;
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, keep_left, world);
  EXPECT_EQ(value, 10);
  MPI_Op_free(&keep_left);

  Ints located{-rank, rank};
  MPI_Allreduce(MPI_IN_PLACE, located.data(), 1, MPI_2INT, MPI_MINLOC, world);
  EXPECT_EQ(located[1], size - 1);
  long double wide = rank;
  MPI_Allreduce(MPI_IN_PLACE, &wide, 1, MPI_LONG_DOUBLE, MPI_SUM, world);
  EXPECT_EQ(wide, rank_sum);
  EXPECT_EQ(host_calls.count, 3);
}

TEST_F(Rule, IntercommunicatorsAndNonblockingCallsGoToTheHost) {
  const Split half(rank % 2);
  MPI_Comm between = MPI_COMM_NULL;
  MPI_Intercomm_create(half.handle(), 0, world, 1 - rank % 2, 0, &between);
  const HostCalls host_calls(between);
  const int one = 1;
  int others = 0;
  MPI_Allreduce(&one, &others, 1, MPI_INT, MPI_SUM, between);
  EXPECT_EQ(others, size - size_of(half.handle()));
  EXPECT_EQ(host_calls.count, 1);
  MPI_Comm_free(&between);

  int sum = 0;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Iallreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, world, &request);
  MPI_Barrier(world);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  EXPECT_EQ(sum, rank_sum);
}

int errors_handled = 0;
void count_error(MPI_Comm* /*communicator*/, int* /*code*/, ...) { ++errors_handled; }

TEST_F(Rule, InvalidArgumentsReachTheErrorHandler) {
  const Split all;
  MPI_Comm comm = all.handle();
  MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
  MPI_Comm_create_errhandler(count_error, &handler);
  MPI_Comm_set_errhandler(comm, handler);
  MPI_Errhandler_free(&handler);
  MPI_Datatype uncommitted = MPI_DATATYPE_NULL;
  MPI_Type_contiguous(2, MPI_INT, &uncommitted);
  std::vector<double> in(size);
  std::vector<double> out(size);
  const Ints negative(size, -1);
  const Ints statuses{
      MPI_Bcast(in.data(), 1, MPI_DOUBLE, size, comm),
      MPI_Bcast(in.data(), -1, MPI_DOUBLE, 0, comm),
      MPI_Bcast(in.data(), 1, MPI_DATATYPE_NULL, 0, comm),
      MPI_Bcast(in.data(), 1, uncommitted, 0, comm),
      MPI_Reduce(in.data(), out.data(), 1, MPI_DOUBLE, MPI_SUM, -5, comm),
      MPI_Allreduce(in.data(), out.data(), 1, MPI_DOUBLE, MPI_OP_NULL, comm),
      MPI_Allreduce(in.data(), out.data(), 1, MPI_DOUBLE, MPI_BAND, comm),
      MPI_Allgather(in.data(), -1, MPI_DOUBLE, out.data(), 1, MPI_DOUBLE, comm),
      MPI_Allgatherv(in.data(), -1, MPI_DOUBLE, out.data(), negative.data(), negative.data(), MPI_DOUBLE, comm)};
  MPI_Type_free(&uncommitted);
  EXPECT_EQ(errors_handled, std::ssize(statuses));
  // MPICH 5 returns success once the program's handler has.
  const bool host_fails = PMPI_Bcast(in.data(), 1, MPI_DOUBLE, size, comm) != MPI_SUCCESS;
  for (const int status : statuses) EXPECT_EQ(status != MPI_SUCCESS, host_fails);
}

TEST_F(Rule, SumsOnANodeGoInRankOrderWhoeverArrivesFirst) {
  const auto term = [](int whose) { return whose == 1 ? 1e16 : 1.0 + whose; };
  double expected = term(0);
  for (int n = 1; n < size; ++n) expected += term(n);
  for (int late = 0; late < size; ++late) {
    if (rank == late) std::this_thread::sleep_for(std::chrono::milliseconds(2));
    double sum = term(rank);
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, world);
    EXPECT_EQ(sum, expected);
  }
}

TEST_F(Rule, NobodyLeavesABarrierBeforeAllHaveCome) {
  const auto now = [] { return std::chrono::steady_clock::now().time_since_epoch().count(); };
  for (int late = 0; late < size; ++late) {
    if (rank == late) std::this_thread::sleep_for(std::chrono::milliseconds(2));
    std::int64_t arrival = now();
    MPI_Barrier(world);
    const std::int64_t departure = now();
    PMPI_Bcast(&arrival, 1, MPI_INT64_T, late, world);
    EXPECT_GE(departure, arrival);
  }
}

TEST_F(Rule, StateIsNotCopiedAndIsFreedWithoutThePeers) {
  const std::size_t before = mapped_segments().size();
  for (int round = 0; round < 3; ++round) {  // the handle is the same each time, and the ranks are not
    auto part = std::make_unique<Split>(round == 1 ? rank / 2 : 0);
    int members = 1;
    MPI_Allreduce(MPI_IN_PLACE, &members, 1, MPI_INT, MPI_SUM, part->handle());
    EXPECT_EQ(members, size_of(part->handle()));
    MPI_Comm copy = MPI_COMM_NULL;
    MPI_Comm_dup(part->handle(), &copy);
    if (rank > 0) MPI_Recv(nullptr, 0, MPI_INT, rank - 1, 0, world, MPI_STATUS_IGNORE);
    part.reset();
    if (rank + 1 < size) MPI_Send(nullptr, 0, MPI_INT, rank + 1, 0, world);
    EXPECT_EQ(mapped_segments().size(), before);
    compare_with_host(copy, Dice(round), 3);
    MPI_Comm_free(&copy);
  }
}

TEST_F(Rule, OwnMessagesNeverMeetThePrograms) {
  pretend_node(rank);
  const Split all;
  int received = -1;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Irecv(&received, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, all.handle(), &request);
  compare_with_host(all.handle(), Dice(6), 10);
  MPI_Send(&rank, 1, MPI_INT, rank, 0, all.handle());
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  EXPECT_EQ(received, rank);
  pretend_node(real_node);
}

TEST_F(Rule, ThreadsHaveCollectivesAtOnce) {
  const std::array<Split, 3> communicators;
  std::array<std::jthread, 3> threads;
  for (unsigned n = 0; n < threads.size(); ++n)
    threads[n] = std::jthread(compare_with_host, communicators[n].handle(), Dice(7 + n), 10);
}

TEST_F(Rule, MessagesMoveWhileARankWaits) {
  // Strided, so that the sender cannot place it without the receiver's MPI.
  Ints data(1 << 20, rank);
  MPI_Datatype strided = make_type(MPI_Type_vector, 1 << 19, 1, 2, MPI_INT);
  MPI_Request request = MPI_REQUEST_NULL;
  if (rank == 0) MPI_Irecv(data.data(), 1, strided, 1, 0, world, &request);
  if (rank == 1) MPI_Send(nullptr, 0, MPI_INT, 0, 1, world);  // a probe that finds this would move nothing
  MPI_Barrier(world);
  if (rank == 1) MPI_Ssend(data.data(), 1, strided, 0, 0, world);
  MPI_Barrier(world);
  if (rank != 0) return;
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Recv(nullptr, 0, MPI_INT, 1, 1, world, MPI_STATUS_IGNORE);
  EXPECT_EQ(std::accumulate(data.begin(), data.end(), 0), 1 << 19);
}

TEST_F(Rule, SharedMemoryIsCappedAndAllFallBackTogether) {
  // Only the first two ranks reach the cap.
  std::vector<std::unique_ptr<Split>> pairs;
  for (int n = 0; n < 66; ++n) {
    pairs.push_back(std::make_unique<Split>(std::max(rank, 1)));
    MPI_Barrier(pairs.back()->handle());
  }
  EXPECT_EQ(mapped_segments().size(), rank < 2 ? 64 : 1);
  const Split all;
  MPI_Barrier(all.handle());
  const HostCalls host_calls(all.handle());
  int sum = 0;
  MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, all.handle());
  EXPECT_EQ(sum, rank_sum);
  EXPECT_EQ(host_calls.count, 1);
}

TEST_F(Rule, SegmentsHaveNoNameAndAreTheUsersOwn) {
  const Split all;
  MPI_Barrier(all.handle());
  EXPECT_EQ(mapped_segments().size(), 2);
  EXPECT_EQ(last_reserved_file().st_nlink, 0);
  EXPECT_EQ(last_reserved_file().st_mode & 0777U, 0600);
}

TEST(Defaults, ANewCommunicatorIsSetUpOnlyOnceItIsBusy) {
  const Split all;
  const auto left_to_host = [&](int calls) {
    const HostCalls host_calls(all.handle());
    for (int call = 0; call < calls; ++call) MPI_Barrier(all.handle());
    return host_calls.count;
  };
  EXPECT_EQ(left_to_host(64), 64);
  EXPECT_EQ(mapped_segments().size(), 1);
  MPI_Barrier(all.handle());
  EXPECT_EQ(mapped_segments().size(), 2);
  EXPECT_EQ(left_to_host(64), 0);
}

/// For the tests of settings and faults, which read in the report who served these calls.
TEST(Smoke, SumAndBroadcast) {
  Ints data(10'000, world_rank());
  MPI_Allreduce(MPI_IN_PLACE, data.data(), 10'000, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  EXPECT_EQ(data.back(), world_size() * (world_size() - 1) / 2);
  data.assign(data.size(), world_rank());
  MPI_Bcast(data.data(), 10'000, MPI_INT, 1, MPI_COMM_WORLD);
  EXPECT_EQ(data.back(), 1);
}

TEST(Long, SumAndGather) {
  Ints data(20'000 * world_size(), 1);
  MPI_Allreduce(MPI_IN_PLACE, data.data(), 20'000, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  MPI_Allgather(MPI_IN_PLACE, 0, MPI_INT, data.data(), 20'000, MPI_INT, MPI_COMM_WORLD);
  EXPECT_EQ(data.front(), world_size());
}

/// The other ranks stay in a collective until the launcher ends them.
TEST(Killed, ARankDiesWithItsSegmentInUse) {
  std::cout << "mapped " << mapped_segments().size() << std::endl;
  MPI_Barrier(MPI_COMM_WORLD);
  if (world_rank() == 0) raise(SIGKILL);
  MPI_Barrier(MPI_COMM_WORLD);
}

/// For ranks that share one core. Processor time does not depend on what else the machine does.
TEST(Crowded, RanksDoNotSpinThroughTheirTimeSlices) {
  constexpr int calls = 300;
  MPI_Barrier(MPI_COMM_WORLD);
  const std::clock_t start = std::clock();
  for (int call = 0; call < calls; ++call) MPI_Barrier(MPI_COMM_WORLD);
  EXPECT_LT(static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC / calls, 2e-4);  // a slice is 1e-3 or more
}

}  // namespace
}  // namespace tacit::collectives
