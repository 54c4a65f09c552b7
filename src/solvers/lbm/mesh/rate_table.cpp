#include "solvers/lbm/mesh/rate_table.hpp"

#include "solvers/lbm/physics/cumulant.hpp"

namespace tacit::lbm {
namespace {

/// √(Π:Π/2) = τ γ̇/3, where τ/3 = 1/6 + ν(γ̇) + Cs² γ̇.
Rates<double> rates_at_stress(const Level& level, double square) {
  const Relaxation& model = level.relaxation;
  const double stress = std::sqrt(square / 2);
  const double mixing_area = model.subgrid_constant * model.subgrid_constant;
  const double shear_rate = level.thinning->shear_rate(stress, 1.0 / 6, mixing_area);
  const double molecular = 3 * level.thinning->viscosity(shear_rate);
  const double excess = molecular + 3 * mixing_area * shear_rate;
  const double even = 1 / (0.5 + excess);
  if (model.collision == Collision::srt) return {even, even};
  if (model.collision == Collision::cumulant) return {even, 1 - kept_share_of_skew(molecular)};
  return {even, 1 / (0.5 + level.magic_product(0.5 + molecular) / excess)};
}

RateSegment segment_between(double from, Rates<double> low, double to, Rates<double> high) {
  const Rates<double> slope{(high.even - low.even) / (to - from), (high.odd - low.odd) / (to - from)};
  return {{static_cast<float>(low.even - slope.even * from), static_cast<float>(low.odd - slope.odd * from)},
          {static_cast<float>(slope.even), static_cast<float>(slope.odd)}};
}

}  // namespace

std::vector<RateSegment> make_rate_table(const Level& level) {
  if (!level.thinning) return {};
  std::vector<RateSegment> table;
  Rates<double> low = rates_at_stress(level, RateSegment::start_of(0));
  for (std::uint32_t n = 1; n <= RateSegment::count; ++n) {
    const double end = RateSegment::start_of(n);
    const bool is_flat = n == 1 || n == RateSegment::count;
    const Rates<double> high = is_flat ? low : rates_at_stress(level, end);
    table.push_back(segment_between(RateSegment::start_of(n - 1), low, end, high));
    low = high;
  }
  return table;
}

}  // namespace tacit::lbm
