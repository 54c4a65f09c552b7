#include "graph/placement.hpp"

#include <gtest/gtest.h>

#include <map>

#include "graph/crowding.hpp"

namespace tacit {
namespace {

const std::vector<int> four_cores{0, 2, 4, 6};

TEST(Placement, RanksThatShareCoresDivideThem) {
  const Placement second = place_threads({four_cores, four_cores}, 1, std::nullopt);
  EXPECT_EQ(second.threads, 2);
  EXPECT_EQ(second.pinning, (std::vector{4, 6}));
}

TEST(Placement, ARankKeepsTheCoresThatItWasBoundTo) {
  EXPECT_EQ(place_threads({{8}, four_cores}, 1, std::nullopt).pinning, four_cores);
}

TEST(Placement, NothingIsPinnedUnlessThreadsAndCoresMatch) {
  EXPECT_TRUE(place_threads({four_cores}, 0, 1).pinning.empty());
  const Placement crowded = place_threads({{0}, {0}, {0}}, 2, std::nullopt);
  EXPECT_EQ(crowded.threads, 1);
  EXPECT_TRUE(crowded.pinning.empty());
}

TEST(Placement, AQuotaLimitsTheThreadsAndLeavesThemUnpinned) {
  const Placement limited = place_threads({four_cores}, 0, std::nullopt, 2.5);
  EXPECT_EQ(limited.threads, 2);
  EXPECT_TRUE(limited.pinning.empty());
  EXPECT_EQ(place_threads({four_cores}, 0, std::nullopt, 0.5).threads, 1);
}

/// The share of so many periods that is spent on each number of threads, where some cores are free.
std::map<int, double> shares(Crowding& crowding, int free_cores, int periods) {
  std::map<int, double> spent;
  for (int period = 0; period < periods; ++period) {
    spent[crowding.threads()] += 1.0 / periods;
    crowding.take(0.5 * std::max(crowding.threads() - free_cores, 0));
  }
  return spent;
}

TEST(Crowding, ThreadsFollowTheFreeCores) {
  for (const auto& [threads, free_cores] : {std::pair{2, 1}, {64, 63}, {64, 10}}) {
    Crowding crowding(threads);
    EXPECT_EQ(shares(crowding, threads, 100).size(), 1);
    EXPECT_GT(shares(crowding, free_cores, 5000)[free_cores], 0.95);
    shares(crowding, threads, 150);
    EXPECT_EQ(crowding.threads(), threads);
  }
}

}  // namespace
}  // namespace tacit
