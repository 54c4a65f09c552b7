// The started-and-polled core, on pretend nodes and switches.
#include "collectives/team.hpp"

#include <sched.h>

#include <bit>
#include <cmath>
#include <limits>
#include <map>
#include <numeric>

#include "collectives/ranks.hpp"
#include "support/allocations.hpp"

namespace tacit::collectives {
namespace {

using Doubles = std::vector<double>;

/// Where each rank of the world pretends to be.
struct Placement {
  Placement(Dice& dice, int most_nodes, int most_switches) : node_of(world_size()), switch_of(most_nodes) {
    for (int& node : node_of) node = dice.below(most_nodes);
    for (int& network_switch : switch_of) network_switch = dice.below(most_switches);
  }

  std::unique_ptr<Team> make_team(bool shared_memory) const {
    const int node = node_of[world_rank()];
    pretend_node(node);
    auto team = std::make_unique<Team>(MPI_COMM_WORLD, Options{shared_memory, "", std::to_string(switch_of[node])});
    pretend_node(real_node);
    return team;
  }

  std::vector<int> node_of;
  std::vector<int> switch_of;
};

/// Sums by key, in the order in which the keys first come.
struct Piles {
  void add(int key, double term) {
    if (terms[key].empty()) keys.push_back(key);
    terms[key].push_back(term);
  }

  std::vector<int> keys;
  std::map<int, Doubles> terms;
};

double pairwise_sum(Doubles terms) {
  while (terms.size() > 1) {
    const std::size_t excess = terms.size() - std::bit_floor(terms.size());
    const std::size_t pairs = excess > 0 ? excess : terms.size() / 2;
    for (std::size_t n = 0; n < pairs; ++n) {
      terms[n] += terms[n + 1];
      terms.erase(terms.begin() + static_cast<std::ptrdiff_t>(n) + 1);
    }
  }
  return terms[0];
}

double term_of(int rank, std::size_t n) {
  return std::ldexp(std::sin(1.0 + 7 * rank + n % 61), (rank * 5 + n % 61) % 9);
}

/// As team.hpp describes it.
double promised_sum(const Placement& placement, std::size_t n) {
  Piles nodes;
  for (int rank = 0; rank < world_size(); ++rank) nodes.add(placement.node_of[rank], term_of(rank, n));
  Piles switches;
  for (const int node : nodes.keys)
    switches.add(placement.switch_of[node], std::accumulate(nodes.terms[node].begin(), nodes.terms[node].end(), 0.0));
  Doubles sums;
  for (const int network_switch : switches.keys) sums.push_back(pairwise_sum(switches.terms[network_switch]));
  return pairwise_sum(sums);
}

/// Calls test(placement, team) on one node, then on more and more, with and without switches and shared memory.
template <class Test>
void on_many_placements(Test test) {
  Dice dice(8);
  for (const int most_nodes : {1, 2, 4, 7, 100}) {
    for (int most_switches = 1; most_switches <= std::min(most_nodes, 3); most_switches += 2) {
      const Placement placement(dice, most_nodes, most_switches);
      for (const bool shared_memory : {true, false}) test(placement, *placement.make_team(shared_memory));
    }
  }
}

TEST(Team, SumsInThePromisedOrderAtEverySize) {
  on_many_placements([](const Placement& placement, Team& team) {
    Doubles terms(61);
    Doubles promised(61);
    for (std::size_t n = 0; n < 61; ++n) {
      terms[n] = term_of(world_rank(), n);
      promised[n] = promised_sum(placement, n);
    }
    for (const std::size_t count : {1, 61, 700, 2049, 40'001}) {
      Doubles sums(count);
      for (std::size_t n = 0; n < count; ++n) sums[n] = terms[n % 61];
      team.start_allreduce(sums.data(), sums.data(), count, reduction_of<double>(Operator::sum));
      team.wait();
      for (std::size_t n = 0; n < count; ++n) ASSERT_EQ(sums[n], promised[n % 61]) << n << " of " << count;
    }
  });
}

TEST(Team, EveryRootReachesEverySwitch) {
  on_many_placements([](const Placement&, Team& team) {
    const int size = world_size();
    for (int root = 0; root < size; ++root) {
      const std::size_t count = std::array{3, 20'000, 90'000}[root % 3];
      std::vector<int> data(count, world_rank());
      team.start_reduce(data.data(), data.data(), count, reduction_of<int>(Operator::sum), root);
      team.wait();
      team.start_broadcast(data.data(), count * sizeof(int), root);
      team.wait();
      ASSERT_TRUE(data == std::vector<int>(count, size * (size - 1) / 2));
    }
    const std::vector<int> mine(5000, world_rank());
    std::vector<int> all(mine.size() * size);
    team.start_allgather(mine.data(), all.data(), mine.size() * sizeof(int));
    team.wait();
    for (std::size_t n = 0; n < all.size(); ++n) ASSERT_EQ(all[n], n / mine.size());
  });
}

/// With five ranks or more, the first node has enough of them to share its combining.
TEST(Team, EachRankOfALargeNodeCombinesItsShare) {
  static std::size_t bytes_combined = 0;
  static const Reduction sum = reduction_of<int>(Operator::sum);
  Reduction counting = sum;
  counting.combine = [](const std::byte* left, const std::byte* right, std::byte* result, std::size_t bytes) {
    bytes_combined += bytes;
    sum.combine(left, right, result, bytes);
  };
  const int size = world_size();
  pretend_node(world_rank() == size - 1 ? 1 : 0);
  Team team(MPI_COMM_WORLD);
  pretend_node(real_node);
  std::vector<int> data(100'003);
  std::iota(data.begin(), data.end(), world_rank());
  team.start_allreduce(data.data(), data.data(), data.size(), counting);
  team.wait();
  for (int n = 0; n < std::ssize(data); ++n) ASSERT_EQ(data[n], size * n + size * (size - 1) / 2);
  // At most one vector's worth within the node, and one between the nodes.
  EXPECT_TRUE(size < 5 || bytes_combined <= 2 * data.size() * sizeof(int)) << bytes_combined;
}

TEST(Team, SeveralArePolledByOneThreadWithoutAllocating) {
  Dice dice(9);
  const std::array teams{Placement(dice, 1, 1).make_team(true), Placement(dice, 3, 2).make_team(true),
                         Placement(dice, 3, 1).make_team(false)};
  const int size = world_size();
  std::vector<float> greatest(50'000);
  const Doubles mine(3000, world_rank());
  Doubles all(mine.size() * size);
  Doubles sums(mine.size());
  for (int round = 0; round < 4; ++round) {
    const long allocations = allocation_count();
    std::fill(greatest.begin(), greatest.end(), static_cast<float>(round + world_rank()));
    teams[0]->start_allreduce(greatest.data(), greatest.data(), greatest.size(), reduction_of<float>(Operator::max));
    teams[1]->start_allgather(mine.data(), all.data(), mine.size() * sizeof(double));
    teams[2]->start_allreduce(mine.data(), sums.data(), mine.size(), reduction_of<double>(Operator::sum));
    for (std::size_t complete = 0; complete < teams.size(); sched_yield()) {
      complete = 0;
      for (std::size_t n = 0; n < teams.size(); ++n) complete += teams[(n + world_rank()) % 3]->poll() ? 1 : 0;
    }
    EXPECT_TRUE(round == 0 || allocation_count() == allocations);
    EXPECT_EQ(greatest.back(), round + size - 1);
    EXPECT_EQ(all.back(), size - 1);
    EXPECT_EQ(sums.back(), size * (size - 1) / 2);
  }
}

TEST(Team, APairGetsTheSameWhetherOrNotItMayCopyDirectly) {
  const Split pair(world_rank() / 2);
  const int rank = rank_in(pair.handle());
  const int size = size_of(pair.handle());
  for (const bool forbidden : {false, true}) {
    forbid_reading_other_processes(forbidden && rank == 1);
    Team team(pair.handle());
    std::vector<int> data(300'001);
    std::iota(data.begin(), data.end(), rank);
    team.start_allreduce(data.data(), data.data(), data.size(), reduction_of<int>(Operator::sum));
    team.wait();
    team.start_reduce(data.data(), data.data(), data.size(), reduction_of<int>(Operator::sum), size - 1);
    team.wait();
    team.start_broadcast(data.data(), data.size() * sizeof(int), size - 1);
    team.wait();
    forbid_reading_other_processes(false);
    for (int n = 0; n < std::ssize(data); ++n) ASSERT_EQ(data[n], size * (size * n + size - 1));
  }
}

template <class T>
T combined(Operator op, T left, T right) {
  T result{};
  const auto bytes = [](T& value) { return reinterpret_cast<std::byte*>(&value); };
  reduction_of<T>(op).combine(bytes(left), bytes(right), bytes(result), sizeof(T));
  return result;
}

/// Open MPI 4.1 cannot judge these: it saturates short sums, and compares unsigned longs as signed.
TEST(Team, OperatorsHoldAtTheEndsOfTheirRanges) {
  EXPECT_EQ(combined<std::uint8_t>(Operator::sum, 200, 100), 44);
  EXPECT_EQ(combined<std::uint16_t>(Operator::product, 65535, 65535), 1);
  EXPECT_EQ(combined<std::uint64_t>(Operator::max, 1, ~0UL), ~0UL);
  EXPECT_EQ(combined<std::int64_t>(Operator::max, 1, -1), 1);
  EXPECT_EQ(combined<int>(Operator::logical_and, 2, 4), 1);
  const double nan = std::numeric_limits<double>::quiet_NaN();
  for (const Operator op : {Operator::min, Operator::max})
    EXPECT_TRUE(std::isnan(combined(op, nan, 1.0)) && std::isnan(combined(op, 1.0, nan)));
}

}  // namespace
}  // namespace tacit::collectives
