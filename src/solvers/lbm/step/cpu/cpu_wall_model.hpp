#pragma once

#include "solvers/lbm/mesh/mesh.hpp"
#include "solvers/lbm/step/cpu/cpu_rows.hpp"

namespace tacit::lbm {

/// The wall model's loops over some rows.
template <class Stored>
class CpuWallModel {
 public:
  CpuWallModel(const Level& level, WallLayer& layer) : level_(level), layer_(layer) {}

  /// After the links have been filled.
  void add_slips(const Rows& rows, bool are_whole, Populations<Stored> g) const;
  /// After the collision. Unless it `advances`, it only finds the slips that are unknown.
  void mix(const Rows& rows, Populations<Stored> g, DriveTable drive, bool advances) const;

 private:
  const Level& level_;
  WallLayer& layer_;
};

}  // namespace tacit::lbm
