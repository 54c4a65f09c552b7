// The links that cross an opening. Each is a half-way wall link, whose push is set anew after every collision.
//
// What leaves along c, a, and what returns, b, have the difference m = 6 w c·u, and the sum
//   a + b = 2 w [δρ + 4.5 (c·u)² − 1.5 u² − 3 (τ − ½) c·∇(c·u)],
// all at the link's midpoint. A given flow rate sets the difference. A pressure sets the sum, as in anti-bounce-back
// (Ginzburg, Verhaeghe and d'Humières 2008), but with the viscous stress of developed flow, which so passes unchanged.
// It also gives way to sound: the pressure rises by ζ times the velocity's departure from its last mean.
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
  /// The mean speed into the fluid, and then the δρ to be held.
  TACIT_HD static constexpr int first_of(int opening) { return 2 + 2 * opening; }
};

struct OpeningLink {
  std::uint32_t wall;  ///< Its place among the general wall links.
  // Of developed flow at a mean speed of 1:
  float speed;        ///< at the midpoint,
  float speed_ratio;  ///< that over the cell's,
  float stress;       ///< and what its viscous stress and its pressure gradient add to δρ.
  double mean_flux = std::numeric_limits<double>::quiet_NaN();  ///< Unless a checkpoint had it.
  double flux_sum = 0;                                          ///< In the present interval.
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
  double impedance;  ///< ζ, which is the speed of sound where none is reflected.
};

/// A level's lists, where the kernels see them.
struct OpeningLists {
  const OpeningCell* cells;
  OpeningReading* readings;  ///< Of each cell.
  OpeningLink* links;
  GeneralWallLink* walls;
};

TACIT_INLINE double kinetic_term(Point c, Point u) { return 4.5 * dot(c, u) * dot(c, u) - 1.5 * dot(u, u); }

/// Fluid that flows in at a given pressure could bring any kinetic energy with it, and runs away where the viscosity
/// is low. So it brings no momentum along the opening, and its total pressure is that of developed flow (after Moghadam
/// et al. 2011). This is the kinetic term that imposes both.
TACIT_INLINE double limited_kinetic_term(Point c, Point u, Point outward, double developed_inflow) {
  const double inflow = std::max(-dot(u, outward), 0.0);
  const double developed = std::max(developed_inflow, 0.0);
  return kinetic_term(c, u + inflow * outward) +
         (inflow * inflow + developed * developed) / 2 * kinetic_term(c, outward);
}

template <int Q, class Stored>
TACIT_INLINE Point velocity_after_collision(CellAddress cell, Populations<Stored> g) {
  std::array<double, Q> own{};
  unroll<Q - 1>([&](auto i) TACIT_INLINE_LAMBDA { own[i + 1] = static_cast<double>(g.written(cell, i + 1)); });
  return fold_pairs<Q>(own).velocity;
}

template <int Q, class Stored>
TACIT_INLINE void save(const OpeningLists& lists, Index number, Populations<Stored> g, DriveTable drive,
                       MeanOutflow mean) {
  const OpeningCell& cell = lists.cells[number];
  const double mean_speed = drive.factors[OpeningFactors::first_of(cell.opening)];
  const double held_density = drive.factors[OpeningFactors::first_of(cell.opening) + 1];
  const Point velocity = velocity_after_collision<Q>(cell.address, g);
  const bool starts_interval = mean == MeanOutflow::advance && (g.step - 1) % cell.interval == 0;
  std::array<double, OpeningReading::sum_count> sums{};
  for (std::uint32_t n = cell.first_link; n < cell.end_link; ++n) {
    OpeningLink& link = lists.links[n];
    GeneralWallLink& wall = lists.walls[link.wall];
    const Point c = to_point(lbm::velocity(wall.cut.direction()));
    const double w = weight(Q, wall.cut.direction());
    const double developed = link.speed * mean_speed;
    const Point u = cell.holds_pressure ? double{link.speed_ratio} * velocity : -developed * cell.outward;
    const double actual = kinetic_term(c, u) + link.stress * mean_speed;
    const auto leaving = static_cast<double>(g[wall.slot]);
    double flux = 6 * w * dot(c, u);
    if (std::isnan(link.mean_flux)) link.flux_sum = cell.interval * (link.mean_flux = flux);
    if (starts_interval) {
      link.mean_flux = link.flux_sum / cell.interval;
      link.flux_sum = 0;
    }
    if (cell.holds_pressure) {
      const double imposed = limited_kinetic_term(c, u, cell.outward, developed) + link.stress * mean_speed;
      flux = (2 * leaving - 2 * w * (held_density + imposed) + cell.impedance * link.mean_flux) / (1 + cell.impedance);
      sums[OpeningReading::backflow_density] += 6 * w * (imposed - actual);
    }
    wall.push = -flux;
    if (mean == MeanOutflow::advance) link.flux_sum += flux;
    sums[OpeningReading::flux] += flux;
    sums[OpeningReading::mean_flux] += link.flux_sum / cell.interval;
    sums[OpeningReading::density] += 3 * (2 * leaving - flux) - 6 * w * actual;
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
