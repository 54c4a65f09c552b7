// Links that a body cuts at the fraction q of their length, with the central rule of Ginzburg, Verhaeghe and
// d'Humières (2008). What comes back along link i of cell x is
//   g*_i(x) − κ g*_−i(x) + κ g*_i(x − c),   κ = (1 − 2q)/(1 + 2q).
// With TRT, steady creeping flow is then the same at any relaxation time.
//
// That rule does not damp a momentum which alternates from cell to cell and from step to step. So where advection
// could feed that mode, it takes in a share 2ε of the rule of Bouzidi, Firdaouss and Lallemand (2001) for far walls,
//   ε [(1 + κ) g*_−i(x) − (1 − κ) g*_i(x) − 2κ g*_i(x − c)].
//
// g*_−i(x) is known only until the next step streams, and g*_i(x − c) only from then on. So a link is saved after a
// collision, and filled before the next.
#pragma once

#include <cmath>

#include "core/exact_sum.hpp"
#include "solvers/lbm/physics/half.hpp"
#include "solvers/lbm/physics/slot.hpp"

namespace tacit::lbm {

/// In one word, since a packed bed has more cut links than cells.
class Cut {
 public:
  static constexpr int no_body = most_bodies;

  /// Half-way.
  TACIT_HD Cut(int direction, int body) : bits_(Index{32} * body + direction) {}
  /// `damping` is below ½.
  Cut(int direction, int body, double fraction, double damping = 0)
      : bits_(std::llround((1 - 2 * fraction) / (1 + 2 * fraction) / unit) * (Index{1} << 29U) + Index{32} * body +
              direction) {
    if (!is_halfway()) bits_ += std::llround(std::ceil(damping / damping_unit - 1e-6)) * (Index{1} << 21U);
  }

  TACIT_HD int direction() const { return static_cast<int>(bits_ & 31); }
  TACIT_HD int body() const { return static_cast<int>(bits_ >> 5U & 65535); }
  TACIT_HD double kappa() const { return static_cast<double>(bits_ >> 29U) * unit; }
  TACIT_HD double damping() const { return static_cast<double>(bits_ >> 21U & 255) * damping_unit; }
  /// Of what a wall that moves adds to a link that it cuts half-way.
  TACIT_HD double push_share() const { return (1 + kappa()) * (1 - damping()); }
  TACIT_HD double fraction() const { return (1 - kappa()) / (2 + 2 * kappa()); }
  /// Then the link needs nothing from the cell behind.
  TACIT_HD bool is_halfway() const { return bits_ >> 21U == 0; }

  template <class Stored>
  TACIT_INLINE Stored saved(Stored leaving, Stored opposed) const {
    using Real = Arithmetic<Stored>;
    const auto k = static_cast<Real>(kappa());
    const auto out = static_cast<Real>(leaving);
    const auto back = static_cast<Real>(opposed);
    const Real imbalance = multiply_add(k, back + out, back - out);
    return static_cast<Stored>(multiply_add(static_cast<Real>(damping()), imbalance, multiply_add(-k, back, out)));
  }
  template <class Stored>
  TACIT_INLINE Stored filled(Stored saved, Stored behind) const {
    using Real = Arithmetic<Stored>;
    const auto share = static_cast<Real>(kappa() * (1 - 2 * damping()));
    return static_cast<Stored>(multiply_add(share, static_cast<Real>(behind), static_cast<Real>(saved)));
  }

 private:
  static constexpr double unit = 0x1p-33;
  static constexpr double damping_unit = 0x1p-9;

  Index bits_;
};

/// The common kind: the wall rests, and no other cell touches the link's two slots, so the rule needs no memory.
struct WallLink {
  std::uint32_t place;
  std::uint32_t opposite_place;  ///< Of the cell's link in the opposite direction.
  Cut cut;

  TACIT_HD int direction() const { return cut.direction(); }
};

/// One that is cut half-way, as nearly all in a voxel image are, in half the memory.
struct HalfwayLink {
  std::uint32_t place;
  std::uint16_t body;
  std::uint8_t its_direction;

  int direction() const { return its_direction; }
};

template <class Stored>
TACIT_INLINE void save(const HalfwayLink& link, const Stored* own, Stored* opposed) {
  opposed[link.place] = own[link.place];
}

/// `own` and `opposed` are the arrays to which the step writes the link's direction and the opposite one.
template <class Stored>
TACIT_INLINE void save(const WallLink& link, const Stored* own, Stored* opposed) {
  opposed[link.place] = link.cut.saved(own[link.place], opposed[link.opposite_place]);
}

template <class Stored>
TACIT_INLINE void fill(const WallLink& link, Stored* own, const Stored* opposed) {
  own[link.place] = link.cut.filled(own[link.place], opposed[link.opposite_place]);
}

/// Where a body ends on a face of the box, it cuts slanted links that belong to the face's share of a cell. The face
/// bears their pressure along its normal, or the body would have a lip for that to act on.
struct Lip {
  Vec3<bool> axes;
  float share;          ///< 2w over the weight at rest. Beside a wall, that population tells the pressure.
  std::uint32_t place;  ///< Of the cell.

  TACIT_HD Point momentum(Point c, double at_rest) const {
    return share * at_rest * Point{axes.x ? c.x : 0, axes.y ? c.y : 0, axes.z ? c.z : 0};
  }
};

/// The general kind, which keeps its own copy of what it needs: for sheets with fluid on both sides, for walls
/// that move, and beside the faces of the box and of patches.
struct GeneralWallLink {
  Slot slot;
  Slot bounced;  ///< After the collision, as is the next. At a wall it is the link's own slot.
  Slot opposed;
  Slot behind;  ///< Before the collision.
  Cut cut;
  Vec3<std::int32_t> cell;
  Lip lip;
  double push;  ///< What a moving wall adds.
  double kept = 0;
};

template <class Stored>
TACIT_INLINE void save(GeneralWallLink& link, Populations<Stored> g) {
  link.kept = static_cast<double>(link.cut.saved(g[link.bounced], g[link.opposed]));
}

template <class Stored>
TACIT_INLINE Stored returning(const GeneralWallLink& link, Populations<Stored> g) {
  const auto saved = static_cast<Stored>(link.kept);
  const Stored resting = link.cut.is_halfway() ? saved : link.cut.filled(saved, g[link.behind]);
  return link.push == 0 ? resting : static_cast<Stored>(static_cast<double>(resting) + link.push);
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
  TACIT_HD Point arm_to_centre(Index3 cell) const { return arm_to(to_point(cell) + Point{0.5, 0.5, 0.5}); }
};

/// The force on a body, its torque times its frame's scale, and the mass that its interpolated links lose.
inline constexpr int load_sums = 7;
using BodyLoad = std::array<ExactSum, load_sums>;

/// The populations that cross a link.
struct LinkFlow {
  double leaving;
  double returned;
  Point on_face;  ///< The momentum that a face of the box bears; see Lip.
};

/// The terms of a BodyLoad for one link along c, whose cell's centre is at `arm`: the momentum that crosses it, in the
/// frame of a wall that moves (Wen et al. 2014).
TACIT_INLINE std::array<double, load_sums> link_load(const BodyFrame& frame, Point arm, Point c, Cut cut,
                                                     LinkFlow flow) {
  Point force = (flow.leaving + flow.returned) * c - flow.on_face;
  Point torque = cross(arm, force) - cross(0.5 * c, flow.on_face);
  if (dot(frame.spin, frame.spin) > 0) {
    const Point wall = arm + cut.fraction() * c;
    const Point carried = (flow.leaving - flow.returned) * cross(frame.spin, wall);
    force = force - carried;
    torque = torque - cross(wall, carried);
  }
  torque = frame.arm_scale * torque;
  return {force.x, force.y, force.z, torque.x, torque.y, torque.z, flow.leaving - flow.returned};
}

TACIT_INLINE void add_link_load(BodyLoad& load, const BodyFrame& frame, Index3 cell, Cut cut, LinkFlow flow) {
  const std::array<double, load_sums> terms =
      link_load(frame, frame.arm_to_centre(cell), to_point(velocity(cut.direction())), cut, flow);
  for (int n = 0; n < load_sums; ++n) {
    if (terms[n] != 0) load[n].add(terms[n]);
  }
}

// These two are for the time between steps, and tell what will cross the link in the coming one.

template <class Stored>
TACIT_INLINE LinkFlow flow_across(const WallLink& link, Populations<Stored> g) {
  const int i = link.cut.direction();
  const Stored saved = g.array(opposite(i))[link.place];
  const Stored returned = link.cut.is_halfway() ? saved : link.cut.filled(saved, g.array(i)[link.opposite_place]);
  return {static_cast<double>(g.array(i)[link.place]), static_cast<double>(returned)};
}

template <class Stored>
TACIT_INLINE LinkFlow flow_across(const GeneralWallLink& link, Populations<Stored> g) {
  LinkFlow flow{static_cast<double>(g[link.slot]), static_cast<double>(returning(link, g.next()))};
  if (link.lip.share > 0) {
    flow.on_face =
        link.lip.momentum(to_point(velocity(link.cut.direction())), static_cast<double>(g.array(0)[link.lip.place]));
  }
  return flow;
}

}  // namespace tacit::lbm
