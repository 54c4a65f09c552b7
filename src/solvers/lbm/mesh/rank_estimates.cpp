#include "solvers/lbm/mesh/rank_estimates.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/hash.hpp"
#include "engine/graph/executor.hpp"
#include "solvers/lbm/mesh/mesh.hpp"
#include "solvers/lbm/mesh/workload.hpp"

namespace tacit::lbm {
namespace {

double volume_of(const std::vector<Box>& boxes) {
  Index volume = 0;
  for (const Box& box : boxes) volume += box.volume();
  return static_cast<double>(volume);
}

/// Of a cell. A force that is no product of a profile and an amplitude is kept for all the steps under way.
double force_factor_bytes(const FlowCase& flow, int level, bool on_gpu) {
  const auto is_per_cell = [&](int axis) { return !flow.varying_force[axis].formula.separate("t"); };
  const Index steps = on_gpu ? Index{max_steps_under_way} << level : std::max(max_host_steps, 1 << level);
  return static_cast<double>(std::ranges::count_if(flow.forced_axes, is_per_cell) * steps) * sizeof(double);
}

/// The coarse cells that overlap a box.
Box parents_of(const Box& box) { return {Octree::parent_of(box.lo), Octree::parent_of(box.hi + Index3{1, 1, 1})}; }

/// Adds what the boxes from number `first` on do not hold yet.
void add_disjoint(const Box& box, std::vector<Box>& boxes, std::size_t first = 0) {
  if (box.empty()) return;
  while (first < boxes.size() && !overlap(box, boxes[first])) ++first;
  if (first == boxes.size()) return boxes.push_back(box);
  const Box held = boxes[first];
  for_each_remainder(box, held, [&](const Box& rest) { add_disjoint(rest, boxes, first + 1); });
}

/// As Grid::for_each_image(), but calls visit(part, the shift that brought it into the grid).
template <class Visit>
void for_each_image_and_shift(const Grid& grid, const Box& box, Visit visit) {
  if (intersection(box, grid.box()) == box) return visit(box, Index3{});
  for_each_cell(neighbourhood, [&](Index3 n) {
    Index3 shift;
    for (int axis = 0; axis < 3; ++axis) {
      if (n[axis] != 0 && !grid.periodic[axis]) return;
      shift[axis] = n[axis] * grid.size[axis];
    }
    if (const Box part = intersection(box.shifted(shift), grid.box()); !part.empty()) visit(part, shift);
  });
}

}  // namespace

RankEstimates::RankEstimates(std::shared_ptr<const FlowCase> flow, std::shared_ptr<const Forest> forest)
    : flow_(std::move(flow)), forest_(std::move(forest)) {
  // A million samples for all ranks. With under a thousand each, the busiest rank would be picked by chance.
  const Index ranks = forest_->rank_count();
  if (!flow_->bodies.empty() && ranks > 1 && ranks <= 1024) samples_ = std::min<Index>(8192, (1 << 20) / ranks);
  for (int i = 1; i < flow_->q; ++i) steps_.push_back(velocity(i));
  for (int level = 0; level < forest_->tree().levels(); ++level) {
    own_boxes_.emplace_back(forest_->tree().own_boxes(level));
    if (samples_ > 0) geometries_.push_back(flow_->geometry(level));
  }
}

std::vector<Box> RankEstimates::cells_in(int level, const Box& box) const {
  std::vector<Box> parts;
  for (const int n : own_boxes_[level].overlapping(box))
    parts.push_back(intersection(box, own_boxes_[level].boxes()[n]));
  return parts;
}

double RankEstimates::fill(int level, int rank) const {
  double volume = 0;
  for (const Box& block : forest_->blocks_of(level, rank)) volume += volume_of(cells_in(level, block));
  return volume > 0 ? forest_->cost(level, rank).updates / volume : 0;
}

RankEstimates::BoxesByRank RankEstimates::remote_cells(int level, int to, int rank, const Box& box) const {
  const Octree& tree = forest_->tree();
  const auto convert = [&](const Box& cells, int levels_down) {
    return levels_down > 0 ? tree.children_of(cells) : levels_down < 0 ? parents_of(cells) : cells;
  };
  BoxesByRank found;
  for_each_image_and_shift(tree.grid(level), box, [&](const Box& image, Index3 shift) {
    for (const Box& part : cells_in(to, convert(image, to - level))) {
      for (const int block : forest_->blocks(to).overlapping(part)) {
        const int owner = forest_->owner_of(to, block);
        if (owner == rank) continue;
        const Box cells = intersection(part, forest_->blocks(to).boxes()[block]);
        found[owner].push_back(convert(cells, level - to).shifted(-shift));
      }
    }
  });
  return found;
}

std::vector<RankEstimates::Links> RankEstimates::streamed_links(int level, int to, int rank) const {
  std::vector<Links> found;
  for (const Box& block : forest_->blocks_of(level, rank)) {
    const BoxesByRank remote = remote_cells(level, to, rank, block.grown(1));
    if (remote.empty()) continue;
    for (const Box& own : cells_in(level, block)) {
      for (const auto& [owner, boxes] : remote) {
        for (const Box& other : boxes) add_links(own, other, found);
      }
    }
  }
  return found;
}

std::vector<RankEstimates::Links> RankEstimates::exploded_links(int level, int rank) const {
  const Grid grid = forest_->tree().grid(level);
  std::vector<Links> found;
  for (const Box& block : forest_->blocks_of(level, rank)) {
    for (const auto& [owner, fine_boxes] : remote_cells(level, level + 1, rank, block.grown(2))) {
      std::vector<Contact> contacts;
      for (const Box& fine : fine_boxes) {
        for_each_image_and_shift(grid, intersection(fine.grown(1), block.grown(1)),
                                 [&](const Box& image, Index3 shift) {
                                   for (const Box& coarse : cells_in(level, image))
                                     contacts.push_back({fine, coarse.shifted(-shift), {}});
                                 });
      }
      for (Contact& contact : contacts) contact.own = cells_in(level, intersection(contact.coarse.grown(1), block));
      for (const Index3 step : steps_) {
        for (const Box& cells : cells_to_explode(contacts, step)) found.push_back({cells, step});
      }
    }
  }
  return found;
}

std::vector<Box> RankEstimates::cells_to_explode(const std::vector<Contact>& contacts, Index3 step) const {
  std::vector<Box> cells;
  for (const auto& [fine, coarse, own] : contacts) {
    // The children of these cells enter the fine box within their two steps.
    const Box centres = intersection(coarse, hull(fine, fine.shifted(-step)));
    if (centres.empty()) continue;
    // The slope takes the same population from both neighbours along each axis.
    for (int axis = 0; axis < flow_->dimensions(); ++axis) {
      const Box stencil = centres.with(axis, centres.lo[axis] - 1, centres.hi[axis] + 1);
      for (const Box& box : own) add_disjoint(intersection(stencil, box), cells);
    }
  }
  return cells;
}

void RankEstimates::add_links(const Box& from, const Box& to, std::vector<Links>& links) const {
  const Box steps_that_reach{to.lo - from.hi + Index3{1, 1, 1}, to.hi - from.lo};
  if (!overlap(steps_that_reach, neighbourhood)) return;
  for (const Index3 step : steps_) {
    if (steps_that_reach.contains(step)) links.push_back({intersection(from, to.shifted(-step)), step});
  }
}

double RankEstimates::count_uncut(const std::vector<Links>& all, int level, int rank) const {
  Index count = 0;
  for (const Links& links : all) count += links.cells.volume();
  if (count == 0) return 0;
  if (samples_ == 0) return fill(level, rank) * static_cast<double>(count);

  const Geometry& geometry = geometries_[level];
  const Index spacing = 1 + count / samples_;
  Index uncut = 0;
  Index next = spacing / 2;
  std::uint64_t bits = 0;
  for (const auto& [cells, step] : all) {
    // At random within the box, since a regular pattern would beat with a regular array of bodies.
    for (; next < cells.volume(); next += spacing) {
      Index3 cell = cells.lo;
      for (int axis = 0; axis < 3; ++axis) cell[axis] += static_cast<Index>(mix_bits(++bits) % cells.size()[axis]);
      if (!geometry.body_at(centre_of(cell)) && !geometry.cut_of_link(cell, step)) uncut += spacing;
    }
    next -= cells.volume();
  }
  return static_cast<double>(uncut);
}

const std::vector<RankEstimates::ValuesSent>& RankEstimates::values_sent(int rank) {
  if (std::exchange(counted_rank_, rank) == rank) return values_sent_;
  const int levels = forest_->tree().levels();
  values_sent_.assign(levels, {});
  for (int level = 0; level < levels; ++level) {
    ValuesSent& sent = values_sent_[level];
    sent.within = count_uncut(streamed_links(level, level, rank), level, rank);
    if (level > 0) sent.to_coarser = count_uncut(streamed_links(level, level - 1, rank), level, rank);
    if (level + 1 < levels) sent.to_finer = count_uncut(exploded_links(level, rank), level, rank);
  }
  return values_sent_;
}

RankCost RankEstimates::cost(int rank, bool on_gpu) {
  RankCost load{memory(rank, on_gpu)};
  for (int level = 0; const ValuesSent& sent : values_sent(rank)) {
    const double steps = std::ldexp(1.0, level);
    load.updates += steps * forest_->cost(level++, rank).work;
    load.bytes_sent +=
        steps * (sent.within + sent.to_coarser + sent.to_finer) * static_cast<double>(flow_->value_bytes());
  }
  return load;
}

MemoryNeed RankEstimates::memory(int rank, bool on_gpu) {
  const FlowCase& flow = *flow_;
  const auto value_bytes = static_cast<double>(flow.value_bytes());
  const Index line = 64 / aligned_value_bytes(flow, on_gpu);
  double arrays = 0;
  double tables = 0;
  double cells = 0;
  for (int level = 0; level < forest_->tree().levels(); ++level) {
    const double fluid_share = fill(level, rank);
    arrays += forest_->cost(level, rank).bytes;
    cells += forest_->cost(level, rank).updates;
    for (const Box& block : forest_->blocks_of(level, rank)) {
      // A layer of ghost cells lies beyond the upper faces of the block's cells.
      Point ghosts;
      const std::vector<Box> own = cells_in(level, block);
      for (int axis = 0; axis < flow.dimensions(); ++axis) {
        for (const Box& box : own) {
          const Box beyond = box.with(axis, box.hi[axis], box.hi[axis] + 1);
          ghosts[axis] +=
              static_cast<double>(beyond.volume()) - volume_of(cells_in(level, intersection(beyond, block)));
        }
      }
      // Long rows are padded to whole cache lines, and all rows have links to copy at both ends.
      const double rows = ghosts.x;
      const Index length = rows > 0 ? std::llround(volume_of(own) / rows) + 1 : 0;
      const double padding = length < 8 * line ? 0 : rows * static_cast<double>(round_up(length, line) - length);
      arrays += fluid_share * (ghosts.x + ghosts.y + ghosts.z + padding) * bytes_per_cell(flow);
      tables += fluid_share * rows * 2 * links_through_face(flow.q) * sizeof(CopyRun);
    }
    // A rank receives about as much as it sends, and each value has a place in a message on both sides. Across a
    // seam, it also has the two slots of a buffer link and, being scattered, a run of its own on both sides.
    // The values of two steps go to the coarser level together.
    const ValuesSent& sent = values_sent(rank)[level];
    tables += 2 * value_bytes * sent.within;
    tables += forest_->cost(level, rank).updates * force_factor_bytes(flow, level, on_gpu);
    tables += (4 * value_bytes + 2 * sizeof(MessageRun)) * (2 * sent.to_coarser + sent.to_finer);
  }
  for (const Body& body : flow.bodies) {
    if (body.motion) tables += table_bytes(*body.motion, flow.dimensions(), flow.finest_level());
  }
  if (!on_gpu) return {arrays + tables, 0};
  constexpr double scratch_and_graphs = 30e6;
  const double moments = flow.timetable.fields_at_end ? 4 * cells * bytes_of(flow.number_type()) : 0;
  const bool keeps_moments = flow.timetable.fields.steps > 0 && !flow.mean_fields;
  const double links = arrays - cells * bytes_per_cell(flow);
  return {links + tables + moments, arrays + links + tables + (keeps_moments ? moments : 0) + scratch_and_graphs};
}

}  // namespace tacit::lbm
