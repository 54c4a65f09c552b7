// The bodies that move within one level, in its units.
#pragma once

#include "solvers/lbm/mesh/body_table.hpp"
#include "solvers/lbm/mesh/face_drive.hpp"
#include "solvers/lbm/mesh/level.hpp"

namespace tacit::lbm {

/// How far around a moving body its level must reach, in that level's cells.
inline constexpr double moving_body_margin = 3;

/// The first of a level's own cells that a body comes within `margin` cells of the coarsest level of.
std::optional<Point> first_swept_place(const Motion& motion, const Octree& tree, int level, double margin);
/// The finest that it touches.
int level_of(const Motion& motion, const Octree& tree);

/// Gives the poses of a level's bodies. A copy may be used on another thread; one object may not.
class PoseClock {
 public:
  PoseClock(const Level& level, const std::vector<int>& bodies);

  /// At one of the level's steps.
  void write(Index step, Pose* poses);
  std::vector<Pose> poses(Index step);

 private:
  Pose pose(const Motion& motion, Path& path, Index step) const;

  const Level* level_;
  std::vector<std::pair<const Motion*, Path>> bodies_;
};

class MovingBodies {
 public:
  /// Only if they come near these patches does it have their tables, and add their poses to the drive.
  MovingBodies(const Level& level, const std::vector<Box>& patches, FaceDrive& drive, ThreadPool& pool);
  MovingBodies(const MovingBodies&) = delete;
  MovingBodies& operator=(const MovingBodies&) = delete;
  ~MovingBodies() = default;

  Cover cover(Index3 cell, std::span<const Pose> poses) const {
    return dimensions_ == 2 ? view.cover<2>(cell, poses.data()) : view.cover<3>(cell, poses.data());
  }

  std::vector<int> numbers;  ///< Among all bodies.
  mutable PoseClock clock;   ///< For the time between steps.
  Box swept;                 ///< Holds the cells of the patches that they ever cover.
  std::vector<TabulatedBody> tables;
  /// √(2Λ/3 + ν (1/β − ½)), in which a shear fades within the core.
  double core_depth = 0;
  MovingView view{};  ///< For the host.

 private:
  int dimensions_;
  std::vector<MovingView::Body> bodies_;
};

}  // namespace tacit::lbm
