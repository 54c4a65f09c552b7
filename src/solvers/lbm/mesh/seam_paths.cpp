#include "solvers/lbm/mesh/seam_paths.hpp"

#include <limits>

namespace tacit::lbm {

double SeamPaths::distance(Index3 coarse_cell) {
  if (coarse_.flow.bodies.empty() && coarse_.flow.plugs.empty()) return std::numeric_limits<double>::infinity();
  const auto [known, is_new] = distances_.try_emplace(coarse_cell);
  if (is_new) known->second = coarse_.geometry.distance(centre_of(coarse_cell));
  return known->second;
}

std::optional<int> SeamPaths::body_at(Index3 cell) {
  return is_clear(cell) ? std::nullopt : coarse_.geometry.body_at(centre_of(cell));
}

bool SeamPaths::touches_finer(Index3 cell) const {
  bool touches = false;
  coarse_.grid.for_each_image(single_cell(cell).grown(1), [&](const Box& around) {
    for_each_cell(coarse_.tree.nodes_of(around),
                  [&](Index3 node) { touches = touches || coarse_.holder(Octree::node_side * node) == Holder::finer; });
  });
  return touches;
}

std::optional<SeamPaths::Place> SeamPaths::step_back(const Level& level, const std::optional<Place>& place) {
  if (!place) return std::nullopt;
  const Origin origin = level.faces.origin(place->cell, place->direction);
  if (origin.kind > FaceKind::slip && origin.kind != FaceKind::wall) return std::nullopt;
  return Place{level.grid.wrap(origin.cell), origin.direction};
}

bool SeamPaths::is_blocked(const Place& place) {
  if (distance(Octree::parent_of(place.cell)) > Geometry::link_reach) return false;
  const Geometry near = fine_.geometry.near(single_cell(place.cell));
  const Index3 before = fine_.grid.wrap(fine_.faces.origin(place.cell, place.direction).writer);
  return near.body_at(centre_of(place.cell)) || fine_.faces.cut(near, place.cell, opposite(place.direction)) ||
         fine_.geometry.body_at(centre_of(before));
}

bool SeamPaths::sends(const Place& place) {
  const Place returning{place.cell, opposite(place.direction)};
  return !is_blocked(returning) && !body_at(Octree::parent_of(step_back(fine_, returning)->cell));
}

std::array<PathStart, 2> SeamPaths::into_fine(Index3 cell, int direction) {
  const Place ghost = step_back(fine_, Place{cell, direction}).value();
  const PathStart first{PathStart::Kind::child, ghost.cell, ghost.direction};
  const std::optional<Place> before = is_blocked(ghost) ? std::nullopt : step_back(fine_, ghost);
  if (is_fine(before)) return {first, {PathStart::Kind::first, before->cell, before->direction}};
  // A path that cannot be followed further gets the same value twice.
  if (!before || body_at(Octree::parent_of(before->cell))) return {first, first};
  return {first, {PathStart::Kind::child, before->cell, before->direction}};
}

std::optional<std::vector<PathStart>> SeamPaths::into_coarse(Index3 cell, int direction) {
  const std::optional<Place> sender = step_back(coarse_, Place{cell, direction});
  if (!sender) return std::nullopt;
  const Box children = coarse_.tree.children_of(single_cell(cell));
  std::vector<PathStart> starts;
  for_each_cell(children, [&](Index3 child) {
    const std::optional<Place> last = step_back(fine_, Place{child, direction});
    const std::optional<Place> start = is_fine(last) ? last : step_back(fine_, last);
    if (is_fine(start) && sends(*start))
      starts.push_back(
          {is_fine(last) ? PathStart::Kind::second : PathStart::Kind::first, start->cell, start->direction});
  });
  const std::size_t from_fine = starts.size();

  // The rest is what the finer level has left of the coarse population. At a wall this is not quite where the
  // children's own paths lead, but it is where the coarse rule puts all others, so nothing is lost or counted twice.
  if (coarse_.holder(sender->cell) == Holder::here) {
    for_each_cell(coarse_.tree.children_of(single_cell(sender->cell)), [&](Index3 child) {
      const std::optional<Place> next = step_back(fine_, Place{child, opposite(sender->direction)});
      if (!is_fine(next) && !is_fine(step_back(fine_, next)))
        starts.push_back({PathStart::Kind::child, child, sender->direction});
    });
    if (from_fine == 0 && std::ssize(starts) == children.volume()) return std::nullopt;
  }
  // Those that got through stand in for those that a body blocks.
  for (std::size_t n = 0; !starts.empty() && std::ssize(starts) < children.volume(); ++n) starts.push_back(starts[n]);
  starts.resize(std::min<std::size_t>(starts.size(), children.volume()));
  return starts;
}

}  // namespace tacit::lbm
