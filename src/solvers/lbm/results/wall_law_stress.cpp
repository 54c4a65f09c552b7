#include "solvers/lbm/results/wall_law_stress.hpp"

#include <numeric>

#include "solvers/lbm/physics/wall_law.hpp"

namespace tacit::lbm {
namespace {

auto in_memory_order(Vec3<std::int32_t> cell) { return std::tuple(cell.z, cell.y, cell.x); }

}  // namespace

WallLawStress::WallLawStress(const LocalLevel& local) : local_(local) {
  const WallLayer& layer = local.mesh.wall_layer;
  for (const LayerRun& run : layer.runs.items) {
    for (std::int32_t n = 0; n < run.length; ++n) {
      if (layer.extras[run.first + n].slip == LayerExtras::none) continue;
      layer_cells_.push_back(run.first + n);
      cells_.push_back({run.address + n, {}, 1, std::ssize(cells_)});
    }
  }
  moments_.resize(cells_.size());
  by_place_.resize(cells_.size());
  std::iota(by_place_.begin(), by_place_.end(), 0);
  std::ranges::sort(by_place_, {}, [&](std::int32_t slip) { return in_memory_order(layer.slipping_cells[slip]); });
}

std::int32_t WallLawStress::find(Vec3<std::int32_t> cell) const {
  const auto place_of = [&](std::int32_t slip) { return in_memory_order(local_.mesh.wall_layer.slipping_cells[slip]); };
  const auto found = std::ranges::lower_bound(by_place_, in_memory_order(cell), {}, place_of);
  return found != by_place_.end() && place_of(*found) == in_memory_order(cell) ? *found : LayerExtras::none;
}

void WallLawStress::measure(Index step) {
  if (cells_.empty()) return;
  local_.lattice->fetch_slips();
  local_.lattice->read_moments(cells_, local_.steps_at(step), moments_);
}

std::optional<WallLawStress::Friction> WallLawStress::friction(std::int32_t slip) const {
  const WallLayer& layer = local_.mesh.wall_layer;
  if (slip == LayerExtras::none || layer.slips[slip] == Slip{}) return std::nullopt;
  const auto wall =
      NearWall<double>::from([&](int which) -> double { return layer.columns[which][layer_cells_[slip]]; });
  const Point along = wall.along(moments_[slip].velocity);
  const double speed = norm(along);
  if (speed == 0) return Friction{wall.normal, {}};
  const double root = friction_velocity(speed, wall.height(), local_.level.wall_viscosity);
  return Friction{wall.normal, root * root / speed * along};
}

}  // namespace tacit::lbm
