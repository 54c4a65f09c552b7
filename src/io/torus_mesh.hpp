#pragma once

#include <vector>

#include "io/snapshot.hpp"

namespace tacit {

/// The hexahedra between the points of a snapshot over (r, θ, φ), a plane of constant φ at a time. Plane p has the
/// values of the snapshot's plane p modulo their number. A wedge is repeated around the torus, unless that would take
/// over a million points.
class TorusMesh {
 public:
  static constexpr int corners = 8;

  explicit TorusMesh(const Snapshot& snapshot);

  Index planes() const { return planes_; }
  /// Layer p lies between plane p and the next.
  Index layers() const { return closed_ ? planes_ : planes_ - 1; }
  Index points_per_plane() const { return r_.cells * theta_.cells; }
  Index cells_per_layer() const { return (r_.cells - 1) * theta_.cells; }

  /// x, y and z of each.
  std::vector<double> points(Index plane) const;
  /// The numbers of each cell's points, in VTK's order.
  std::vector<double> connectivity(Index layer) const;
  /// Where each cell's numbers end, in the connectivity of all layers.
  std::vector<double> cell_ends(Index layer) const;

 private:
  SnapshotAxis r_;
  SnapshotAxis theta_;
  Tube tube_;
  double phi_step_;
  Index planes_;
  bool closed_ = false;
};

}  // namespace tacit
