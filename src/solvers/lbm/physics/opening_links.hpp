// The links that cross an opening. Each is a half-way wall link, whose push is set anew after every collision.
//
// What leaves along c, a, and what returns, b, follow from the equilibrium's even and odd parts at the link's midpoint,
//   e⁺ = w [δρ + 4.5 (c·u)² − 1.5 u²],  e⁻ = 3 w c·u:
//   a ± b = 2 e± − 2 Λ± c·∇e∓ + (2 Λ⁺Λ⁻ − ¼) (c·∇)² e±,
// where each Λ is a relaxation time less ½ (Ginzburg, Verhaeghe and d'Humières 2008). A given flow rate sets the
// difference, and a pressure the sum. The gradients are those of developed flow, which so passes unchanged. A pressure
// also gives way to sound: it rises by ζ times the velocity's departure from its last mean.
//
// a is the mean of two steps. Outflow would otherwise feed a wave that changes sign in every step.
#pragma once

#include <limits>

#include "solvers/lbm/physics/links.hpp"
#include "solvers/lbm/physics/wall_links.hpp"

namespace tacit::lbm {

/// The steps of the run over which that mean is taken, and after which the openings are coupled to their circuit.
inline constexpr Index coupling_interval = 8;

/// Among the factors of the drive table.
struct OpeningFactors {
  static constexpr int returned_mass = 1;
  /// The mean speed into the fluid, the δρ to be held, and the mean speed at which a fluid of the case's typical
  /// viscosity has the same stress.
  TACIT_HD static constexpr int first_of(int opening) { return 2 + 3 * opening; }
};

/// Not numbers until the link is first saved, unless a checkpoint had them.
struct LinkMemory {
  static constexpr double unknown = std::numeric_limits<double>::quiet_NaN();

  double leaving = unknown;
  double left_before = unknown;
  double mean_flux = unknown;  ///< Over the last interval.
  double flux_sum = unknown;   ///< In the present one.
};

/// A term that is in part proportional to the mean speed, and in part to its square.
struct Developed {
  float linear;
  float square;

  TACIT_INLINE double at(double mean_speed) const { return (linear + square * mean_speed) * mean_speed; }
};

struct OpeningLink {
  double weight;
  Vec3<std::int8_t> c;
  std::uint32_t wall;  ///< Its place among the general wall links.
  // Of developed flow, for a mean speed of 1: its speed
  float speed;        ///< at the midpoint,
  float speed_ratio;  ///< that over the cell's,
  Developed stress;   ///< what its gradients add to δρ,
  Developed drift;    ///< and to the flux, a − b.
  LinkMemory memory;
};

/// Sums over a cell's links. Fluxes count out of the fluid, and each δρ is weighted by 6w.
struct OpeningReading {
  enum Sum { flux, mean_flux, density, backflow_density, sum_count };
  std::array<double, sum_count> sums;
};

struct OpeningCell {
  CellAddress address;
  Point outward;
  std::int32_t x;
  std::int32_t opening;
  std::uint32_t first_link;
  std::uint32_t end_link;
  std::int32_t interval;  ///< In the level's own steps.
  bool holds_pressure;
  double impedance;       ///< ζ, which is the speed of sound where none is reflected.
  std::int32_t gust = 0;  ///< If the inflow is turbulent, the first of its three factors in the drive table.
};

/// A level's lists, where the kernels see them.
struct OpeningLists {
  const OpeningCell* cells;
  OpeningReading* readings;  ///< Of each cell.
  OpeningLink* links;
  GeneralWallLink* walls;
};

/// Fluid that flows in at a given pressure could bring any kinetic energy with it, and runs away where the viscosity
/// is low. So its total pressure is held to that of developed flow (after Moghadam et al. 2011): the kinetic terms take
/// this in place of the square of a speed outwards.
TACIT_INLINE double limited_square(double speed, double developed) {
  const double inflow = developed < 0 ? developed : 0;
  return (speed < 0 ? 0 : speed * speed) + inflow * inflow;
}

/// The x for which slope·x + 4.5 limited_square(x, developed) is `sum`.
TACIT_INLINE double speed_along_link(double slope, double developed, double sum) {
  const double rest = sum - 4.5 * limited_square(0, developed);
  return rest < 0 ? rest / slope : 2 * rest / (slope + std::sqrt(slope * slope + 18 * rest));
}

template <int Q, class Stored>
TACIT_INLINE Point velocity_after_collision(CellAddress cell, Populations<Stored> g) {
  std::array<double, Q> own{};
  unroll<Q - 1>([&](auto i) TACIT_INLINE_LAMBDA { own[i + 1] = static_cast<double>(g.written(cell, i + 1)); });
  return fold_pairs<Q>(own).velocity;
}

/// What crosses a link: c·u, and the δρ at its midpoint, of which the guard against backflow has made a part.
struct LinkCrossing {
  double along;
  double density;
  double backflow_density = 0;
};

/// One link in one step.
struct OpeningRule {
  Point c;
  double w;
  Point outward;
  double developed;  ///< The speed outwards of developed flow.
  double stress;
  double drift;

  TACIT_INLINE double flux(double along) const { return 6 * w * along + drift; }
  TACIT_INLINE double density(double leaving, double along, double speed_squared) const {
    return (2 * leaving - flux(along)) / (2 * w) - 4.5 * along * along + 1.5 * speed_squared - stress;
  }

  TACIT_INLINE LinkCrossing at_given_flow(double leaving, Point gust) const {
    const double along = developed * dot(c, developed < 0 ? outward - gust : outward);
    return {along, density(leaving, along, developed * developed)};
  }

  /// `u` is an estimate from the cell. It does not serve for c·u, since a zigzag across the outflow would then grow.
  TACIT_INLINE LinkCrossing at_given_pressure(double leaving, Point u, double held, double impedance,
                                              double mean_flux) const {
    const double outflow = dot(u, outward);
    const double developed_along = developed * dot(c, outward);
    const double guard = -1.5 * (limited_square(outflow, developed) - outflow * outflow);
    const double at_rest = density(leaving, 0, dot(u, u)) - impedance * (drift - mean_flux) / (2 * w);
    const double along = speed_along_link(3 + 3 * impedance, developed_along, at_rest - held - guard);
    return {along, density(leaving, along, dot(u, u)),
            guard + 4.5 * (limited_square(along, developed_along) - along * along)};
  }
};

template <int Q, class Stored>
TACIT_INLINE void save(const OpeningLists& lists, Index number, Populations<Stored> g, DriveTable drive,
                       MeanOutflow mean) {
  const OpeningCell& cell = lists.cells[number];
  const double mean_speed = drive.factors[OpeningFactors::first_of(cell.opening)];
  const double held_density = drive.factors[OpeningFactors::first_of(cell.opening) + 1];
  const double viscous_speed = drive.factors[OpeningFactors::first_of(cell.opening) + 2];
  const Point u = cell.holds_pressure ? velocity_after_collision<Q>(cell.address, g) : Point{};
  const double* own = drive.factors + cell.gust;
  const Point gust = cell.gust > 0 ? Point{own[0], own[1], own[2]} : Point{};
  const bool advances = mean == MeanOutflow::advance;
  const bool starts_interval = advances && (g.step - 1) % cell.interval == 0;
  std::array<double, OpeningReading::sum_count> sums{};
  for (std::uint32_t n = cell.first_link; n < cell.end_link; ++n) {
    OpeningLink& link = lists.links[n];
    GeneralWallLink& wall = lists.walls[link.wall];
    const OpeningRule rule{to_point({link.c.x, link.c.y, link.c.z}),
                           link.weight,
                           cell.outward,
                           -link.speed * mean_speed,
                           link.stress.at(viscous_speed),
                           link.drift.at(mean_speed)};
    const auto latest = static_cast<double>(g[wall.slot]);
    LinkMemory& memory = link.memory;
    if (std::isnan(memory.mean_flux))
      memory.flux_sum = cell.interval * (memory.mean_flux = 6 * rule.w * dot(rule.c, u));
    if (std::isnan(memory.leaving)) memory.leaving = memory.left_before = latest;
    if (advances) memory = {latest, memory.leaving, memory.mean_flux, memory.flux_sum};
    if (starts_interval) memory = {latest, memory.left_before, memory.flux_sum / cell.interval, 0};

    const double leaving = (memory.leaving + memory.left_before) / 2;
    const LinkCrossing crossing = cell.holds_pressure
                                      ? rule.at_given_pressure(leaving, double{link.speed_ratio} * u, held_density,
                                                               cell.impedance, memory.mean_flux)
                                      : rule.at_given_flow(leaving, gust);
    const double flux = rule.flux(crossing.along);
    wall.push = leaving - flux - latest;
    if (advances) memory.flux_sum += flux;
    sums[OpeningReading::flux] += flux;
    sums[OpeningReading::mean_flux] += memory.flux_sum / cell.interval;
    sums[OpeningReading::density] += 6 * rule.w * crossing.density;
    sums[OpeningReading::backflow_density] += 6 * rule.w * crossing.backflow_density;
  }
  lists.readings[number].sums = sums;
}

/// A cell beside a wall, which takes its share of the mass that interpolated links have lost.
struct LeakyCell {
  std::uint32_t place;
  std::int32_t x;
};

template <class Stored>
TACIT_INLINE void return_mass(LeakyCell cell, Populations<Stored> g, DriveTable drive) {
  Stored& at_rest = g.array(0)[cell.place];
  at_rest = static_cast<Stored>(static_cast<double>(at_rest) + drive.factors[OpeningFactors::returned_mass]);
}

}  // namespace tacit::lbm
