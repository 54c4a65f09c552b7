#include "graph/placement.hpp"

#include <gtest/gtest.h>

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

}  // namespace
}  // namespace tacit
