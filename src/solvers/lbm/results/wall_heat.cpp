#include "solvers/lbm/results/wall_heat.hpp"

#include "engine/comm/trade.hpp"

namespace tacit::lbm {

WallHeat::WallHeat(CarriedScalar& temperature, const FlowCase& flow, Index step, const Communicator& ranks) {
  const double unit = temperature.scalar().capacity * flow.units.velocity();
  ByRank<Crossing> own;
  for (auto site = temperature.tables().sites.begin(); const LinkCurrent& current : temperature.currents(step)) {
    if (site->boundary >= boundary_of_body(flow, 0)) {
      (ranks.is_root() ? crossings_ : own[0])
          .push_back({site->cell, direction_of(outward_of(site->face)), unit * current.conducted, site->true_area});
    }
    ++site;
  }
  for (const auto& [rank, theirs] : trade(own, ranks))
    crossings_.insert(crossings_.end(), theirs.begin(), theirs.end());
  std::ranges::stable_sort(crossings_, {}, &Crossing::key);
}

void WallHeat::add_fluxes(const SurfaceNet& net, std::span<const WallSample> links, std::vector<double>& fluxes) const {
  std::vector<double> flows(net.node_count);
  std::vector<double> areas(net.node_count);
  for (const SurfaceNet::Facet& facet : net.facets) {
    const WallSample& link = links[facet.link];
    const auto key = Crossing{{link.level, link.at()}, link.direction}.key();
    const auto found = std::ranges::lower_bound(crossings_, key, {}, &Crossing::key);
    if (found == crossings_.end() || found->key() != key) continue;
    for (const int point : net.points_at(facet.link)) {
      flows[net.nodes[point]] += found->flow;
      areas[net.nodes[point]] += found->area;
    }
  }
  for (const SurfaceNet::Facet& facet : net.facets) {
    double flow = 0;
    double area = 0;
    for (const int point : net.points_at(facet.link)) {
      flow += flows[net.nodes[point]];
      area += areas[net.nodes[point]];
    }
    fluxes.push_back(area > 0 ? flow / area : 0);
  }
}

}  // namespace tacit::lbm
