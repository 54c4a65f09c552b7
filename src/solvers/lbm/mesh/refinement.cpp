#include "solvers/lbm/mesh/refinement.hpp"

#include <fmt/format.h>

#include <set>
#include <utility>

#include "core/box_tree.hpp"
#include "core/text.hpp"
#include "solvers/lbm/mesh/moving_bodies.hpp"

namespace tacit::lbm {
namespace {

/// Finds the nodes of one level that a refinement wants split.
class NodeFinder {
 public:
  NodeFinder(const FlowCase& flow, const Refinement& refinement, double most_bytes)
      : flow_(flow),
        refinement_(refinement),
        tree_(flow.grid, flow.dimensions()),
        level_(refinement.level - 1),
        most_bytes_(most_bytes) {}

  std::vector<Box> find() const { return refinement_.body ? near_body() : std::vector{in_box()}; }

 private:
  static double volume_of(const Box& box) {
    const Point size = to_point(box.size());
    return size.x * size.y * size.z;
  }

  void require_room(double nodes) const {
    const double cells = nodes * std::pow(2 * Octree::node_side, flow_.dimensions());
    const double bytes = cells * static_cast<double>(flow_.q * flow_.value_bytes());
    if (bytes <= most_bytes_) return;
    refinement_.setting["level"].refuse(
        fmt::format("gives at least {:.3g} cells, which need {} of memory; lower it, refine a smaller region, or use "
                    "more machines",
                    cells, format_bytes(bytes)));
  }

  Box in_box() const {
    constexpr double on_face = 1e-6;
    Box cells = flow_.grid.box();
    for (int axis = 0; axis < flow_.dimensions(); ++axis) {
      const auto place = [&](const Point& corner) {
        return std::ldexp(std::clamp(corner[axis], 0.0, to_point(flow_.grid.size)[axis]), level_);
      };
      const Index low = std::llround(std::floor(place(refinement_.box.min) + on_face));
      cells = cells.with(axis, low,
                         std::max<Index>(low + 1, std::llround(std::ceil(place(refinement_.box.max) - on_face))));
    }
    require_room(volume_of(tree_.nodes_of(cells)));
    return tree_.nodes_of(cells);
  }

  enum class Overlap { none, part, all };

  /// Of the band around the body with a ball. The band of a moving body is all that it sweeps, and a margin.
  Overlap overlap_of_band(const Geometry& body, Point centre, double radius) const {
    const double width = std::ldexp(refinement_.distance, level_);
    if (const Motion* motion = flow_.bodies[*refinement_.body].motion.get()) {
      const auto comes_within = [&](double beyond) {
        return motion->comes_within(std::ldexp(std::max(width, moving_body_margin / 2) + beyond, -level_),
                                    std::ldexp(1, -level_) * centre);
      };
      return !comes_within(radius) ? Overlap::none : comes_within(-radius) ? Overlap::all : Overlap::part;
    }
    const double distance = body.distance(centre);
    if (distance > width + radius || distance < -radius) return Overlap::none;
    return distance < width - radius && distance > radius ? Overlap::all : Overlap::part;
  }

  /// Halves boxes of nodes until each lies clearly within the band or beyond it, all of one size together, so that
  /// a band that is too large shows early.
  std::vector<Box> near_body() const {
    const Geometry body = flow_.geometry(level_).only(*refinement_.body);
    std::vector<Box> found;
    double found_nodes = 0;
    for (std::vector open{tree_.nodes_of(tree_.grid(level_).box())}; !open.empty();) {
      double least_to_come = 0;
      for (const Box& nodes : std::exchange(open, {})) {
        const Box cells = tree_.cells_of(level_, nodes);
        Point half = 0.5 * to_point(cells.size());
        const Point centre = to_point(cells.lo) + half;
        if (flow_.dimensions() == 2) half.z = 0;
        const Overlap overlap = overlap_of_band(body, centre, norm(half));
        if (overlap == Overlap::none) continue;
        if (volume_of(nodes) == 1 || overlap == Overlap::all) {
          found.push_back(nodes);
          found_nodes += volume_of(nodes);
          continue;
        }
        const int axis = longest_axis(nodes);
        const Index middle = (nodes.lo[axis] + nodes.hi[axis]) / 2;
        open.insert(open.end(), {nodes.with(axis, nodes.lo[axis], middle), nodes.with(axis, middle, nodes.hi[axis])});
        least_to_come += volume_of(nodes) / static_cast<double>(8 * nodes.size()[axis]);
      }
      // Thousands of boxes can only be on a surface, which takes a layer of each.
      require_room(found_nodes + (open.size() > 4096 ? least_to_come : 0));
    }
    return found;
  }

  const FlowCase& flow_;
  const Refinement& refinement_;
  Octree tree_;  ///< For its measures alone.
  int level_;
  double most_bytes_;
};

/// The finest level that reaches an opening is to hold all of it, since a seam passes nothing on through one.
std::optional<Refinement> refinement_for(const Opening& opening, const Octree& tree) {
  const surface::Bounds around = opening.section->bounds().grown(2);
  std::set<int> levels;
  for (int level = 0; level < tree.levels(); ++level) {
    for (const Box& cells : tree.own_boxes(level)) {
      surface::Bounds held{std::ldexp(1, -level) * to_point(cells.lo), std::ldexp(1, -level) * to_point(cells.hi)};
      if (tree.dimensions() == 2) held.max.z = 1;
      if (held.grown(-1e-3).overlaps(around)) levels.insert(level);
    }
  }
  if (levels.size() < 2) return std::nullopt;
  return Refinement{.level = *levels.rbegin(), .box = {around.min, around.max}};
}

}  // namespace

Octree build_octree(const FlowCase& flow, double most_bytes) {
  std::vector<Region> split;
  const auto refine = [&](const Refinement& refinement) {
    split.resize(std::max<std::size_t>(split.size(), refinement.level));
    split[refinement.level - 1] =
        split[refinement.level - 1].with(Region(NodeFinder(flow, refinement, most_bytes).find()));
  };
  std::ranges::for_each(flow.refinements, refine);
  for (;;) {
    Octree tree(flow.grid, flow.dimensions(), split);
    bool is_settled = true;
    for (const Opening& opening : flow.openings) {
      if (std::optional<Refinement> wider = refinement_for(opening, tree)) {
        wider->setting = std::ranges::max(flow.refinements, {}, &Refinement::level).setting;
        refine(*wider);
        is_settled = false;
      }
    }
    if (is_settled) return tree;
  }
}

}  // namespace tacit::lbm
