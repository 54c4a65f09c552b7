#pragma once

#include <array>
#include <memory>
#include <vector>

#include "solvers/lbm/case/synthetic_turbulence.hpp"

namespace tacit::lbm {

/// A turbulent inflow at some places. It is computed each time that it has moved half a cell, and interpolated between.
class InletGusts {
 public:
  explicit InletGusts(std::shared_ptr<const TurbulentInflow> inflow) : inflow_(std::move(inflow)) {}

  /// In cells of the coarsest level. All are added before the first move.
  void add(Point place) { places_.push_back(place); }

  void move_to(double time);
  Point operator[](std::size_t n) const { return planes_[0][n] + share_ * (planes_[1][n] - planes_[0][n]); }

 private:
  std::shared_ptr<const TurbulentInflow> inflow_;
  std::vector<Point> places_;
  std::array<std::vector<Point>, 2> planes_;
  double first_plane_ = -2;
  double share_ = 0;
};

inline void InletGusts::move_to(double time) {
  const double interval = 0.5 / inflow_->speed;
  const double plane = std::floor(time / interval);
  share_ = time / interval - plane;
  if (plane == first_plane_) return;
  planes_[0] = plane == first_plane_ + 1 ? std::move(planes_[1]) : inflow_->gusts(places_, plane * interval);
  planes_[1] = inflow_->gusts(places_, (plane + 1) * interval);
  first_plane_ = plane;
}

}  // namespace tacit::lbm
