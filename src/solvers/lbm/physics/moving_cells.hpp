// Bodies that move, as partially saturated cells (Noble and Torczynski 1998). The fluid fills them, so the storage and
// the links never change.
//
// After its collision, a cell that a body covers is pushed by F = β (u_wall − j), as cell_force.hpp pushes. That keeps
// its mass. The grip β rises from 0 to that of the body's core across a layer of two cells, as the gap φ falls from 1:
//   1/β = 1/β_core + R φ²/(1 − φ)².
// R = 1/(4ν) makes the layer the same at any relaxation time. Noble and Torczynski's weight has no squares and a layer
// of one cell, and then the force jerks by some percent whenever a cell is swallowed. mesh/moving_bodies.cpp places the
// core so that the wall lies on the true surface.
//
// Where walls are modelled, a plate of less than two cells grips so only across itself. Along itself it exerts the
// stress of the wall law, since no slip would drag along a layer that is several times as thick as the plate.
//
// F is known again from the momentum after the step, so the loads need no memory.
#pragma once

#include <algorithm>
#include <cstdint>

#include "solvers/lbm/physics/cell_force.hpp"
#include "solvers/lbm/physics/half.hpp"
#include "solvers/lbm/physics/slot.hpp"
#include "solvers/lbm/physics/wall_law.hpp"

namespace tacit::lbm {

/// Where a body is in one step, in a level's units. It travels among the factors of the drive table.
struct Pose {
  Point centre;  ///< Rounded, so that the arms of a row's cells differ by exactly 1.
  Vec3<Point> axes;
  Point velocity;
  Point spin;
  Point acceleration;
  Point spin_rate;

  static constexpr Index factors = 8 * 3;

  TACIT_INLINE Point velocity_at(Point arm) const { return velocity + cross(spin, arm); }
  TACIT_INLINE Point acceleration_at(Point arm) const {
    return acceleration + cross(spin_rate, arm) + cross(spin, cross(spin, arm));
  }
};
static_assert(sizeof(Pose) == Pose::factors * sizeof(double));

/// What a body is at one point of a row.
struct Saturation {
  float gap = 1;            ///< φ, from 0 to 1.
  float fill = 0;           ///< The share of a cell that the true shape takes.
  float clearance = 0;      ///< Both are the same for at least this far along the row.
  Vec3<std::int8_t> plate;  ///< The normal of one along which the fluid slips, in the body's frame; or 0.
};

/// A body in its own frame. Bricks of 4³ cells tile it, and those that its surface meets have a node in each half cell.
/// A node's values are bytes in lists of their own, since a step is only quick if the gaps stay in the cache.
struct BodyTable {
  static constexpr int brick_cells = 4;
  static constexpr int brick_nodes = 2 * brick_cells + 1;  ///< Along an edge.
  /// A gap is stored from −½ to 1½, so that it can be interpolated.
  static constexpr float gap_unit = 0x1p-7F;
  static constexpr float least_gap = -0.5F;
  static constexpr float fill_unit = 0x1p-7F;

  struct Brick {
    std::int32_t first_node = -1;  ///< If it has any.
    std::int16_t clearance = 0;    ///< Around it.
    bool is_solid = false;
  };

  const Brick* bricks;
  const std::uint8_t* gaps;
  const std::uint8_t* fills;
  const Vec3<std::int8_t>* plates;  ///< Null if the fluid slips along none.
  Vec3<int> count;                  ///< Of bricks.
  Vec3<float> corner;

  /// `place` is in nodes from the corner, and `pace` the cells along the row in which it grows by one.
  template <int Dimensions>
  TACIT_INLINE Saturation at(Vec3<float> place, Vec3<float> pace) const {
    constexpr int side = brick_nodes - 1;
    bool is_beyond = false;
    unroll<Dimensions>([&](auto axis) TACIT_INLINE_LAMBDA {
      is_beyond |= place[axis] < 0;
      is_beyond |= place[axis] >= static_cast<float>(side * count[axis]);
    });
    if (is_beyond) return {1, 0, way_in<Dimensions>(place, pace)};
    Vec3<unsigned> node;
    unroll<Dimensions>([&](auto axis) TACIT_INLINE_LAMBDA { node[axis] = static_cast<int>(place[axis]); });
    const Brick brick = bricks[(node.z / side * count.y + node.y / side) * count.x + node.x / side];
    if (brick.first_node < 0) {
      float way_out = 1e9F;
      unroll<Dimensions>([&](auto axis) TACIT_INLINE_LAMBDA {
        const auto face = static_cast<float>(static_cast<int>(node[axis] / side * side) + (pace[axis] > 0 ? side : 0));
        way_out = std::min(way_out, (std::abs(face - place[axis]) - round_off) * std::abs(pace[axis]));
      });
      const float fill = brick.is_solid ? 1 : 0;
      return {1 - fill, fill, static_cast<float>(brick.clearance) + std::max(way_out, 0.0F)};
    }
    const unsigned first =
        brick.first_node + (node.z % side * brick_nodes + node.y % side) * brick_nodes + node.x % side;
    Vec3<float> share;
    unroll<Dimensions>([&](auto axis) TACIT_INLINE_LAMBDA {
      share[axis] = place[axis] - static_cast<float>(static_cast<int>(node[axis]));
    });
    const float gap = multiply_add(gap_unit, interpolate<Dimensions>(gaps + first, share), least_gap);
    if (gap >= 1) return {};
    const int nearest =
        (share.x > 0.5F ? 1 : 0) + brick_nodes * ((share.y > 0.5F ? 1 : 0) + (share.z > 0.5F ? brick_nodes : 0));
    return {std::max(gap, 0.0F), fill_unit * interpolate<Dimensions>(fills + first, share), 0,
            plates != nullptr ? plates[first + nearest] : Vec3<std::int8_t>{}};
  }

 private:
  static constexpr float round_off = 0x1p-6F;

  template <int Dimensions>
  TACIT_INLINE float way_in(Vec3<float> place, Vec3<float> pace) const {
    float way = 0;
    unroll<Dimensions>([&](auto axis) TACIT_INLINE_LAMBDA {
      const float above = place[axis] - static_cast<float>((brick_nodes - 1) * count[axis]);
      const float ahead = pace[axis] > 0 ? -place[axis] : above;
      const float behind = pace[axis] > 0 ? above : -place[axis];
      way = std::max(way, behind > round_off ? 1e9F : (ahead - round_off) * std::abs(pace[axis]));
    });
    return way;
  }

  template <int Axes>
  TACIT_INLINE static float interpolate(const std::uint8_t* first, Vec3<float> share) {
    if constexpr (Axes == 0) {
      return *first;
    } else {
      constexpr int stride = Axes == 1 ? 1 : Axes == 2 ? brick_nodes : brick_nodes * brick_nodes;
      const float low = interpolate<Axes - 1>(first, share);
      return multiply_add(share[Axes - 1], interpolate<Axes - 1>(first + stride, share) - low, low);
    }
  }
};

/// What the moving bodies are to one cell. Where they overlap, it belongs to the first of those that hold it best.
struct Cover : Saturation {
  int body = 0;  ///< Among those that move.
  Point arm;     ///< From its centre.

  TACIT_HD bool is_gripped() const { return gap < 1; }
};

/// A row of cells as one body sees it.
template <int Dimensions>
class BodyRow {
 public:
  TACIT_INLINE BodyRow(int body, const BodyTable& table, const Pose& pose, Point period, Index3 row)
      : body_(body), table_(table), period_(period.x), arm_{0.5 - pose.centre.x, 0, 0} {
    unroll<Dimensions - 1>([&](auto other) TACIT_INLINE_LAMBDA {
      constexpr int axis = other + 1;
      arm_[axis] = nearest_image(static_cast<double>(row[axis]) + 0.5 - pose.centre[axis], period[axis]);
    });
    unroll<Dimensions>([&](auto axis) TACIT_INLINE_LAMBDA {
      const Point& own = pose.axes[axis];
      origin_[axis] = static_cast<float>(2 * (own.y * arm_.y + own.z * arm_.z - table.corner[axis]));
      way_[axis] = static_cast<float>(2 * own.x);
      pace_[axis] = std::abs(way_[axis]) > 1e-9F ? 1 / way_[axis] : 1e9F;
    });
  }

  TACIT_INLINE Cover at(Index x) const {
    const double arm = nearest_image(static_cast<double>(x) + arm_.x, period_);
    Vec3<float> place;
    unroll<Dimensions>([&](auto axis) TACIT_INLINE_LAMBDA {
      place[axis] = multiply_add(static_cast<float>(arm), way_[axis], origin_[axis]);
    });
    Cover cover{table_.template at<Dimensions>(place, pace_), body_, {arm, arm_.y, arm_.z}};
    if (period_ > 0) cover.clearance = std::min(cover.clearance, static_cast<float>(period_ / 2 - arm) - 1);
    return cover;
  }

 private:
  /// A body's centre lies within a period of every cell.
  TACIT_INLINE static double nearest_image(double arm, double period) {
    if (period == 0) return arm;
    return 2 * arm >= period ? arm - period : 2 * arm < -period ? arm + period : arm;
  }

  int body_;
  BodyTable table_;
  double period_;
  Point arm_;  ///< To the row's cell 0.
  Vec3<float> origin_;
  Vec3<float> way_;
  Vec3<float> pace_;
};

/// The moving bodies of a level, where the kernels see them.
struct MovingView {
  /// Above 1, since the velocity is j + F/2: a pressure gradient lets fluid seep through at ∇p (1/β − ½).
  static constexpr float core_grip = 1.6F;
  static constexpr double layer_cells = 2;

  struct Body {
    BodyTable table;
    int number;        ///< Among all bodies.
    double arm_scale;  ///< See BodyFrame.
  };

  const Body* bodies;
  int count;
  Index first_factor;  ///< Of their poses.
  Point period;        ///< 0 along an axis that has none.
  float resistance;    ///< R
  float viscosity;
  float plate_grip;  ///< The sum of β over the cells across a plate.
  Point gravity;     ///< With the part that the lattice does not carry.

  TACIT_INLINE const Pose* poses(const double* factors) const {
    return reinterpret_cast<const Pose*>(factors + first_factor);
  }

  template <int Dimensions>
  TACIT_INLINE BodyRow<Dimensions> row(int body, Index3 cell, const Pose* poses) const {
    return {body, bodies[body].table, poses[body], period, cell};
  }

  template <int Dimensions>
  TACIT_INLINE Cover cover(Index3 cell, const Pose* poses) const {
    Cover all{{1, 0, 1e9F}};
    for (int body = 0; body < count; ++body) {
      Cover one = row<Dimensions>(body, cell, poses).at(cell.x);
      one.fill = all.fill = std::max(all.fill, one.fill);
      one.clearance = all.clearance = std::min(all.clearance, one.clearance);
      if (one.gap < all.gap) all = one;
    }
    return all;
  }

  /// β. It keeps clear of 1, at which the momentum after the step would tell nothing of the force.
  TACIT_INLINE float grip(float gap) const {
    const float held = (1 - gap) * (1 - gap);
    const float smooth = held / multiply_add(resistance, gap * gap, held * (1 / core_grip));
    return smooth < 1 ? std::min(smooth, 0.9F) : std::max(smooth, 1.1F);
  }
};

/// What a body does to one cell, or to a batch.
template <class V>
struct Grip {
  V across;
  V along;         ///< The same, but on a plate that the fluid slips along.
  Vec3<V> normal;  ///< Of that.
  Vec3<V> wall_velocity;

  /// F, where the fluid has this momentum.
  TACIT_INLINE Vec3<V> pull(const Vec3<V>& momentum) const {
    const Vec3<V> lag = wall_velocity - momentum;
    return along * lag + ((across - along) * dot(normal, lag)) * normal;
  }
};

/// In the box's frame. It is 0 where the fluid does not slip.
template <class Real>
TACIT_INLINE Vec3<Real> normal_of_plate(const Cover& cover, const Pose& pose) {
  if (cover.plate.x == 0 && cover.plate.y == 0 && cover.plate.z == 0) return {};
  Vec3<Real> normal;
  unroll<3>([&](auto axis) TACIT_INLINE_LAMBDA {
    normal[axis] = static_cast<Real>(cover.plate.x * pose.axes.x[axis] + cover.plate.y * pose.axes.y[axis] +
                                     cover.plate.z * pose.axes.z[axis]);
  });
  return (1 / std::sqrt(dot(normal, normal))) * normal;
}

/// The stresses on both faces of a plate are shared among its cells as their grips are. The law is taken at half a
/// cell.
template <class Real>
TACIT_INLINE Real grip_along_plate(const MovingView& view, const Grip<Real>& grip, const Vec3<Real>& momentum) {
  const Vec3<Real> lag = grip.wall_velocity - momentum;
  const Vec3<Real> slip = lag - dot(grip.normal, lag) * grip.normal;
  const Real speed = std::max<Real>(std::sqrt(dot(slip, slip)), view.viscosity);
  const Real friction = friction_velocity<Real>(speed, Real{0.5}, view.viscosity);
  return 2 * friction * friction / speed * grip.across / view.plate_grip;
}

template <class Real>
TACIT_INLINE Grip<Real> grip_on(const MovingView& view, const Cover& cover, const Pose& pose,
                                const Vec3<Real>& momentum) {
  const Point wall = pose.velocity_at(cover.arm);
  const Real across = view.grip(cover.gap);
  Grip<Real> grip{across,
                  across,
                  normal_of_plate<Real>(cover, pose),
                  {static_cast<Real>(wall.x), static_cast<Real>(wall.y), static_cast<Real>(wall.z)}};
  if (dot(grip.normal, grip.normal) > 0) grip.along = grip_along_plate(view, grip, momentum);
  return grip;
}

template <int Q, class V>
TACIT_INLINE Vec3<V> momentum_of(std::array<V, Q> g) {
  return fold_pairs<Q>(g).velocity;
}

/// The force that a cell has exerted on its body in the last step, and its torque about the centre, times the arm's
/// scale. What went into accelerating or bearing the fluid within the true shape is given back, since there is none.
template <int Q, class Stored>
TACIT_INLINE std::array<double, 6> covered_load(const MovingView& view, const Cover& cover, const Pose& pose,
                                                Populations<Stored> g, CellAddress cell,
                                                const CellForce<Arithmetic<Stored>>& body_force) {
  Point pushed;
  unroll<dimensions_of(Q)>([&](auto axis) TACIT_INLINE_LAMBDA {
    if (body_force[axis].applied != nullptr) pushed[axis] = body_force[axis].applied[cell.place()];
  });
  std::array<double, Q> values;
  unroll<Q>([&](auto i) TACIT_INLINE_LAMBDA { values[i] = static_cast<double>(g.written(cell, i)); });
  const Point momentum = momentum_of<Q>(values);
  Grip<double> since = grip_on(view, cover, pose, momentum);
  since.across /= 1 - since.across;
  since.along /= 1 - since.along;
  Point carried = pose.acceleration_at(cover.arm);
  if (dot(since.normal, since.normal) > 0) carried = dot(since.normal, carried) * since.normal;
  const Point force = double{cover.fill} * (carried - view.gravity - pushed) - since.pull(momentum);
  const Point torque = view.bodies[cover.body].arm_scale * cross(cover.arm, force);
  return {force.x, force.y, force.z, torque.x, torque.y, torque.z};
}

}  // namespace tacit::lbm
