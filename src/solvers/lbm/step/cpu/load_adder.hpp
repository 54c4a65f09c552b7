#pragma once

#include <span>
#include <vector>

#include "solvers/lbm/mesh/mesh.hpp"

namespace tacit::lbm {

/// Sums the loads of one thread's links. An exact sum takes terms far faster in batches, so they wait in columns.
class LoadAdder {
 public:
  explicit LoadAdder(std::span<const BodyFrame> frames)
      : frames_(frames), loads_(frames.size()), batches_(std::min(frames.size(), most_batches)) {}

  TACIT_INLINE void add(Index3 cell, Cut cut, LinkFlow flow) {
    const int body = cut.body();
    TermBatch& columns = batches_[body % most_batches];
    if (columns.body != body || columns.count == column_length) add_up(columns);
    if (body != arm_body_ || cell != arm_cell_) arm_ = frames_[body].arm_to_centre(cell);
    columns.body = arm_body_ = body;
    arm_cell_ = cell;
    const std::array<double, load_sums> terms =
        link_load(frames_[body], arm_, directions[cut.direction()].velocity, cut, flow);
    for (int n = 0; n < load_sums; ++n) columns.terms[n][columns.count] = terms[n];
    ++columns.count;
  }

  TACIT_INLINE void add(const SlipLink& link, const WallLayer& layer) {
    if (link.body == Cut::no_body) return;
    const Vec3<std::int32_t> cell = layer.slipping_cells[link.slip];
    add({cell.x, cell.y, cell.z}, Cut(link.direction, link.body), flow_across(link, layer.slips.data()));
  }

  /// For what does not come from links.
  std::span<BodyLoad> loads() { return loads_; }

  void add_to(std::span<BodyLoad> loads) {
    for (TermBatch& columns : batches_) add_up(columns);
    for (std::size_t body = 0; body < loads.size(); ++body) {
      for (int n = 0; n < load_sums; ++n) loads[body][n] += loads_[body][n];
    }
  }

 private:
  static constexpr std::size_t most_batches = 64;
  static constexpr std::size_t column_length = 248;

  struct TermBatch {
    int body = 0;
    std::size_t count = 0;
    std::array<std::array<double, column_length>, load_sums> terms;
  };

  void add_up(TermBatch& columns) {
    for (int n = 0; n < load_sums; ++n) loads_[columns.body][n].add(std::span(columns.terms[n]).first(columns.count));
    columns.count = 0;
  }

  std::span<const BodyFrame> frames_;
  std::vector<BodyLoad> loads_;
  std::vector<TermBatch> batches_;
  // The links of a cell follow each other, and share their arm.
  int arm_body_ = Cut::no_body;
  Index3 arm_cell_;
  Point arm_;
};

}  // namespace tacit::lbm
