// Random calls, each made once through the library and once on the host MPI.
#include <algorithm>
#include <cstring>
#include <numeric>

#include "collectives/ranks.hpp"

namespace tacit::collectives {
namespace {

using Memory = std::vector<unsigned char>;

/// A type, the operations that the library implements for it, and how to write a small number in it.
struct Element {
  MPI_Datatype type;
  std::vector<MPI_Op> ops;
  int part_bytes;
  void (*write)(int number, unsigned char* at);
};

template <class T>
Element element(MPI_Datatype type, std::vector<MPI_Op> ops) {
  // All sums and products of these are exact and in range, so the order cannot matter.
  const auto write = [](int number, unsigned char* at) {
    const auto value = static_cast<T>(std::is_signed_v<T> ? number % 3 - 1 : number % 3);
    std::memcpy(at, &value, sizeof value);
  };
  return {type, std::move(ops), sizeof(T), write};
}

std::vector<Element> all_elements() {
  const std::vector<MPI_Op> real{MPI_SUM, MPI_PROD, MPI_MIN, MPI_MAX};
  const std::vector<MPI_Op> bits{MPI_BAND, MPI_BOR, MPI_BXOR};
  const std::vector<MPI_Op> logic{MPI_LAND, MPI_LOR, MPI_LXOR};
  std::vector<MPI_Op> fortran = real;
  fortran.insert(fortran.end(), bits.begin(), bits.end());
  std::vector<MPI_Op> all = fortran;
  all.insert(all.end(), logic.begin(), logic.end());
  return {element<double>(MPI_DOUBLE, real),
          element<float>(MPI_FLOAT, real),
          element<double>(MPI_DOUBLE_PRECISION, real),
          element<double>(MPI_C_DOUBLE_COMPLEX, {MPI_SUM}),
          element<float>(MPI_COMPLEX, {MPI_SUM}),
          element<int>(MPI_INT, all),
          element<int>(MPI_INTEGER, fortran),
          element<long>(MPI_LONG, all),
          element<short>(MPI_SHORT, all),
          element<signed char>(MPI_SIGNED_CHAR, all),
          element<unsigned>(MPI_UNSIGNED, all),
          element<std::uint64_t>(MPI_UINT64_T, all),
          element<std::uint16_t>(MPI_UINT16_T, all),
          element<unsigned char>(MPI_UNSIGNED_CHAR, all),
          element<unsigned char>(MPI_BYTE, bits),
          element<bool>(MPI_C_BOOL, logic)};
}

int extent_of(MPI_Datatype type) {
  MPI_Aint lower_bound = 0;
  MPI_Aint extent = 0;
  MPI_Type_get_extent(type, &lower_bound, &extent);
  return static_cast<int>(extent);
}

/// One call. `shared` makes the choices that all ranks must make alike, and `own` the rest.
class Trial {
 public:
  Trial(MPI_Comm communicator, unsigned seed, const std::vector<Element>& elements)
      : communicator_(communicator),
        rank_(rank_in(communicator)),
        size_(size_of(communicator)),
        shared_(seed),
        own_(seed + 1 + rank_),
        element_(elements[shared_.below(static_cast<int>(elements.size()))]),
        count_(std::max(1, shared_.size(20) / extent_of(element_.type))),
        root_(shared_.below(size_)),
        in_place_(shared_.flag()) {
    MPI_Type_create_resized(element_.type, 0, 2 * extent_of(element_.type), &spaced_);
    MPI_Type_commit(&spaced_);
  }
  ~Trial() { MPI_Type_free(&spaced_); }
  Trial(const Trial&) = delete;
  Trial& operator=(const Trial&) = delete;

  void run() {
    constexpr std::array collectives{&Trial::barrier,   &Trial::broadcast, &Trial::reduce,    &Trial::allreduce,
                                     &Trial::allreduce, &Trial::allgather, &Trial::allgatherv};
    (this->*collectives[shared_.below(collectives.size())])();
  }

 private:
  static constexpr int margin = 16;

  MPI_Datatype own_layout() { return own_.below(4) == 0 ? spaced_ : element_.type; }

  Memory random_data(int count, MPI_Datatype type) {
    Memory memory(count * extent_of(type) + 2 * margin);
    // A short pattern of prime length is quick to repeat, and shows any piece that lands in a wrong place.
    const std::size_t period = std::min<std::size_t>(1021 * element_.part_bytes, memory.size());
    for (std::size_t at = 0; at < period; at += element_.part_bytes) element_.write(own_.below(3), &memory[at]);
    for (std::size_t at = period; at < memory.size(); at += period)
      std::memcpy(&memory[at], memory.data(), std::min(period, memory.size() - at));
    return memory;
  }

  /// call(function, send, receive) must leave the same in and around the buffers with either function.
  template <class Function, class Call>
  void compare(Function* ours, Function* hosts, Memory send, Memory receive, Call call) {
    const int misalignment = own_.below(4) == 0 ? 1 + own_.below(7) : 0;
    Memory our_send = send;
    Memory our_receive = receive;
    for (Memory* memory : {&our_send, &our_receive}) memory->insert(memory->begin(), misalignment, 0);
    {
      const HostCalls host_calls(communicator_);
      ASSERT_EQ(call(ours, &our_send[margin + misalignment], &our_receive[margin + misalignment]), MPI_SUCCESS);
      ASSERT_EQ(host_calls.count, size_ == 1 ? 1 : 0);
    }
    call(hosts, &send[margin], &receive[margin]);
    ASSERT_EQ(std::memcmp(send.data(), &our_send[misalignment], send.size()), 0);
    ASSERT_EQ(std::memcmp(receive.data(), &our_receive[misalignment], receive.size()), 0)
        << count_ << " elements, root " << root_ << " of " << size_;
  }

  void barrier() {
    compare(MPI_Barrier, PMPI_Barrier, random_data(0, element_.type), random_data(0, element_.type),
            [&](auto* function, void*, void*) { return function(communicator_); });
  }

  void broadcast() {
    MPI_Datatype type = own_layout();
    compare(MPI_Bcast, PMPI_Bcast, random_data(0, type), random_data(count_, type),
            [&](auto* function, void*, void* data) { return function(data, count_, type, root_, communicator_); });
  }

  MPI_Op any_op() { return element_.ops[shared_.below(static_cast<int>(element_.ops.size()))]; }

  void reduce() {
    MPI_Op op = any_op();
    MPI_Datatype type = element_.type;
    const Memory input = random_data(count_, type);
    compare(MPI_Reduce, PMPI_Reduce, input, in_place_ ? input : random_data(count_, type),
            [&](auto* function, void* send, void* receive) {
              // MPICH 4.0 crashes on a long reduce in place at a root other than 0.
              const bool in_place = in_place_ && rank_ == root_ && function == MPI_Reduce;
              return function(in_place ? MPI_IN_PLACE : send, receive, count_, type, op, root_, communicator_);
            });
  }

  void allreduce() {
    MPI_Op op = any_op();
    MPI_Datatype type = element_.type;
    compare(MPI_Allreduce, PMPI_Allreduce, random_data(count_, type), random_data(count_, type),
            [&](auto* function, void* send, void* receive) {
              return function(in_place_ ? MPI_IN_PLACE : send, receive, count_, type, op, communicator_);
            });
  }

  void allgather() {
    const int count = 1 + count_ / size_;
    MPI_Datatype send_type = own_layout();
    MPI_Datatype type = own_layout();
    compare(MPI_Allgather, PMPI_Allgather, random_data(count, send_type), random_data(count * size_, type),
            [&](auto* function, void* send, void* receive) {
              return function(in_place_ ? MPI_IN_PLACE : send, count, send_type, receive, count, type, communicator_);
            });
  }

  void allgatherv() {
    std::vector<int> counts(size_);
    for (int& count : counts) count = shared_.below(4) == 0 ? 0 : shared_.below(2 + count_ / size_);
    // Each rank has its own order of the blocks, and its own gaps between them.
    const bool scattered = own_.flag();
    std::vector<int> displacements(size_);
    int end = 0;
    for (int n = 0, first = scattered ? own_.below(size_) : 0; n < size_; ++n) {
      const int rank = (first + n) % size_;
      displacements[rank] = end + (scattered ? own_.below(3) : 0);
      end = displacements[rank] + counts[rank];
    }
    MPI_Datatype send_type = own_layout();
    MPI_Datatype type = own_layout();
    compare(MPI_Allgatherv, PMPI_Allgatherv, random_data(counts[rank_], send_type), random_data(end, type),
            [&](auto* function, void* send, void* receive) {
              return function(in_place_ ? MPI_IN_PLACE : send, counts[rank_], send_type, receive, counts.data(),
                              displacements.data(), type, communicator_);
            });
  }

  MPI_Comm communicator_;
  int rank_;
  int size_;
  Dice shared_;
  Dice own_;
  const Element& element_;
  int count_;
  int root_;
  bool in_place_;
  MPI_Datatype spaced_ = MPI_DATATYPE_NULL;  ///< The element, followed by a gap.
};

TEST(Property, World) { compare_with_host(MPI_COMM_WORLD, Dice(1), 150); }

TEST(Property, SplitAndShuffledCommunicators) {
  Dice dice(2);
  for (int n = 0; n < 6; ++n) {
    const int colour = dice.own_below(4) == 0 ? 1 : 0;
    const Split part(colour, dice.own_below(100));
    compare_with_host(part.handle(), Dice(100 + n), 30);
  }
}

TEST(Property, PretendNodes) {
  Dice dice(3);
  for (int n = 0; n < 6; ++n) {
    pretend_node(dice.own_below(2 + n));
    const Split all;
    compare_with_host(all.handle(), Dice(200 + n), 30);
  }
  pretend_node(real_node);
}

/// Each result is known without asking the host MPI, so the ranks can run as far apart as the protocol lets them.
TEST(Endurance, MixedCalls) {
  const int rank = world_rank();
  const int size = world_size();
  const HostCalls host_calls(MPI_COMM_WORLD);
  Dice dice(4);
  std::vector<long> mine(1 << 13);
  std::vector<long> result(mine.size() * size);
  const int calls = number_from_environment("CALLS", 1'000'000);
  for (long call = 0; call < calls; ++call) {
    const int count = 1 + dice.size(dice.below(100) == 0 ? 12 : 6);
    const int root = dice.below(size);
    const auto value = [&](int whose, int n) { return (call << 20) + n * size + whose; };
    const auto sum = [&](int n) { return size * value(0, n) + size * (size - 1) / 2; };
    for (int n = 0; n < count; ++n) mine[n] = value(rank, n);
    const auto holds = [&](const std::vector<long>& values, int length, auto expected) {
      for (int n = 0; n < length; ++n) ASSERT_EQ(values[n], expected(n)) << "in call " << call;
    };
    switch (dice.below(5)) {
      case 0:
        MPI_Barrier(MPI_COMM_WORLD);
        break;
      case 1:
        MPI_Bcast(mine.data(), count, MPI_LONG, root, MPI_COMM_WORLD);
        holds(mine, count, [&](int n) { return value(root, n); });
        break;
      case 2:
        MPI_Reduce(mine.data(), result.data(), count, MPI_LONG, MPI_SUM, root, MPI_COMM_WORLD);
        holds(result, rank == root ? count : 0, sum);
        break;
      case 3:
        MPI_Allreduce(MPI_IN_PLACE, mine.data(), count, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
        holds(mine, count, sum);
        break;
      default:
        MPI_Allgather(mine.data(), count, MPI_LONG, result.data(), count, MPI_LONG, MPI_COMM_WORLD);
        holds(result, count * size, [&](int n) { return value(n / count, n % count); });
    }
  }
  EXPECT_EQ(host_calls.count, 0);
}

}  // namespace

void compare_with_host(MPI_Comm communicator, Dice dice, int calls) {
  const std::vector<Element> elements = all_elements();
  MPI_Barrier(communicator);  // the set-up calls the host MPI
  for (int call = 0; call < calls; ++call) {
    const int seed = dice.below(1 << 30);
    SCOPED_TRACE("trial " + std::to_string(seed));
    Trial(communicator, seed, elements).run();
  }
}

}  // namespace tacit::collectives
