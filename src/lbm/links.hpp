// Boundary conditions and halos, as lists of links, and the rule for each kind.
//
// A cell's links are filled just before its collision, and noted just after it. The rules touch only the cell's own
// slots and what its neighbours wrote a step earlier, so they are part of the sweep, and need no pass of their own.
#pragma once

#include <array>
#include <cstdint>

#include "lbm/layout.hpp"

namespace tacit::lbm {

/// A rank's populations, as one step sees them.
template <class Stored>
struct Populations {
  Stored* values;
  Index direction_stride;
  Index step;

  TACIT_HD Stored& operator[](Slot slot) const { return values[slot.place(step, direction_stride)]; }
  TACIT_HD Stored& written(CellAddress cell, int i) const { return values[cell.written(i, step, direction_stride)]; }
};

/// What a moving face adds to one link, or the δρ of a pressure face at one cell: a weighted sum of three factors.
struct DriveEntry {
  std::array<double, 3> weights;
  std::array<std::int32_t, 3> factors;
};

struct DriveTable {
  const DriveEntry* entries;
  const double* factors;

  TACIT_HD double operator[](Index n) const {
    const DriveEntry& entry = entries[n];
    return entry.weights[0] * factors[entry.factors[0]] + entry.weights[1] * factors[entry.factors[1]] +
           entry.weights[2] * factors[entry.factors[2]];
  }
};

/// The factors of as many steps as may be under way together.
struct DriveRing {
  const DriveEntry* entries;
  double* factors;
  Index factor_count;
  Index steps;  ///< A power of two.

  TACIT_HD double* factors_of(Index step) const { return factors + (step & (steps - 1)) * factor_count; }
  TACIT_HD DriveTable table(Index step) const { return {entries, factors_of(step)}; }
};

inline constexpr std::int32_t undriven = -1;

/// Populations that come from elsewhere than the neighbouring cell in the block, for some cells in a row: from
/// another block, across a periodic face, mirrored by a slip face, or bounced back by a wall half a link away.
/// A moving wall adds −6 w c·u (Ladd 1994), which is kept in the drive table.
struct CopyRun {
  Slot target;
  Slot source;
  std::int32_t x;
  std::int32_t length;
  std::int32_t drive;  ///< The first cell's entry in the drive table, or `undriven`.
};

template <class Stored>
TACIT_INLINE void fill(const CopyRun& run, Index begin, Index end, Populations<Stored> g, DriveTable drive) {
  Stored* target = &g[run.target];
  const Stored* source = &g[run.source];
  if (run.drive == undriven) {
    for (Index n = begin; n < end; ++n) target[n] = source[n];
  } else {
    for (Index n = begin; n < end; ++n)
      target[n] = static_cast<Stored>(static_cast<double>(source[n]) + drive[run.drive + n]);
  }
}

/// A link that a body cuts at the fraction q of its length, with the linear rule of Bouzidi, Firdaouss and
/// Lallemand (2001). What comes back along it is
///   q < ½:  2q g*_i(x) + (1 − 2q) g*_i(x − c)
///   q ≥ ½:  g*_i(x)/2q + (1 − 1/2q) g*_−i(x)
/// The link keeps its own copy of what it needs, so it does not matter what the cell beyond does with the slots.
struct CutLink {
  Slot slot;
  Slot other;    ///< Holds the second term: before the collision if q < ½, otherwise after it.
  double share;  ///< Of the first term.
  bool near;     ///< q < ½
  std::int8_t direction;
  std::int32_t x;
  std::int32_t body;

  double leaving = 0;
  double returning = 0;  ///< As far as it is known after the collision.
  double exchanged = 0;  ///< Times c, the momentum that the body took in the last step.
};

template <class Stored>
TACIT_INLINE void note(CutLink& link, Populations<Stored> g) {
  link.leaving = static_cast<double>(g[link.slot]);
  link.returning = link.share * link.leaving;
  if (!link.near) link.returning += (1 - link.share) * static_cast<double>(g[link.other]);
}

template <class Stored>
TACIT_INLINE void fill(CutLink& link, Populations<Stored> g) {
  const double behind = link.near ? (1 - link.share) * static_cast<double>(g[link.other]) : 0;
  const auto returned = static_cast<Stored>(link.returning + behind);
  g[link.slot] = returned;
  link.exchanged = link.leaving + static_cast<double>(returned);
}

/// A cell at a pressure face. It writes the populations of the ghost cell beyond: its own, with the density
/// mirrored about that of the face. Unlike anti-bounce-back this leaves the shear stress alone, so that
/// developed flow passes through the face unchanged.
struct OpenCell {
  CellAddress address;
  Vec3<std::int8_t> outward;  ///< To the ghost cell.
  std::int32_t x;
  std::int32_t drive;  ///< The entry with the face's δρ.
};

template <int Q, class Stored>
TACIT_INLINE void note(const OpenCell& cell, Populations<Stored> g, DriveTable drive) {
  double density = 0;
  unroll<Q>([&](auto i) TACIT_INLINE_LAMBDA { density += static_cast<double>(g.written(cell.address, i)); });
  const double excess = drive[cell.drive] - density;
  const Index3 outward{cell.outward.x, cell.outward.y, cell.outward.z};
  unroll<Q>([&](auto i) TACIT_INLINE_LAMBDA {
    constexpr Index3 c = velocity(i);
    constexpr double w = weight(Q, i);
    if (dot(c, outward) != -dot(outward, outward)) return;
    const double mirrored = static_cast<double>(g.written(cell.address, i)) + 2 * w * excess;
    g.written(cell.address + outward, i) = static_cast<Stored>(mirrored);
  });
}

/// Slots that follow each other, in a halo message and in the populations.
struct MessageRun {
  Slot slot;
  Index length;
};

}  // namespace tacit::lbm
