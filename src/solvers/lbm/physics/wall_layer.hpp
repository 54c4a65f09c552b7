// The cells near a wall that is modelled, and their links to it. The rules are in wall_model.hpp.
#pragma once

#include <algorithm>
#include <limits>

#include "solvers/lbm/physics/wall_links.hpp"

namespace tacit::lbm {

template <class Real>
TACIT_INLINE Vec3<float> in_single(Vec3<Real> vector) {
  return {static_cast<float>(vector.x), static_cast<float>(vector.y), static_cast<float>(vector.z)};
}

/// In cells. Eddies that are resolved carry the stress beyond it.
inline constexpr float wall_layer_depth = 4;

/// A cell's nearest wall.
template <class V>
struct NearWall {
  Vec3<V> normal;
  V distance;
  Vec3<V> velocity;

  /// The part of the fluid's velocity that runs along it.
  TACIT_INLINE Vec3<V> along(const Vec3<V>& fluid) const {
    const Vec3<V> relative = fluid - velocity;
    return relative - dot(relative, normal) * normal;
  }
  /// At which the wall law is taken. A cell whose centre is nearer stands for fluid that lies further out.
  TACIT_INLINE V height() const {
    using std::max;
    return max(distance, V(0.5F));
  }

  /// column(n) gives the n-th of its numbers.
  template <class Column>
  TACIT_INLINE static NearWall from(Column column) {
    return {{column(0), column(1), column(2)}, column(3), {column(4), column(5), column(6)}};
  }
};

inline constexpr int near_wall_columns = 7;

/// What else a cell of the layer may have.
struct LayerExtras {
  static constexpr std::int32_t none = -1;

  std::int32_t slip = none;   ///< The number of its slip velocity, if it has links to the wall.
  std::int32_t drive = none;  ///< The entry with the wall's velocity, if that changes with time.
};

/// Cells of the layer that follow each other in a row, and in its columns.
struct LayerRun {
  CellAddress address;
  std::int32_t x;
  std::int32_t length;
  std::uint32_t first;
};

/// Of the wall beside a cell, over the wall's own velocity.
using Slip = Vec3<float>;
/// Until the cell is first measured, unless a checkpoint had it.
inline constexpr Slip unknown_slip{std::numeric_limits<float>::quiet_NaN()};

struct SlipLink {
  std::uint32_t place;
  std::uint32_t slip;    ///< Its number.
  Vec3<float> response;  ///< What the link gains is this times the slip.
  std::uint16_t body;    ///< Cut::no_body at a face of the box.
  std::uint8_t direction;
  std::int8_t face = -1;  ///< An inlet or an outlet that it also crosses, and through which its push then passes.

  TACIT_INLINE float push(const Slip* slips) const { return dot(response, slips[slip]); }
};

/// After the link's own rule has filled it. `own` is the array to which the step writes its direction.
template <class Stored>
TACIT_INLINE void add_slip(const SlipLink& link, const Slip* slips, Stored* own) {
  own[link.place] = static_cast<Stored>(static_cast<Arithmetic<Stored>>(own[link.place]) + link.push(slips));
}

/// What the slip adds to the flow across the link. The mass and momentum that pass through a face are not the wall's.
TACIT_INLINE LinkFlow flow_across(const SlipLink& link, const Slip* slips) {
  const double push = link.push(slips);
  if (link.face < 0) return {0, push};
  const Slip slip = slips[link.slip];
  return {0, 0, -push * (to_point(velocity(link.direction)) + Point{slip.x, slip.y, slip.z})};
}

}  // namespace tacit::lbm
