#include "solvers/lbm/results/gauges.hpp"

#include <fmt/format.h>

#include "solvers/lbm/results/face_cells.hpp"
#include "solvers/lbm/results/schedule.hpp"

namespace tacit::lbm {

std::vector<Gauge> list_gauges(const FlowCase& flow) {
  std::vector<Gauge> gauges;
  for (int face = 0; face < 6; ++face) {
    if (is_open(flow.faces[face].kind) || flow.faces[face].kind == FaceKind::velocity)
      gauges.push_back({fmt::format("{}_{}", "xyz"[face / 2], face % 2 == 0 ? "min" : "max"), face});
  }
  return gauges;
}

std::pair<Tap::Places, std::vector<TapShare>> GaugeTerms::arranged() {
  Tap::Places places;
  std::vector<TapShare> shares;
  const auto take = [&](auto& terms, auto& into) {
    std::ranges::stable_sort(terms, {}, [](const auto& term) { return term.first.sum; });
    for (const auto& [share, place] : terms) {
      shares.push_back(share);
      into.push_back(place);
    }
  };
  take(slots_, places.slots);
  take(cells_, places.cells);
  return {std::move(places), std::move(shares)};
}

Gauges::Gauges(const FlowCase& flow, Hierarchy& hierarchy, const Communicator& ranks)
    : flow_(flow), hierarchy_(hierarchy), ranks_(ranks), gauges_(list_gauges(flow)), cell_areas_(gauges_.size()) {
  if (gauges_.empty()) return;
  for (const LocalLevel& local : hierarchy.local_levels()) add_level(local);
  for (std::size_t n = 0; n < gauges_.size(); ++n) {
    if (cell_areas_[n] > 0) gauges_[n].centroid = (1 / cell_areas_[n]) * gauges_[n].centroid;
  }
}

void Gauges::add_level(const LocalLevel& local) {
  OnLevel& level = levels_.emplace_back();
  const double area = local.level.units.area();
  const Point size = to_point(flow_.grid.size);
  GaugeTerms terms;
  for (std::size_t n = 0; n < gauges_.size(); ++n) {
    FaceCells face = find_face_cells(local, gauges_[n].face, n, terms);
    level.drive_entries.push_back(std::move(face.drive_entries));
    ranks_.sum(face.sums);
    cell_areas_[n] += area * face.sums[FaceCells::count].value();
    gauges_[n].area += area * face.sums[FaceCells::wetted].value();
    for (int axis = 0; axis < 3; ++axis)
      gauges_[n].centroid[axis] += area * size[axis] * face.sums[FaceCells::position + axis].value();
  }
  std::ranges::copy_if(local.mesh.wall_layer.links.items, std::back_inserter(level.slipping),
                       [](const SlipLink& link) { return link.face >= 0; });
  auto [places, shares] = terms.arranged();
  level.tap = std::make_unique<Tap>(
      hierarchy_.subdomain(), local, std::move(places),
      Tap::Summing{std::move(shares), GaugeTerms::sum_count * std::ssize(gauges_), Schedule::check_interval});
}

void Gauges::request(Index step) {
  if (gauges_.empty() || (!samples_.empty() && samples_.back().step >= step)) return;
  hierarchy_.fetch_halo(step);
  Sample& sample = samples_.emplace_back(Sample{step});
  for (LocalLevel& local : hierarchy_.local_levels()) {
    OnLevel& level = levels_[local.level.number];
    sample.pending.push_back(level.tap->sums(step));
    std::array<ExactSum, 6>& slipped = sample.slipped.emplace_back();
    if (!level.slipping.empty()) local.lattice->fetch_slips();
    for (const SlipLink& link : level.slipping)
      slipped[link.face].add(double{link.push(local.mesh.wall_layer.slips.data())});
  }
}

const std::vector<GaugeValue>& Gauges::values(Index step) {
  static const std::vector<GaugeValue> none;
  if (gauges_.empty()) return none;
  request(step);
  while (samples_.front().step < step) samples_.pop_front();
  Sample& sample = samples_.front();
  if (sample.values.empty()) sample.values = evaluate(sample);
  return sample.values;
}

void Gauges::add_pushed(LocalLevel& local, Index step, std::span<ExactSum> sums) {
  OnLevel& level = levels_[local.level.number];
  FaceDrive& drive = local.mesh.drive;
  if (level.pushed.empty() || drive.changes()) {
    std::vector<double> factors(drive.factor_count());
    drive.compute_factors(local.steps_at(step) + 1, factors.data());
    const DriveTable table{drive.entries().data(), factors.data()};
    level.pushed.clear();
    for (const std::vector<std::int32_t>& entries : level.drive_entries) {
      std::vector<double> terms(entries.size());
      std::ranges::transform(entries, terms.begin(), [&](std::int32_t entry) { return table[entry]; });
      level.pushed.emplace_back().add(terms);
    }
  }
  for (std::size_t n = 0; n < gauges_.size(); ++n)
    sums[GaugeTerms::sum_count * n + GaugeTerms::inflow] += level.pushed[n];
}

std::vector<GaugeValue> Gauges::evaluate(const Sample& sample) {
  std::vector<GaugeValue> values(gauges_.size());
  for (LocalLevel& local : hierarchy_.local_levels()) {
    std::vector<ExactSum> sums = sample.pending[local.level.number]();
    add_pushed(local, sample.step, sums);
    for (std::size_t n = 0; n < gauges_.size(); ++n)
      sums[GaugeTerms::sum_count * n + GaugeTerms::inflow] += sample.slipped[local.level.number][gauges_[n].face];
    ranks_.sum(sums);
    const Units& units = local.level.units;
    for (std::size_t n = 0; n < gauges_.size(); ++n) {
      if (cell_areas_[n] == 0) continue;
      const ExactSum* own = &sums[GaugeTerms::sum_count * n];
      values[n].flow_rate += units.area() * units.velocity() * own[GaugeTerms::inflow].value();
      values[n].pressure += units.area() / cell_areas_[n] * units.pressure() * own[GaugeTerms::density].value() / 3;
    }
  }
  return values;
}

}  // namespace tacit::lbm
