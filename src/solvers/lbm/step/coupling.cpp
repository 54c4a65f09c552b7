#include "solvers/lbm/step/coupling.hpp"

#include <bit>
#include <nlohmann/json.hpp>

namespace tacit::lbm {

Coupling::Coupling(const FlowCase& flow, Hierarchy& hierarchy, const Communicator& ranks)
    : flow_(flow), hierarchy_(hierarchy), ranks_(ranks) {
  if (flow.openings.empty()) return;
  for (LocalLevel& local : hierarchy.local_levels()) {
    const std::uint64_t cells = ranks.sum(std::uint64_t{local.mesh.leaky_cells.items.size()});
    leaky_area_ += static_cast<double>(cells) * local.level.units.area();
    local.mesh.drive.opening_factors = [this, &local](Index step, double* factors) {
      compute_factors(local.level, step, factors);
    };
  }
}

std::vector<Coupling::Footprint> Coupling::measure_footprints() const {
  enum Sum { area, developed_area, inertia, outward_area, sum_count = outward_area + 3 };
  std::vector<Footprint> all(flow_.openings.size());
  if (all.empty()) return all;
  for (const LocalLevel& local : hierarchy_.local_levels()) {
    std::vector<ExactSum> sums(sum_count * all.size());
    for (const OpeningCell& cell : local.mesh.opening_cells.items) {
      ExactSum* own = &sums[Index{sum_count} * cell.opening];
      for (const OpeningLink& link : local.mesh.links_of(cell)) {
        const Point c = to_point({link.c.x, link.c.y, link.c.z});
        const double share = 6 * link.weight;
        own[area].add(share);
        own[developed_area].add(share * dot(c, cell.outward) * link.speed - link.drift.linear);
        own[inertia].add(link.drift.square);
        for (int axis = 0; axis < 3; ++axis) own[outward_area + axis].add(share * c[axis]);
      }
    }
    ranks_.sum(sums);
    for (std::size_t n = 0; n < all.size(); ++n) {
      const auto total = [&](int sum) { return local.level.units.area() * sums[sum_count * n + sum].value(); };
      if (total(area) == 0) continue;
      all[n] = {total(area), total(developed_area), total(inertia),
                Point{total(outward_area), total(outward_area + 1), total(outward_area + 2)}, local.level.units.length};
    }
  }
  for (std::size_t n = 0; n < all.size(); ++n) {
    if (all[n].developed_area == 0)
      flow_.openings[n].setting.refuse("is crossed by no link of the lattice; lower domain.cell_size");
  }
  return all;
}

double Coupling::cells_across_narrowest() const {
  double cells = surface::infinity;
  for (std::size_t n = 0; n < footprints_.size(); ++n)
    cells = std::min(cells,
                     flow_.openings[n].section->hydraulic_diameter() * flow_.units.length / footprints_[n].cell_size);
  return cells;
}

std::vector<double> Coupling::impedances() const {
  const Units& units = flow_.units;
  std::vector<double> all(footprints_.size());
  for (std::size_t n = 0; n < all.size(); ++n)
    all[n] = link_impedance(flow_.openings[n], flow_) * units.density * units.velocity() / footprints_[n].area;
  return all;
}

// What is saved after a step crosses its link half a step later.
void Coupling::compute_factors(const Level& level, Index own_step, double* factors) {
  const Units& units = level.units;
  const double time = units.time_at(static_cast<double>(own_step) + 0.5);
  const Circuit::Drive& drive = own_step > coupled_step_ << level.number ? circuit_.drive() : earlier_drive_;
  const double correction = circuit_.correction(drive, time);
  factors[OpeningFactors::returned_mass] = leaky_area_ > 0 ? budget_.returned_rate / leaky_area_ / units.velocity() : 0;
  for (int n = 0; n < std::ssize(footprints_); ++n) {
    const double inflow = flow_.openings[n].takes_any_flow() ? -drive.outflows[n] : circuit_.flow_rate(n, time);
    double* own = factors + OpeningFactors::first_of(n);
    own[0] = footprints_[n].mean_speed(inflow / units.velocity());
    own[1] = 3 * (drive.pressures[n] + correction) / units.pressure();
    const ThinningDuct* duct = flow_.openings[n].duct.get();
    own[2] = own[0];
    if (duct != nullptr) own[2] *= duct->apparent_viscosity(std::abs(own[0]) * units.velocity()) / flow_.viscosity;
  }
}

const std::vector<Coupling::Value>& Coupling::values(Index step) {
  auto& [known_step, all] = last_values_;
  if (std::exchange(known_step, step) == step || flow_.openings.empty()) return all;
  constexpr Index count = OpeningReading::sum_count;
  std::vector<ExactSum> sums(count * footprints_.size());
  for (LocalLevel& local : hierarchy_.local_levels()) {
    local.lattice->fetch_opening_readings();
    for (auto reading = local.mesh.opening_readings.begin(); const OpeningCell& cell : local.mesh.opening_cells.items) {
      for (Index sum = count * cell.opening; const double term : (reading++)->sums) sums[sum++].add(term);
    }
  }
  ranks_.sum(sums);
  all.clear();
  for (const ExactSum* own = sums.data(); const Footprint& footprint : footprints_) {
    const double cell_area = std::pow(footprint.cell_size, flow_.dimensions() - 1);
    const auto outflow = [&](int sum) { return cell_area * flow_.units.velocity() * own[sum].value(); };
    const auto pressure = [&](int sum) {
      return cell_area / footprint.area * flow_.units.pressure() * own[sum].value() / 3;
    };
    all.push_back({-outflow(OpeningReading::flux),
                   pressure(OpeningReading::density),
                   {outflow(OpeningReading::mean_flux), pressure(OpeningReading::backflow_density)}});
    own += count;
  }
  return all;
}

double Coupling::rise_of_level(Index step) {
  const double time = flow_.timetable.time_at(step);
  if (!flow_.level_floats()) return lbm::rise_of_level(flow_, time);
  std::vector<double> pressures;
  for (const Value& value : values(step)) pressures.push_back(value.pressure);
  return circuit_.rise_of_level(time, pressures);
}

void Coupling::couple(Index step, double face_inflow) {
  std::vector<Circuit::Measured> measured;
  double inflow = face_inflow + budget_.returned_rate;
  for (const Value& value : values(step)) inflow -= measured.emplace_back(value.for_circuit).outflow;
  budget_.inflow += inflow * coupling_interval * flow_.units.time;
  earlier_drive_ = circuit_.drive();
  coupled_step_ = step;
  // Half-way between the middles of the last interval and the next.
  circuit_.couple(step == 0 ? 0 : flow_.timetable.time_at(step + 1), measured, face_inflow);
}

void Coupling::balance_mass(Index step, double compression) {
  if (leaky_area_ == 0) return;
  const double lost = budget_.inflow - (compression - budget_.compression);
  const double duration = static_cast<double>(step - budget_.since) * flow_.units.time;
  budget_ = {step, compression, 0, budget_.since < 0 ? 0 : lost / duration};
}

template <class Visit>
void Coupling::for_each_link(Visit visit) {
  const Index levels = std::ssize(hierarchy_.local_levels());
  for (LocalLevel& local : hierarchy_.local_levels()) {
    for (OpeningLink& link : local.mesh.opening_links) {
      const GeneralWallLink& wall = local.mesh.general_walls.items[link.wall];
      const Index cell = local.level.grid.box().offset_of({wall.cell.x, wall.cell.y, wall.cell.z});
      visit(link, (27 * cell + wall.cut.direction()) * levels + local.level.number);
    }
  }
}

// They are few, so the root rank holds them all.
void Coupling::add_state(std::vector<GlobalArray>& arrays) {
  if (flow_.openings.empty()) return;
  for (LocalLevel& local : hierarchy_.local_levels()) local.lattice->fetch_open_cells();
  std::vector<StoredLink> own;
  for_each_link([&](const OpeningLink& link, Index key) {
    own.push_back({key, std::bit_cast<std::array<double, 4>>(link.memory)});
  });
  stored_links_.clear();
  for (const std::vector<StoredLink>& some : ranks_.gather_all(own))
    stored_links_.insert(stored_links_.end(), some.begin(), some.end());
  std::ranges::sort(stored_links_, {}, &StoredLink::key);

  GlobalArray& array = arrays.emplace_back(GlobalArray{
      .name = "opening_links",
      .long_name = "what left in the last two steps, the last interval's mean flux, and the present one's sum",
      .size = {std::ssize(stored_links_), 1, 1},
      .components = 4});
  if (ranks_.is_root()) array.owned = {{{}, array.size}};
  array.read = [this](const Box& links, std::span<double> values) {
    for (Index n = 0; n < std::ssize(values); ++n) values[n] = stored_links_[links.lo.x + n / 4].memory[n % 4];
  };
  array.write = [this](const Box& links, std::span<const double> values) {
    for (Index n = 0; n < std::ssize(values); ++n) stored_links_[links.lo.x + n / 4].memory[n % 4] = values[n];
  };
}

void Coupling::add_notes(Json& notes) const {
  if (flow_.openings.empty()) return;
  notes["openings"] = {{"circuit", circuit_.to_json()},
                       {"earlier_drive", earlier_drive_},
                       {"coupled_step", coupled_step_},
                       {"mass_budget", {budget_.since, budget_.compression, budget_.inflow, budget_.returned_rate}}};
}

void Coupling::resume(const Json& notes, double step_ratio) {
  if (flow_.openings.empty()) return;
  const Json& kept = notes.at("openings");
  circuit_.restore(kept.at("circuit"));
  earlier_drive_ = kept.at("earlier_drive");
  coupled_step_ = kept.at("coupled_step");
  const Json& budget = kept.at("mass_budget");
  if (step_ratio == 1) budget_ = {budget.at(0), budget.at(1), budget.at(2), budget.at(3)};

  const std::vector<StoredLink> all =
      ranks_.gather_all(ranks_.is_root() ? stored_links_ : std::vector<StoredLink>{}).front();
  for_each_link([&](OpeningLink& link, Index key) {
    const auto stored = std::bit_cast<LinkMemory>(std::ranges::lower_bound(all, key, {}, &StoredLink::key)->memory);
    link.memory = step_ratio == 1 ? stored
                                  : LinkMemory{.mean_flux = step_ratio * stored.mean_flux,
                                               .flux_sum = step_ratio * stored.flux_sum};
  });
}

}  // namespace tacit::lbm
