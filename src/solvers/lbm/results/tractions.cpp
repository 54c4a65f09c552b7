#include "solvers/lbm/results/tractions.hpp"

namespace tacit::lbm {
namespace {

/// Moves values between a net's facets and its nodes, and keeps their integral over the area.
class Averaging {
 public:
  explicit Averaging(const SurfaceNet& net) : net_(net), areas_(net.node_count) {
    for_each_share([&](std::size_t facet, int node, double share) { areas_[node] += share * net.facets[facet].area; });
  }

  double area(int node) const { return areas_[node]; }

  template <class T>
  std::vector<T> to_nodes(const std::vector<T>& on_facets) const {
    std::vector<T> values(areas_.size());
    for_each_share([&](std::size_t facet, int node, double share) {
      values[node] = values[node] + share * net_.facets[facet].area / areas_[node] * on_facets[facet];
    });
    return values;
  }

  template <class T>
  std::vector<T> to_facets(const std::vector<T>& on_nodes) const {
    std::vector<T> values(net_.facets.size());
    for_each_share(
        [&](std::size_t facet, int node, double share) { values[facet] = values[facet] + share * on_nodes[node]; });
    return values;
  }

 private:
  template <class Visit>
  void for_each_share(Visit visit) const {
    for (std::size_t facet = 0; facet < net_.facets.size(); ++facet) {
      const std::span<const int> corners = net_.points_at(net_.facets[facet].link);
      for (const int point : corners) visit(facet, net_.nodes[point], 1 / static_cast<double>(corners.size()));
    }
  }

  const SurfaceNet& net_;
  std::vector<double> areas_;
};

/// The force per area at each node, beyond that of its pressure. That of links far from any facet is spread evenly.
std::vector<Point> remainders_at_nodes(const SurfaceNet& net, const Averaging& averaging,
                                       std::span<const double> pressures, std::span<const WallSample> links,
                                       WallLoad WallSample::*load, int q) {
  std::vector<Point> remainders(net.node_count);
  Point stray;
  for (std::size_t n = 0; n < links.size(); ++n) {
    const auto& [pressure, rest] = links[n].*load;
    const Point remainder{rest.x, rest.y, rest.z};
    const Point area =
        (links[n].is_modelled ? 0 : 6) * weight(q, links[n].direction) * directions[links[n].direction].velocity;
    double near_area = 0;
    for (const int point : net.points_at(n)) near_area += averaging.area(net.nodes[point]);
    if (near_area == 0) {
      stray = stray + remainder;
      continue;
    }
    for (const int point : net.points_at(n)) {
      const int node = net.nodes[point];
      remainders[node] = remainders[node] + (1 / near_area) * (remainder + (pressure - pressures[node]) * area);
    }
  }
  double whole_area = 0;
  for (const SurfaceNet::Facet& facet : net.facets) whole_area += facet.area;
  for (Point& remainder : remainders) remainder = remainder + (1 / whole_area) * stray;
  return remainders;
}

/// Links measure the stress half-way to the next cell. From there to the wall it changes with the pressure's gradient.
Point change_to_wall(const SurfaceNet& net, const SurfaceNet::Facet& facet, const WallSample& link,
                     std::span<const double> pressures) {
  if (link.is_modelled) return {};
  const std::span<const int> corners = net.points_at(facet.link);
  const auto rise = [&](int from, int to) {
    return pressures[net.nodes[corners[to]]] - pressures[net.nodes[corners[from]]];
  };
  const auto way = [&](int from, int to) { return net.points[corners[to]] - net.points[corners[from]]; };
  const Point gradient_times_area = corners.size() == 2
                                        ? rise(0, 1) / facet.area * way(0, 1)
                                        : cross(rise(0, 2) / 2 * way(1, 3) - rise(1, 3) / 2 * way(0, 2), facet.normal);
  const double beyond = (link.fraction - 0.5) * std::abs(dot(facet.normal, directions[link.direction].velocity));
  return -beyond / facet.area * gradient_times_area;
}

}  // namespace

std::vector<Traction> find_tractions(const SurfaceNet& net, std::span<const WallSample> links,
                                     WallLoad WallSample::*load, int q) {
  constexpr int smoothing_passes = 3;
  const Averaging averaging(net);
  std::vector<double> pressures;
  for (const SurfaceNet::Facet& facet : net.facets) pressures.push_back((links[facet.link].*load).pressure);
  const std::vector<double> at_nodes = averaging.to_nodes(pressures);
  pressures = averaging.to_facets(at_nodes);
  std::vector<Point> remainders = averaging.to_facets(remainders_at_nodes(net, averaging, at_nodes, links, load, q));
  for (std::size_t n = 0; n < net.facets.size(); ++n)
    remainders[n] = remainders[n] + change_to_wall(net, net.facets[n], links[net.facets[n].link], at_nodes);
  for (int pass = 0; pass < smoothing_passes; ++pass) remainders = averaging.to_facets(averaging.to_nodes(remainders));

  // At a wall that does not slip, viscosity has no normal stress.
  std::vector<Traction> tractions;
  for (std::size_t n = 0; n < net.facets.size(); ++n) {
    const Point normal = net.facets[n].normal;
    const double outward = dot(remainders[n], normal);
    tractions.push_back({pressures[n] - outward, remainders[n] - outward * normal});
  }
  return tractions;
}

}  // namespace tacit::lbm
