#include "solvers/lbm/mesh/body_table.hpp"

#include <numbers>

namespace tacit::lbm {
namespace {

// Between these distances from the surface, in cells, the nodes differ from those of the fluid and of the core.
constexpr double band_inside = -2;
constexpr double band_outside = 2;

struct TableNode {
  std::uint8_t gap;
  std::uint8_t fill;
  Vec3<std::int8_t> plate;
};

/// The gap is in cells.
TableNode to_node(double gap, double fill) {
  const auto byte = [](double value) { return static_cast<std::uint8_t>(std::lround(std::clamp(value, 0.0, 255.0))); };
  return {byte((gap / MovingView::layer_cells - BodyTable::least_gap) / BodyTable::gap_unit),
          byte(fill / BodyTable::fill_unit)};
}

/// Of a cell whose centre lies this far outside a flat surface.
double share_inside(double distance) { return std::clamp(0.5 - distance, 0.0, 1.0); }

Box bricks_around(const Motion& motion, int dimensions, int level) {
  Box bricks = single_cell({});
  for (int axis = 0; axis < dimensions; ++axis) {
    const auto in_bricks = [&](Point corner) { return std::ldexp(corner[axis], level) / BodyTable::brick_cells; };
    bricks = bricks.with(axis, std::llround(std::floor(in_bricks(motion.extent.min))),
                         std::llround(std::ceil(in_bricks(motion.extent.max))));
  }
  return bricks;
}

/// Works a table out from the body's distance alone, so that it serves every shape. Lengths are in a level's cells.
class Tabulator {
 public:
  Tabulator(const Motion& motion, const FlowCase& flow, int level, double inset)
      : motion_(motion),
        dimensions_(flow.dimensions()),
        cell_(std::ldexp(1, -level)),
        inset_(inset),
        plates_slip_(flow.models_walls_on(level)) {}

  /// Fills `nodes`, unless they would all be alike.
  BodyTable::Brick brick(Index3 number, std::vector<TableNode>& nodes) const {
    constexpr int last = BodyTable::brick_nodes - 1;
    const Index3 far_corner{last, last, dimensions_ == 3 ? last : 0};
    // A hair off the lattice, so that no node lies on a sheet or a ridge.
    const Point corner =
        double{BodyTable::brick_cells} * to_point(number) + Point{1e-4, 1.618e-4, dimensions_ == 3 ? 2.718e-4 : 0};
    const Point half = 0.25 * to_point(far_corner);
    const double middle = distance(corner + half);
    const double clearance = std::max(middle - band_outside, band_inside - middle) - norm(half);
    if (clearance >= 0) return {-1, static_cast<std::int16_t>(std::min(clearance, 3e4)), middle < 0};

    for_each_row({{}, far_corner + Index3{1, 1, 1}}, [&](Index3 node) {
      for (double spare = 0; node.x <= last; ++node.x, spare -= 0.5) {
        if (spare > 0) {
          nodes.push_back(nodes.back());
          continue;
        }
        const Point point = corner + 0.5 * to_point(node);
        const double here = distance(point);
        spare = std::max(here - band_outside, band_inside - here);
        nodes.push_back(spare > 0 ? to_node(here, share_inside(here)) : node_in_band(point, here));
      }
    });
    const auto is_fluid = [](TableNode node) {
      return node.gap >= to_node(MovingView::layer_cells, 0).gap && node.fill == 0;
    };
    const auto is_core = [](TableNode node) {
      return node.gap <= to_node(0, 1).gap && node.fill == to_node(0, 1).fill;
    };
    const bool is_solid = std::ranges::all_of(nodes, is_core);
    if (is_solid || std::ranges::all_of(nodes, is_fluid)) nodes.clear();
    return {-1, 0, is_solid};
  }

 private:
  struct Foot {
    Point at;
    Point normal;
  };
  struct Plate {
    Point middle;
    Point normal;
    double thickness;
  };

  double distance(Point point) const { return motion_.distance(cell_ * point) / cell_; }

  /// The nearest point of the surface.
  Foot foot_of(Point point, double here) const {
    const Point normal = motion_.normal(cell_ * point, cell_ * here);
    return {point - here * normal, normal};
  }

  TableNode node_in_band(Point point, double here) const {
    const Foot foot = foot_of(point, here);
    // Where shells overlap, a face may be buried.
    if (here < 0 && distance(foot.at + 0.01 * foot.normal) < 0) return to_node(band_inside, 1);
    const std::optional<Plate> plate = plate_behind(foot);
    if (!plate) return to_node(here + inset_, share_inside(here));
    const double height = dot(point - plate->middle, plate->normal);
    // Its layer is thinner, so that the wall lies on its faces, or as near to them as a smooth force allows.
    const double beyond_face =
        (std::abs(height) - 0.5) / std::clamp((plate->thickness - 1) / (2 * inset_), thinnest_layer, 1.0);
    const double to_rim = beyond_rim(point - height * plate->normal, plate->normal);
    const bool slips = plates_slip_ && plate->thickness < 2;
    // So is that at its rim if the fluid slips, to which a wide one would be a porous fringe.
    const double beyond_edge = to_rim / (slips ? thinnest_layer : 1) + inset_;
    const double gap = std::min(beyond_face, beyond_edge) > 0 ? std::hypot(beyond_face, beyond_edge)
                                                              : std::max(beyond_face, beyond_edge);
    const double across = share_inside(height - plate->thickness / 2) - share_inside(height + plate->thickness / 2);
    TableNode node = to_node(slips ? gap : std::min(gap, here + inset_), across * share_inside(to_rim));
    for (int axis = 0; slips && axis < 3; ++axis)
      node.plate[axis] = static_cast<std::int8_t>(std::lround(127 * plate->normal[axis]));
    return node;
  }

  /// Where the way straight through the body comes out, if that is soon.
  std::optional<Foot> opposite_of(const Foot& foot) const {
    const double thinnest_body = 1 + 2 * inset_;
    for (double depth = 0.01; depth < thinnest_body + 0.1;) {
      const Point point = foot.at - depth * foot.normal;
      const double here = distance(point);
      if (here > 0) return foot_of(point, here);
      depth += std::max(-here, 0.1);
    }
    return std::nullopt;
  }

  /// The first foot may lie on the rim, so the plate is crossed twice.
  std::optional<Plate> plate_behind(const Foot& foot) const {
    const std::optional<Foot> back = opposite_of(foot);
    const std::optional<Foot> front = back ? opposite_of(*back) : std::nullopt;
    constexpr double cosine_of_25_degrees = 0.906;
    if (!front || dot(front->normal, back->normal) > -cosine_of_25_degrees) return std::nullopt;
    const Point normal = front->normal - back->normal;
    return Plate{0.5 * (front->at + back->at), (1 / norm(normal)) * normal, norm(front->at - back->at)};
  }

  /// How far a point in a plate's middle plane lies beyond its rim, or within it as far as matters.
  double beyond_rim(Point point, Point normal) const {
    constexpr double reach = 1.5;
    Point along = cross(normal, std::abs(normal.z) < 0.7 ? Point{0, 0, 1} : Point{1, 0, 0});
    along = (reach / norm(along)) * along;
    const int ways = dimensions_ == 3 ? 8 : 2;
    double furthest = 0;
    for (int way = 0; way < ways; ++way) {
      const double angle = 2 * std::numbers::pi * way / ways;
      const Point step = std::cos(angle) * along + (dimensions_ == 3 ? std::sin(angle) : 0) * cross(normal, along);
      furthest = std::max(furthest, distance(point + step));
    }
    return furthest - reach;
  }

  const Motion& motion_;
  int dimensions_;
  double cell_;
  double inset_;
  bool plates_slip_;
};

}  // namespace

TabulatedBody tabulate(const Motion& motion, const FlowCase& flow, int level, double inset, ThreadPool& pool) {
  const Tabulator tabulator(motion, flow, level, inset);
  TabulatedBody body{.brick_box = bricks_around(motion, flow.dimensions(), level)};
  for (const Box& slab : slabs(body.brick_box, 4096)) {
    std::vector<Index3> numbers;
    for_each_cell(slab, [&](Index3 number) { numbers.push_back(number); });
    std::vector<BodyTable::Brick> bricks(numbers.size());
    std::vector<std::vector<TableNode>> nodes(numbers.size());
    pool.for_each(numbers.size(),
                  [&](std::size_t n, int /*thread*/) { bricks[n] = tabulator.brick(numbers[n], nodes[n]); });
    for (std::size_t n = 0; n < numbers.size(); ++n) {
      if (!nodes[n].empty()) bricks[n].first_node = static_cast<std::int32_t>(body.gaps.size());
      body.bricks.push_back(bricks[n]);
      for (const TableNode& node : nodes[n]) {
        body.gaps.push_back(node.gap);
        body.fills.push_back(node.fill);
        body.plates.push_back(node.plate);
      }
    }
  }
  if (std::ranges::count(body.plates, Vec3<std::int8_t>{}) == std::ssize(body.plates)) body.plates = {};
  return body;
}

double table_bytes(const Motion& motion, int dimensions, int level) {
  double area = 0;
  for (const SurfacePoint& point : motion.surface) area += std::ldexp(point.area, level * (dimensions - 1));
  constexpr double layers_of_bricks = 2;
  const double nodes = layers_of_bricks * area / std::pow(BodyTable::brick_cells, dimensions - 1) *
                       std::pow(BodyTable::brick_nodes, dimensions);
  const Point bricks = to_point(bricks_around(motion, dimensions, level).size());
  return nodes * sizeof(TableNode) + bricks.x * bricks.y * bricks.z * sizeof(BodyTable::Brick);
}

}  // namespace tacit::lbm
