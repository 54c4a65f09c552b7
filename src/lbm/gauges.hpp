// Measurements at places: values at points, and forces on bodies. All are in the case's units, and the same on
// every rank, to the bit, whatever the decomposition.
#pragma once

#include <vector>

#include "comm/communicator.hpp"
#include "lbm/interpolation.hpp"
#include "lbm/lattice.hpp"

namespace tacit::lbm {

struct PointValue {
  Point velocity;
  double pressure;
};

class PointGauges {
 public:
  PointGauges(const std::vector<Point>& points, const FlowCase& flow, const Layout& layout);

  std::vector<PointValue> measure(Lattice& lattice, Index step, const Communicator& ranks);

 private:
  struct Share {
    std::size_t point;
    double weight;
  };

  Units units_;
  std::array<Face, 6> faces_;
  std::vector<Interpolation> points_;
  std::vector<Stretch> own_cells_;
  std::vector<Share> shares_;  ///< Of each of those cells.
};

/// The force on each body during the last step.
std::vector<Point> measure_forces(const FlowCase& flow, Lattice& lattice, const Communicator& ranks);

}  // namespace tacit::lbm
