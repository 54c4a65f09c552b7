// The extremes and sums of a scalar, for each run of cells.
#pragma once

#include <limits>

#include "engine/kernel/forms.hpp"
#include "solvers/lbm/physics/scalar_cells.hpp"

namespace tacit::lbm {

/// So that a run's sum is exact.
inline constexpr Index longest_scalar_run = 256;

/// An explicit step is stable below about 1/(2 Σ|u|/Δx + 2 d D/Δx²).
inline constexpr double advective_stiffness = 2;

struct RunExtremes {
  double lowest;
  double highest;  ///< Infinite if a value is not a number.
  double most_lost;
  double stiffness;
};

struct FindExtremes {
  using Form = PointKernel<1>;

  const ScalarRun* runs;
  CarryingFlow flow;
  ScalarArrays scalar;
  RunExtremes* found;

  TACIT_INLINE void operator()(Lane<> lane, Index item) const {
    using L = Lanes<double>;
    constexpr double endless = std::numeric_limits<double>::infinity();
    const Index first = runs[item].place;
    const auto per_length = static_cast<double>(1 << runs[item].level);
    const double faces = flow.velocity[2] != nullptr ? 6 : 4;
    RunExtremes all{endless, -endless, 0, 0};
    for (Index place = first; place < first + runs[item].length; ++place) {
      const double value = scalar.values_after(lane.step)[place];
      const Point u = flow.velocity_at(place);
      const double eddies = flow.eddy_viscosity != nullptr ? flow.eddy_viscosity[place] : 0;
      const double stiffness = advective_stiffness * (std::abs(u.x) + std::abs(u.y) + std::abs(u.z)) +
                               faces * per_length * (scalar.diffusivity + scalar.per_eddy_viscosity * eddies);
      all = {L::min(value, all.lowest), L::max(value < endless ? value : endless, all.highest),
             L::max(std::abs(scalar.lost[place]), all.most_lost), L::max(per_length * stiffness, all.stiffness)};
    }
    found[item] = all;
  }
};

/// What AddUpRuns is to do.
struct SumRequest {
  double lowest = 0;
  double highest = 0;
  double per_range = 0;   ///< Brings a difference of values within ±1,
  double per_lost = 0;    ///< and what a cell has lost.
  bool collects = false;  ///< Then that is cleared.
  bool compares = false;
  double weight_in_mean = 0;
};

/// Of terms that are scaled, and counted from the lowest value.
struct RunSums {
  enum Sum { value, room, lost, change, count };

  std::array<double, count> sums;
};

/// Each term is rounded to a multiple of 2⁻⁴⁴, so that no cut of a row changes the total.
struct AddUpRuns {
  using Form = PointKernel<1>;

  const ScalarRun* runs;
  ScalarArrays scalar;
  const SumRequest* request;
  double* earlier;
  double* means;
  RunSums* found;

  TACIT_INLINE void operator()(Lane<> lane, Index item) const {
    const auto rounded = [](double term) TACIT_INLINE_LAMBDA { return (term + 0x1.8p8) - 0x1.8p8; };
    const SumRequest wanted = *request;
    const Index first = runs[item].place;
    std::array<double, RunSums::count> sums{};
    for (Index place = first; place < first + runs[item].length; ++place) {
      const double value = scalar.values_after(lane.step)[place];
      sums[RunSums::value] += rounded(wanted.per_range * (value - wanted.lowest));
      sums[RunSums::room] += rounded(wanted.per_range * room(value, wanted.lowest, wanted.highest) * wanted.per_range);
      sums[RunSums::lost] += rounded(wanted.per_lost * scalar.lost[place]);
      if (wanted.collects) scalar.lost[place] = 0;
      if (wanted.compares) {
        sums[RunSums::change] += rounded(Lanes<double>::min(wanted.per_range * std::abs(value - earlier[place]), 1));
        earlier[place] = value;
      }
      if (wanted.weight_in_mean > 0) means[place] += wanted.weight_in_mean * (value - means[place]);
    }
    found[item] = {sums};
  }
};

}  // namespace tacit::lbm
