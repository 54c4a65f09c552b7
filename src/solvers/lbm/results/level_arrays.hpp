#pragma once

#include <functional>

#include "core/global_array.hpp"
#include "solvers/lbm/step/hierarchy.hpp"

namespace tacit::lbm {

/// Shows a level's cells as arrays by global index. On a refined grid they cover the level's own cells alone.
class LevelArrays {
 public:
  LevelArrays(LocalLevel& local, const Forest& forest, int rank, ThreadPool& pool);

  LocalLevel& local() const { return local_; }
  ThreadPool& pool() const { return pool_; }

  /// Completes a description, but for `read`.
  GlobalArray describe(GlobalArray described, int components) const;
  /// With that too. `fill` gets a slab, its fluid cells, and its values, which are zeros.
  using Fill = std::function<void(const Box& slab, std::span<const Stretch> fluid, std::span<double> values)>;
  GlobalArray array(GlobalArray described, int components, Fill fill) const;

  /// All that the level's next step and its means depend on. `step` is the run's.
  std::vector<GlobalArray> state(Index step) const;

 private:
  GlobalArray cell_array(GlobalArray described, int number, Index step) const;
  GlobalArray mean_outflow(int face) const;
  GlobalArray slips() const;

  LocalLevel& local_;
  ThreadPool& pool_;
  std::shared_ptr<const Patchwork> patchwork_;
  std::vector<Box> owned_;
};

}  // namespace tacit::lbm
