#include "geometry/bodies/fluid_components.hpp"

#include <map>
#include <tuple>

#include "geometry/bodies/images.hpp"
#include "geometry/surface/disjoint_sets.hpp"

namespace tacit::bodies {
namespace {

/// Joins fluid cells plane by plane. Free cells go by runs, and a link is only tried if it would join two sets.
class FloodFill {
 public:
  FloodFill(Geometry geometry, const Box& box, Vec3<bool> periodic, const std::vector<Index3>& links, Runs runs)
      : geometry_(std::move(geometry)), box_(box), wrapped_{box.size(), periodic}, links_(links), runs_(runs) {}

  std::vector<FluidComponent> components() {
    const Plane first = scan_plane(box_.lo.z);
    Plane below = first;
    join_planes(first, first, box_.lo.z, 0);
    for (Index z = box_.lo.z + 1; z < box_.hi.z; ++z) {
      Plane plane = scan_plane(z);
      join_planes(plane, below, z, -1);
      join_planes(plane, plane, z, 0);
      below = std::move(plane);
    }
    if (wrapped_.periodic.z) join_planes(first, below, box_.lo.z, -1);
    return gather(join_across_faces());
  }

 private:
  /// A run of free cells, or one cell beside a wall.
  struct Piece {
    Index begin;
    Index end;
    bool beside_wall;
    int number;
  };
  using Row = std::vector<Piece>;
  using Plane = std::vector<Row>;

  /// What is kept of every piece.
  struct Tally {
    std::int32_t first_cell;  ///< Its offset in the box.
    std::int32_t cells;
  };

  /// A link from one piece to another that lies so many periods further on.
  struct Wrap {
    int from;
    int to;
    Index3 periods;
  };

  Plane scan_plane(Index z) {
    const Box cells = box_.with(2, z, z + 1);
    const Geometry near = geometry_.near(cells);
    Plane plane;
    for_each_row(cells, [&](Index3 cell) {
      Row& row = plane.emplace_back();
      for (const RowPart& part : near.scan_row(cell, box_.hi.x)) {
        const Index length = part.beside_wall ? 1 : part.end - part.begin;
        for (cell.x = part.begin; !part.body && cell.x < part.end; cell.x += length) {
          row.push_back({cell.x, cell.x + length, part.beside_wall, sets_.add()});
          tallies_.push_back({static_cast<std::int32_t>(box_.offset_of(cell)), static_cast<std::int32_t>(length)});
        }
      }
    });
    return plane;
  }

  /// Along the links that go by `rise` in z.
  void join_planes(const Plane& from, const Plane& to, Index z, Index rise) {
    const Geometry near = geometry_.near(box_.with(2, z, z + 1));
    for (const Index3 step : links_) {
      for (Index y = 0; step.z == rise && y < std::ssize(from); ++y) {
        const Index next = wrapped_.wrap({0, y + step.y, 0}).y;
        if (next >= 0 && next < std::ssize(to)) join_rows(from[y], to[next], {0, box_.lo.y + y, z}, step, near);
      }
    }
  }

  void join_rows(const Row& from, const Row& to, Index3 row, Index3 step, const Geometry& near) {
    if (from.empty() || to.empty()) return;
    const Index3 reached = row + step - box_.lo;
    const auto join = [&](const Piece& a, const Piece& b, Index periods_in_x = 0) {
      const Index3 periods{periods_in_x, period_of(reached.y, 1), period_of(reached.z, 2)};
      if (periods == Index3{} && sets_.set_of(a.number) == sets_.set_of(b.number)) return;
      if (a.beside_wall && b.beside_wall && near.cut_of_link({a.begin, row.y, row.z}, step)) return;
      periods == Index3{} ? sets_.join(a.number, b.number) : wraps_.push_back({a.number, b.number, periods});
    };
    for (auto a = from.begin(), b = to.begin(); a != from.end() && b != to.end();) {
      if (a->begin + step.x < b->end && b->begin < a->end + step.x) join(*a, *b);
      ++(a->end + step.x < b->end ? a : b);
    }
    if (!wrapped_.periodic.x) return;
    if (step.x > 0 && from.back().end == box_.hi.x && to.front().begin == box_.lo.x) join(from.back(), to.front(), 1);
    if (step.x < 0 && from.front().begin == box_.lo.x && to.back().end == box_.hi.x) join(from.front(), to.back(), -1);
  }

  Index period_of(Index place, int axis) const { return place < 0 ? -1 : place >= wrapped_.size[axis] ? 1 : 0; }

  /// Follows the wraps from set to set. Returns those that close a loop, with the periods that it spans.
  std::vector<Wrap> join_across_faces() {
    std::map<int, std::vector<Wrap>> leaving;
    for (const Wrap& wrap : wraps_) {
      const int from = sets_.set_of(wrap.from);
      const int to = sets_.set_of(wrap.to);
      leaving[from].push_back({from, to, wrap.periods});
      leaving[to].push_back({to, from, -wrap.periods});
    }
    std::vector<Wrap> loops;
    std::map<int, Index3> period_of_set;
    for (const auto& start : leaving) {
      if (!period_of_set.try_emplace(start.first).second) continue;
      for (std::vector<int> waiting{start.first}; !waiting.empty();) {
        const int set = waiting.back();
        waiting.pop_back();
        for (const Wrap& wrap : leaving.at(set)) {
          const Index3 period = period_of_set.at(set) + wrap.periods;
          const auto [known, is_new] = period_of_set.try_emplace(wrap.to, period);
          if (is_new) waiting.push_back(wrap.to);
          if (known->second != period) loops.push_back({set, wrap.to, period - known->second});
          sets_.join(set, wrap.to);
        }
      }
    }
    return loops;
  }

  static void append(const Box& run, std::vector<Box>& runs) {
    if (runs.empty() || runs.back().hi != Index3{run.lo.x, run.hi.y, run.hi.z}) return runs.push_back(run);
    runs.back().hi = run.hi;
  }

  std::vector<FluidComponent> gather(const std::vector<Wrap>& loops) {
    std::map<int, FluidComponent> by_set;
    const Index3 size = box_.size();
    for (int piece = 0; piece < sets_.size(); ++piece) {
      const Index offset = tallies_[piece].first_cell;
      const Index3 first{offset % size.x, offset / size.x % size.y, offset / size.x / size.y};
      const Index3 last = first + Index3{tallies_[piece].cells - 1, 0, 0};
      FluidComponent& component =
          by_set.try_emplace(sets_.set_of(piece), FluidComponent{0, box_.lo + first}).first->second;
      component.cells += tallies_[piece].cells;
      if (runs_ == Runs::listed) append({box_.lo + first, box_.lo + last + Index3{1, 1, 1}}, component.runs);
      for (int axis = 0; axis < 3; ++axis) {
        if (first[axis] == 0) component.faces.set(2 * static_cast<std::size_t>(axis));
        if (last[axis] == size[axis] - 1) component.faces.set(2 * static_cast<std::size_t>(axis) + 1);
      }
    }
    for (const Wrap& loop : loops) {
      for (int axis = 0; axis < 3; ++axis) {
        if (loop.periods[axis] != 0) by_set.at(sets_.set_of(loop.from)).loops.set(axis);
      }
    }
    std::vector<FluidComponent> all;
    all.reserve(by_set.size());
    for (const auto& entry : by_set) all.push_back(entry.second);
    return all;
  }

  Geometry geometry_;
  Box box_;
  Grid wrapped_;
  const std::vector<Index3>& links_;
  Runs runs_;
  surface::DisjointSets sets_;
  std::vector<Tally> tallies_;
  std::vector<Wrap> wraps_;
};

}  // namespace

bool FluidComponent::holds(Index3 cell) const {
  const auto run = std::ranges::partition_point(
      runs, [&](const Box& row) { return std::tie(row.lo.z, row.lo.y, row.hi.x) <= std::tie(cell.z, cell.y, cell.x); });
  return run != runs.end() && run->contains(cell);
}

std::optional<std::vector<FluidComponent>> find_fluid_components(const std::vector<Solid>& bodies, const Grid& grid,
                                                                 const std::vector<Index3>& links, Runs runs) {
  if (std::ranges::none_of(bodies, &Solid::is_fixed)) {
    FluidComponent all{grid.box().volume(), {}, std::bitset<6>().set()};
    for (int axis = 0; axis < 3; ++axis) all.loops[axis] = grid.periodic[axis];
    return std::vector{all};
  }
  // Cells beyond one free layer around the bodies only repeat that layer, up to the faces of the box.
  surface::Bounds all;
  for (const Solid& body : bodies) {
    if (body.is_fixed) all.include(bounds(body.shape).grown(Geometry::link_reach + 1));
  }
  const bool is_enclosed = std::ranges::any_of(bodies, &Solid::holds_fluid);
  const Box box = runs == Runs::listed && !is_enclosed ? grid.box() : cells_around(all, grid);
  if (box.volume() > Index{1} << 28) return std::nullopt;
  return FloodFill(Geometry(bodies, grid), box, grid.periodic, links, runs).components();
}

}  // namespace tacit::bodies
