#include "solvers/lbm/mesh/rate_table.hpp"

#include "solvers/lbm/physics/cumulant.hpp"

namespace tacit::lbm {
namespace {

/// The even rate and the odd one. √(Π:Π/2) = τ γ̇/3, where τ/3 = 1/6 + ν(γ̇) + Cs² γ̇.
std::array<double, 2> rates_at_stress(const Level& level, double square) {
  const Relaxation& model = level.relaxation;
  const double stress = std::sqrt(square / 2);
  const double mixing_area = model.subgrid_constant * model.subgrid_constant;
  const double shear_rate = level.thinning->shear_rate(stress, 1.0 / 6, mixing_area);
  const double molecular = 3 * level.thinning->viscosity(shear_rate);
  const double excess = molecular + 3 * mixing_area * shear_rate;
  const double even = 1 / (0.5 + excess);
  if (model.collision == Collision::srt) return {even, even};
  if (model.collision == Collision::cumulant) return {even, 1 - kept_share_of_skew(model, molecular)};
  return {even, 1 / (0.5 + level.magic_product(0.5 + molecular) / excess)};
}

}  // namespace

std::vector<TableSegment> make_rate_table(const Level& level) {
  if (!level.thinning) return {};
  return tabulate([&](double square) { return rates_at_stress(level, square); });
}

}  // namespace tacit::lbm
