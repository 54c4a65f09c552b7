// The momentum that crosses each link which a body cuts, at present and over time.
#pragma once

#include "solvers/lbm/results/level_arrays.hpp"
#include "solvers/lbm/results/wall_law_stress.hpp"
#include "solvers/lbm/step/tap.hpp"

namespace tacit::lbm {

/// In lattice units. A link's force is 6 w c times the pressure, plus the remainder.
struct WallLoad {
  float pressure = 0;  ///< Of its cell.
  Vec3<float> remainder;
};

struct WallSample {
  Vec3<std::int32_t> cell;
  std::uint16_t body;
  std::uint8_t level;
  std::uint8_t direction;
  float fraction;
  bool is_modelled;  ///< Then the remainder is the wall law's friction alone.
  WallLoad now;
  WallLoad mean;

  Index3 at() const { return {cell.x, cell.y, cell.z}; }
};

/// Of one level on this rank. Call Hierarchy::fetch_halo() before it measures a step.
class WallSampler {
 public:
  WallSampler(Subdomain& subdomain, const LocalLevel& local);

  /// The n-th sample weighs 1/n.
  void add_to_means(Index step, double weight);
  std::vector<WallSample> samples(Index step);
  /// The means, for a checkpoint.
  GlobalArray state(const LevelArrays& arrays);

 private:
  /// The links of a cell follow each other.
  struct WallCell {
    Index number;       ///< In the level's grid.
    std::int32_t slip;  ///< See WallLawStress::find().
    bool is_modelled = false;
    std::size_t end_of_links;
    WallLoad mean;  ///< With the remainder of all its links.
  };

  /// Calls visit(cell, its links' loads, the number of its first link).
  template <class Visit>
  void for_each_load(Index step, Visit visit);
  /// Calls visit(mean, offset in the box).
  template <class Visit>
  void for_each_mean(const Box& box, Visit visit);

  struct Link {
    Vec3<std::int32_t> cell;
    Cut cut;
    double push;
  };

  const Level& level_;
  WallLawStress law_;
  std::vector<Link> links_;
  std::vector<WallCell> cells_;
  std::unique_ptr<Tap> tap_;
};

}  // namespace tacit::lbm
