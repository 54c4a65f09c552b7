#pragma once

#include <array>
#include <memory>
#include <span>

#include "core/exact_sum.hpp"
#include "graph/thread_pool.hpp"
#include "lbm/mesh.hpp"

namespace tacit::lbm {

/// Sums over fluid cells, in lattice units.
struct Survey {
  enum Sum { density, velocity_x, velocity_y, velocity_z, speed_squared, change_squared, sum_count };

  std::array<ExactSum, sum_count> sums;
  double top_speed_squared = 0;  ///< Infinite if a cell's values are not finite.
  Index3 fastest_cell;

  Survey& operator+=(const Survey& other) {
    for (int n = 0; n < sum_count; ++n) sums[n] += other.sums[n];
    if (other.top_speed_squared > top_speed_squared) {
      top_speed_squared = other.top_speed_squared;
      fastest_cell = other.fastest_cell;
    }
    return *this;
  }
};

/// NaN also if the density is not finite.
TACIT_INLINE double speed_squared(const Moments<double>& cell) {
  return dot(cell.velocity, cell.velocity) + 0 * cell.density;
}

inline void add_exchanged_momentum(std::span<const CutLink> links, std::span<ExactSum> forces) {
  for (const CutLink& link : links) {
    const Point c = to_point(velocity(link.direction));
    for (int axis = 0; axis < 3; ++axis) {
      if (c[axis] != 0) forces[3 * link.body + axis].add(c[axis] * link.exchanged);
    }
  }
}

/// A rank's populations, and the loops over them, for one stencil and precision.
/// The state of a step is the populations after its collision.
class Lattice {
 public:
  Lattice() = default;
  virtual ~Lattice() = default;
  Lattice(const Lattice&) = delete;
  Lattice& operator=(const Lattice&) = delete;

  // The work of a step.
  virtual void stream_and_collide(const Piece& piece, Index step) = 0;
  virtual void pack(std::span<const MessageRun> runs, std::byte* message, Index step) const = 0;
  virtual void unpack(std::span<const MessageRun> runs, const std::byte* message, Index step) = 0;

  // Between steps.
  virtual void read(std::span<const Stretch> cells, int direction, Index step, std::span<double> values) const = 0;
  /// Threads may write different cells at once. Call note_links() afterwards.
  virtual void write(std::span<const Stretch> cells, int direction, Index step, std::span<const double> values) = 0;
  virtual void note_links(Index step) = 0;
  virtual void read_moments(std::span<const Stretch> cells, Index step, std::span<Moments<double>> moments) const = 0;
  /// With `compare`, also sums the change in velocity since the last such survey.
  virtual Survey survey(Index step, bool compare) = 0;
  /// Adds the momentum that each body took in the last step, three components each.
  virtual void add_forces(std::span<ExactSum> forces) const = 0;
};

std::unique_ptr<Lattice> make_cpu_lattice(const FlowCase& flow, Mesh& mesh, ThreadPool& pool);

}  // namespace tacit::lbm
