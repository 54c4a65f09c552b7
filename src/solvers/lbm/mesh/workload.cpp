#include "solvers/lbm/mesh/workload.hpp"

#include <numbers>

#include "core/box_tree.hpp"
#include "core/hash.hpp"
#include "solvers/lbm/mesh/mesh.hpp"
#include "solvers/lbm/mesh/scalar_mesh.hpp"
#include "solvers/lbm/physics/seam_rules.hpp"

namespace tacit::lbm {
namespace {

class CostEstimator {
 public:
  CostEstimator(const Level& level, Index bin_cells)
      : level_(level),
        weights_(level.flow),
        bin_cells_(static_cast<double>(bin_cells)),
        cell_bytes_(bytes_per_cell(level.flow)),
        link_bytes_(std::ranges::all_of(level.flow.bodies, is_image) ? sizeof(HalfwayLink) : sizeof(WallLink)) {
    for (int i = 1; i < level.flow.q; ++i) links_per_area_ += norm(to_point(velocity(i)));
    links_per_area_ /= level.flow.dimensions() == 3 ? 4 : std::numbers::pi;
  }

  /// Halves a box until no wall is near it, or one sample may stand for it.
  void add_box(const Box& box, const Geometry& geometry) {
    const Point size = to_point(box.size());
    const double volume = size.x * size.y * size.z;
    const double distance = geometry.distance(to_point(box.lo) + 0.5 * size);
    if (std::abs(distance) > norm(size) / 2 + 1) return add_cells(box, distance > 0 ? volume : 0, 0);
    if (volume <= bin_cells_) return add_sample(box, geometry);
    const int axis = longest_axis(box);
    const Index middle = (box.lo[axis] + box.hi[axis]) / 2;
    for (const Box& half : {box.with(axis, box.lo[axis], middle), box.with(axis, middle, box.hi[axis])})
      add_box(half, geometry.near(half));
  }

  void add_seam(const Box& layer) {
    const double links = static_cast<double>(layer.volume()) * links_through_face(level_.flow.q);
    const double bytes =
        static_cast<double>(sizeof(Explosion) + sizeof(Coalescence)) / (level_.flow.dimensions() == 3 ? 4 : 2) +
        static_cast<double>(2 * level_.flow.value_bytes());
    box_costs.push_back({layer, {weights_.seam * links, 0, links * bytes}});
  }

  /// The cells that lie on a face of the box which is a wall.
  void add_wall_face(const Box& layer) {
    const auto area = static_cast<double>(layer.volume());
    Cost cost{};
    add_wall_layer(cost, area, area * links_through_face(level_.flow.q));
    if (cost.work > 0) box_costs.push_back({layer, cost});
  }

  std::vector<BoxCost> box_costs;

 private:
  /// A point at random, since a regular one would beat with a regular array of bodies.
  void add_sample(const Box& box, const Geometry& geometry) {
    Point point = centre_of(box.lo);
    std::uint64_t bits = mix_bits(mix_bits(mix_bits(box.lo.z) + box.lo.y) + box.lo.x);
    for (int axis = 0; axis < level_.flow.dimensions(); ++axis) {
      bits = mix_bits(bits + 1);
      point[axis] += std::ldexp(static_cast<double>(bits), -64) * static_cast<double>(box.size()[axis]) - 0.5;
    }
    // The fluid within a cell of a wall measures its area.
    const double distance = geometry.distance(point);
    const auto volume = static_cast<double>(box.volume());
    add_cells(box, distance > 0 ? volume : 0, distance > 0 && distance < 1 ? volume : 0);
  }

  void add_cells(const Box& box, double fluid, double wall_area) {
    const double links = links_per_area_ * wall_area;
    // The cells just beyond the fluid in +x, +y and +z are stored too. On average over the slopes of a wall, each
    // of these axes adds a layer a quarter of a cell thick.
    Cost cost{fluid + weights_.wall * links, fluid, (fluid + 0.75 * wall_area) * cell_bytes_ + links * link_bytes_};
    cost.bytes += 1.5 * wall_area * scalar_bytes_per_area(level_.flow);
    add_wall_layer(cost, wall_area, links);
    box_costs.push_back({box, cost});
  }

  /// A cell of the layer takes about as long again as its collision.
  void add_wall_layer(Cost& cost, double wall_area, double links) const {
    if (!level_.flow.models_walls_on(level_.number)) return;
    cost.work += wall_layer_depth * wall_area + weights_.wall * links / 2;
    cost.bytes += WallLayer::bytes_per_area * wall_area + links * sizeof(SlipLink);
  }

  const Level& level_;
  LinkWeights weights_;
  double bin_cells_;
  double cell_bytes_;
  double link_bytes_;
  double links_per_area_ = 0;  ///< That a wall cuts, on average over its slopes.
};

}  // namespace

double bytes_per_cell(const FlowCase& flow) {
  return static_cast<double>(flow.q * flow.value_bytes() +
                             Index{CellArrays(flow).count - flow.q} * bytes_of(flow.number_type())) +
         scalar_bytes_per_cell(flow);
}

std::vector<BoxCost> estimate_costs(const Level& level, int ranks) {
  const std::vector<Box> own = level.tree.own_boxes(level.number);
  Index cells = 0;
  for (const Box& box : own) cells += box.volume();
  // With a few thousand samples, a rank's share is right to a few per cent.
  const Index samples = std::clamp<Index>(Index{8192} * ranks, 8192, Index{1} << 20);
  CostEstimator estimator(level, std::max<Index>(cells / samples, 1));
  for (const Box& box : own) estimator.add_box(box, level.geometry.near(box));
  for (int face = 0; face < 6; ++face) {
    if (!is_wall(level.faces.kind(face))) continue;
    for (const Box& box : own) estimator.add_wall_face(intersection(box, level.grid.box().border(outward_of(face))));
  }
  for (const Box& layer : level.tree.seam_boxes(level.number)) estimator.add_seam(layer);
  for (const Box& box : level.flow.scalars ? own : std::vector<Box>())
    estimator.box_costs.push_back({box, {0, 0, scalar_bytes_within(level, box)}});
  return std::move(estimator.box_costs);
}

}  // namespace tacit::lbm
