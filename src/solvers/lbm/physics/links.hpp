// What the faces of the box and of the patches do, as lists of links, and the rule for each kind.
//
// A cell's links are filled just before its collision, or saved just after it. The rules touch only the cell's own
// slots and what its neighbours wrote a step earlier, so they are part of the sweep, and need no pass of their own.
#pragma once

#include <limits>

#include "solvers/lbm/physics/moments.hpp"
#include "solvers/lbm/physics/slot.hpp"

namespace tacit::lbm {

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
  /// Of an entry that holds a vector.
  TACIT_HD Point parts(Index n) const {
    const DriveEntry& entry = entries[n];
    return {entry.weights[0] * factors[entry.factors[0]], entry.weights[1] * factors[entry.factors[1]],
            entry.weights[2] * factors[entry.factors[2]]};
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
/// The source is a buffer link at the seam with a coarser level, and takes in exchange what left the cell.
inline constexpr std::int32_t swapped = -2;

/// Populations that come from elsewhere than the neighbouring cell in the patch, for some cells in a row: from
/// another patch or level, across a periodic face, mirrored by a slip face, or bounced back half a link away.
/// A moving wall adds −6 w c·u (Ladd 1994), which is kept in the drive table.
struct CopyRun {
  Slot target;
  Slot source;
  std::int32_t x;
  std::int32_t length;
  std::int32_t drive;  ///< The first cell's entry in the drive table, or one of the above.
};

template <class Stored>
TACIT_INLINE void fill(const CopyRun& run, Index begin, Index end, Populations<Stored> g, DriveTable drive) {
  Stored* target = &g[run.target];
  Stored* source = &g[run.source];
  if (run.drive == undriven) {
    for (Index n = begin; n < end; ++n) target[n] = source[n];
  } else if (run.drive == swapped) {
    const Stored* leaving = &g[run.target.one_step_earlier()];
    for (Index n = begin; n < end; ++n) {
      target[n] = source[n];
      source[n] = leaving[n];
    }
  } else {
    for (Index n = begin; n < end; ++n)
      target[n] = static_cast<Stored>(static_cast<double>(source[n]) + drive[run.drive + n]);
  }
}

/// When an open face takes up sound. While it does, it resists a change of the flux as five more lengths of the box
/// would. So it does so after a start and once the faces stop changing, and holds its pressure while they pulse.
struct Absorption {
  float crossings_per_step = 0;  ///< Of sound through the box; 0 if the face never absorbs.
  bool fades = true;             ///< Even once the faces stop changing.
  double constant_from_step = 0;

  /// The weight of a step in j̄, a little below that of Poinsot and Lele (1992).
  TACIT_HD double forgetting() const { return 0.2 * crossings_per_step; }

  /// From 0 to 1.
  TACIT_HD double at(Index step) const {
    const auto now = static_cast<double>(step);
    return now < constant_from_step ? after(now) : fades ? after(now - constant_from_step) : 1;
  }

 private:
  /// Smooth to a high order, so that it sets off no sound of its own.
  TACIT_HD double after(double steps) const {
    constexpr double crossings = 28;
    const double x = steps * crossings_per_step / crossings;
    double share = x < 1 ? 1 - x * x * x * x : 0;
    for (int n = 0; n < 4; ++n) share *= share;
    return share;
  }
};

/// A cell at a pressure or outflow face. It writes the populations of the ghost cell beyond: its own, with the
/// density mirrored about that of the face. Unlike anti-bounce-back this leaves the shear stress alone, so that
/// developed flow passes through the face unchanged.
///
/// To take up sound, a face lets its density follow the momentum j through it as that of an outgoing wave would,
/// δρ = (j − j̄)/(cs + j̄), where j̄ is a running mean. So it holds its pressure in the long run.
struct OpenCell {
  CellAddress address;
  Vec3<std::int8_t> outward;  ///< To the ghost cell.
  std::int8_t face;
  std::int32_t x;
  std::int32_t drive;  ///< The entry with the face's δρ.
  Absorption absorption;
  /// Not a number until the cell is first saved, unless a checkpoint had it.
  double mean_outflow = std::numeric_limits<double>::quiet_NaN();
};

/// What saving a cell does to its running mean.
enum class MeanOutflow { advance, keep };

template <int Q, class Stored>
TACIT_INLINE void save(OpenCell& cell, Populations<Stored> g, DriveTable drive, MeanOutflow mean) {
  std::array<double, Q> own;
  unroll<Q>([&](auto i) TACIT_INLINE_LAMBDA { own[i] = static_cast<double>(g.written(cell.address, i)); });
  std::array<double, Q> folded = own;
  const Moments<double> sums = fold_pairs<Q>(folded);
  double excess = drive[cell.drive] - sums.density;
  if (cell.absorption.crossings_per_step > 0) {
    const double share = cell.absorption.at(g.step);
    const double outflow = (cell.face % 2 == 0 ? -1 : 1) * sums.velocity[cell.face / 2];
    if (std::isnan(cell.mean_outflow) || share == 0) cell.mean_outflow = outflow;
    if (mean == MeanOutflow::advance) cell.mean_outflow += cell.absorption.forgetting() * (outflow - cell.mean_outflow);
    excess += share * (outflow - cell.mean_outflow) / (sound_speed + cell.mean_outflow);
  }
  const Index3 outward{cell.outward.x, cell.outward.y, cell.outward.z};
  unroll<Q>([&](auto i) TACIT_INLINE_LAMBDA {
    constexpr Index3 c = velocity(i);
    constexpr Index3 corner = corner_of(i);
    constexpr double w = weight(Q, i);
    if (dot(c, outward) != -dot(outward, outward)) return;
    g.array(i)[cell.address.link(corner + outward)] = static_cast<Stored>(own[i] + 2 * w * excess);
  });
}

/// Slots that follow each other, in a halo message and in the populations.
struct MessageRun {
  Slot slot;
  Index length;
};

}  // namespace tacit::lbm
