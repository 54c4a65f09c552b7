// The ranks' shares come from a sample of the geometry. Here they are held to the cells and links that result.
#include <gtest/gtest.h>

#include <algorithm>
#include <deque>
#include <numeric>

#include "io/files.hpp"
#include "solvers/lbm/mesh/mesh.hpp"
#include "solvers/lbm/mesh/partition.hpp"
#include "solvers/lbm/mesh/workload.hpp"

namespace tacit::lbm {
namespace {

double work_of(const Mesh& mesh, LinkWeights weights) {
  Index seam_links = 0;
  for (const SeamRun& run : mesh.from_coarser) seam_links += run.length;
  const std::size_t wall_links = mesh.wall_link_count() + mesh.general_walls.items.size();
  return static_cast<double>(mesh.layout.fluid_cells()) + weights.wall * static_cast<double>(wall_links) +
         weights.seam * static_cast<double>(seam_links);
}

/// The most that a rank's work on a level differs from the mean, as a share of it.
double imbalance(const std::string& example, int ranks, const std::vector<std::string>& overrides = {}) {
  const std::string path = TACIT_SOURCE_DIR "/examples/" + example + ".toml";
  CaseFile file(read_file(path), path, overrides);
  const FlowCase flow = read_flow_case(file, read_run_settings(file));
  const auto forest = build_forest(flow, file, ranks);
  const int count = forest->tree().levels();
  std::deque<Level> levels;
  std::deque<SeamPaths> paths;
  for (int level = 0; level < count; ++level) {
    levels.emplace_back(flow, forest->tree(), level);
    if (level > 0) paths.emplace_back(levels[level - 1], levels[level]);
  }
  ThreadPool pool(tacit::Placement{});
  double worst = 0;
  for (int level = 0; level < count; ++level) {
    const Seams seams{level > 0 ? &paths[level - 1] : nullptr, level + 1 < count ? &paths[level] : nullptr};
    std::vector<double> work(ranks);
    for (int rank = 0; rank < ranks; ++rank)
      work[rank] = work_of(build_mesh(levels[level], *forest, rank, seams, pool), LinkWeights(flow));
    const double mean = std::accumulate(work.begin(), work.end(), 0.0) / ranks;
    for (const double share : work) worst = std::max(worst, std::abs(share / mean - 1));
  }
  testing::Test::RecordProperty(example, std::to_string(worst));
  return worst;
}

TEST(Balance, OfAPackedBed) { EXPECT_LT(imbalance("packed-bed", 4), 0.1); }

TEST(Balance, OfABranchingPipe) { EXPECT_LT(imbalance("branching-pipe", 5), 0.1); }

TEST(Balance, OfEachLevelAroundASphere) { EXPECT_LT(imbalance("stl-sphere", 4), 0.1); }

TEST(Balance, OfBlocksAlongTheCurve) { EXPECT_LT(imbalance("branching-pipe", 7, {"domain.block_cells=6"}), 0.1); }

}  // namespace
}  // namespace tacit::lbm
