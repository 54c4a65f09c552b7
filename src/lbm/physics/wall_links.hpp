// Links that a body cuts at the fraction q of their length, with the linear rule of Bouzidi, Firdaouss and
// Lallemand (2001). What comes back along link i of cell x is the population that left, blended with another:
//   q < ½ (near):  2q g*_i(x) + (1 − 2q) g*_i(x − c),   known only when the next step has streamed
//   q ≥ ½ (far):   g*_i(x)/2q + (1 − 1/2q) g*_−i(x),    known only until then
#pragma once

#include <algorithm>

#include "core/exact_sum.hpp"
#include "lbm/physics/half.hpp"
#include "lbm/physics/slot.hpp"

namespace tacit::lbm {

/// In one word, since a packed bed has more cut links than cells.
class Cut {
 public:
  static constexpr int most_bodies = 65535;
  static constexpr int no_body = most_bodies;

  /// `blend` is the weight of the other population, from 0 to 1.
  Cut(int direction, int body, double blend)
      : bits_(std::min<std::uint64_t>(std::llround(blend / unit), (1ULL << 43U) - 1) << 21U |
              static_cast<unsigned>(32 * body + direction)) {}

  TACIT_HD int direction() const { return static_cast<int>(bits_ & 31U); }
  TACIT_HD int body() const { return static_cast<int>(bits_ >> 5U & 65535U); }
  TACIT_HD double blend() const { return static_cast<double>(static_cast<Index>(bits_ >> 21U)) * unit; }

  template <class Stored>
  TACIT_INLINE Arithmetic<Stored> returning(Stored leaving, Stored other) const {
    using Real = Arithmetic<Stored>;
    const auto first = static_cast<Real>(leaving);
    return multiply_add(static_cast<Real>(blend()), static_cast<Real>(other) - first, first);
  }

 private:
  static constexpr double unit = 0x1p-43;

  std::uint64_t bits_;
};

/// The common kind: the wall rests, and no other cell touches the link's two slots, so the rule needs no memory.
struct WallLink {
  std::uint32_t place;
  std::uint32_t opposite_place;  ///< Of the cell's link in the opposite direction.
  Cut cut;
};

/// `own` and `opposed` are the arrays to which the step writes the link's direction and the opposite one.
template <class Stored>
TACIT_INLINE void fill_near(const WallLink& link, Stored* own, const Stored* opposed) {
  own[link.place] = static_cast<Stored>(link.cut.returning(opposed[link.place], opposed[link.opposite_place]));
}

template <class Stored>
TACIT_INLINE void note_far(const WallLink& link, const Stored* own, Stored* opposed) {
  opposed[link.place] = static_cast<Stored>(link.cut.returning(own[link.place], opposed[link.opposite_place]));
}

/// The general kind, which keeps its own copy of what it needs: for sheets with fluid on both sides, for walls
/// that move, and beside the faces of the box and of patches.
struct KeptLink {
  Slot slot;
  Slot other;  ///< Before the collision if the link is near, otherwise after it.
  Cut cut;
  bool near;
  Vec3<std::int32_t> cell;
  double fraction;
  double push;  ///< What a moving wall adds.
  double kept = 0;
};

template <class Stored>
TACIT_INLINE void note(KeptLink& link, Populations<Stored> g) {
  link.kept = link.near ? static_cast<double>(g[link.slot]) : link.cut.returning(g[link.slot], g[link.other]);
}

template <class Stored>
TACIT_INLINE Stored returning(const KeptLink& link, Populations<Stored> g) {
  const double resting = link.near ? link.cut.returning(static_cast<Stored>(link.kept), g[link.other]) : link.kept;
  return static_cast<Stored>(link.push == 0 ? resting : resting + link.push);
}

/// How a body lies and turns, in the units of one level.
struct BodyFrame {
  Point pivot;
  Point spin;
  Point period;      ///< 0 along an axis that has none.
  double arm_scale;  ///< Brings any arm within the range of an exact sum.

  /// From the nearest image of the pivot.
  TACIT_HD Point arm_to(Point point) const {
    Point arm = point - pivot;
    for (int axis = 0; axis < 3; ++axis) {
      if (period[axis] > 0) arm[axis] -= period[axis] * std::round(arm[axis] / period[axis]);
    }
    return arm;
  }
};

/// Force and torque on a body, the latter times its frame's scale.
using BodyLoad = std::array<ExactSum, 6>;

/// The momentum that crosses a link, in the frame of a wall that moves (Wen et al. 2014).
TACIT_INLINE void add_link_load(BodyLoad& load, const BodyFrame& frame, Index3 cell, int direction, double leaving,
                                double returned, double fraction) {
  const Point c = to_point(velocity(direction));
  const Point arm = frame.arm_to(to_point(cell) + Point{0.5, 0.5, 0.5});
  Point force = (leaving + returned) * c;
  Point torque = cross(arm, force);
  if (dot(frame.spin, frame.spin) > 0) {
    const Point carried = (leaving - returned) * cross(frame.spin, arm + fraction * c);
    force = force - carried;
    torque = torque - cross(arm + fraction * c, carried);
  }
  for (int axis = 0; axis < 3; ++axis) {
    if (force[axis] != 0) load[axis].add(force[axis]);
    if (torque[axis] != 0) load[3 + axis].add(frame.arm_scale * torque[axis]);
  }
}

// These two are for the time between steps, and tell what will cross the link in the coming one.

template <class Stored>
TACIT_INLINE void add_load(BodyLoad& load, const BodyFrame& frame, const WallLink& link, bool near, Index3 cell,
                           Populations<Stored> g) {
  const int i = link.cut.direction();
  const Stored leaving = g.array(i)[link.place];
  const Stored returned = near ? static_cast<Stored>(link.cut.returning(leaving, g.array(i)[link.opposite_place]))
                               : g.array(opposite(i))[link.place];
  add_link_load(load, frame, cell, i, static_cast<double>(leaving), static_cast<double>(returned), 0);
}

template <class Stored>
TACIT_INLINE void add_load(BodyLoad& load, const BodyFrame& frame, const KeptLink& link, Populations<Stored> g) {
  add_link_load(load, frame, {link.cell.x, link.cell.y, link.cell.z}, link.cut.direction(),
                static_cast<double>(g[link.slot]), static_cast<double>(returning(link, g.next())), link.fraction);
}

}  // namespace tacit::lbm
