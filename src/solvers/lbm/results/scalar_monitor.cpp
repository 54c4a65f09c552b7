#include "solvers/lbm/results/scalar_monitor.hpp"

#include <nlohmann/json.hpp>

#include "solvers/lbm/case/buoyancy.hpp"
#include "solvers/lbm/results/schedule.hpp"
#include "solvers/lbm/step/binned_sums.hpp"

namespace tacit::lbm {
namespace {

/// A scalar that has evened out is measured by this share of the widest range that it has had.
constexpr double faintest_range = 1e-3;

/// Of a boundary's links, in lattice units. Values are counted from the lowest.
struct BoundarySums {
  enum Sum { conducted, entering, leaving, carried_in, carried_out, count };

  double operator()(std::size_t boundary, Sum which) const { return sums[count * boundary + which]; }
  double all(Sum which) const {
    double total = 0;
    for (std::size_t n = which; n < sums.size(); n += count) total += sums[n];
    return total;
  }

  std::vector<double> sums;
};

/// The share of the room that can be given back at once, without making a new extreme.
double within_room(double amount, const ScalarSums& sums) {
  const double most = 1 / (sums.highest - sums.lowest);
  return sums.room > 0 ? std::clamp(amount / sums.room, -most, most) : 0;
}

}  // namespace

ScalarMonitor::ScalarMonitor(CarriedScalar& carried, const ScalarCells& cells)
    : carried_(carried),
      flow_(cells.flow),
      ranks_(cells.hierarchy.subdomain().world()),
      constant_from_(flow_.steady_distance ? last_change_at_boundaries(scalar_, flow_) : 0) {
  for (const LocalLevel& local : cells.hierarchy.local_levels())
    volume_ += static_cast<double>(local.fluid_cells) * local.level.cell_volume();
  for (int number = 0; number < boundary_of_body(flow_, 0); ++number)
    is_closed_ = is_closed_ && !passes_fluid(flow_, number);
}

double ScalarMonitor::check(Index step) {
  SumRequest request{.collects = true,
                     .compares = flow_.steady_distance && Steadiness::is_due(step, Schedule::check_interval)};
  if (flow_.mean_fields && step >= flow_.timetable.first_averaged_step) {
    if (mean_samples_ == 0) first_mean_step_ = step;
    request.weight_in_mean = 1 / static_cast<double>(++mean_samples_);
  }
  const ScalarSums sums = carried_.add_up(request, step);
  const double range = sums.highest - sums.lowest;
  widest_range_ = std::max(widest_range_, range);
  debt_ += sums.lost;
  plan_return(sums, measure(step, sums, debt_));
  if (request.compares) {
    // The room over the range is about the distance from the nearer extreme.
    const double size = std::max(range > 0 ? sums.room / range : 0, faintest_range * widest_range_ * volume_ / 4);
    const bool is_driven_steadily = flow_.timetable.time_at(steadiness_.compared_step) >= constant_from_;
    steadiness_.compare(step, size > 0 ? sums.change / size : 0, flow_);
    if (!is_driven_steadily) steadiness_.estimate = Steadiness::unknown;
  }
  return sums.stiffness;
}

// The debt is paid over the next interval. Where a stream passes, what cannot be paid by then has left with it.
void ScalarMonitor::plan_return(const ScalarSums& sums, std::optional<double> leaving) {
  ScalarControls& controls = carried_.controls;
  const double share = within_room(debt_, sums);
  controls.return_rate = share / Schedule::check_interval;
  controls.lowest = sums.lowest;
  controls.highest = sums.highest;
  controls.datum = leaving.value_or(state_.average);
  if (!is_closed_) debt_ = share * sums.room;
}

const ScalarState& ScalarMonitor::state(Index step) {
  if (step == measured_step_) return state_;
  const ScalarSums sums = carried_.add_up({}, step);
  measure(step, sums, debt_ + sums.lost);
  return state_;
}

std::optional<double> ScalarMonitor::measure(Index step, const ScalarSums& sums, double debt) {
  const Units& units = flow_.units;
  measured_step_ = step;
  state_ = {.lowest = sums.lowest, .highest = sums.highest, .shown_return = is_closed_ ? within_room(debt, sums) : 0};
  state_.average = sums.lowest + (sums.above_lowest + state_.shown_return * sums.room) / volume_;
  state_.total = scalar_.capacity * units.volume() * volume_ * (state_.average - scalar_.zero);
  state_.returned = scalar_.capacity * units.volume() / units.time * carried_.controls.return_rate * sums.room;
  const std::optional<double> leaving = measure_boundaries(step);
  if (scalar_.has_conductors()) measure_solids();
  return leaving;
}

// The lattice's flow rates do not quite add up to nothing. If the outlets did not make up for that here, the sum of the
// heat flows would depend on the zero of the temperature's scale.
std::optional<double> ScalarMonitor::measure_boundaries(Index step) {
  using Sums = BoundarySums;
  const std::vector<LinkCurrent> currents = carried_.currents(step);
  const auto for_each_link = [&](auto visit) {
    for (auto current = currents.begin(); const LinkSite& site : carried_.tables().sites) {
      if (site.boundary != Contact::no_boundary) visit(site.boundary, *current);
      ++current;
    }
  };
  const Sums sums{binned_sums(Sums::count * scalar_.boundaries.size(), ranks_, [&](auto add) {
    for_each_link([&](std::size_t boundary, const LinkCurrent& link) {
      const std::size_t first = Sums::count * boundary;
      add(first + Sums::conducted, link.conducted);
      add(first + (link.inflow > 0 ? Sums::entering : Sums::leaving), std::abs(link.inflow));
      add(first + (link.inflow > 0 ? Sums::carried_in : Sums::carried_out),
          std::abs(link.inflow) * (link.carried - state_.lowest));
    });
  })};
  const double outflow = sums.all(Sums::leaving);
  const double datum = outflow > 0 ? state_.lowest + sums.all(Sums::carried_out) / outflow : state_.average;
  const double balancing = outflow > 0 ? std::clamp(sums.all(Sums::entering) / outflow, 0.8, 1.25) - 1 : 0;
  const double unit = scalar_.capacity * flow_.units.volume() / flow_.units.time;
  for (std::size_t n = 0; n < scalar_.boundaries.size(); ++n) {
    const double inflow = sums(n, Sums::entering) - sums(n, Sums::leaving);
    const double carried = sums(n, Sums::carried_in) - sums(n, Sums::carried_out);
    const double passing = sums(n, Sums::entering) + sums(n, Sums::leaving);
    const double surplus = balancing * sums(n, Sums::leaving) * (datum - scalar_.zero);
    state_.boundaries.push_back(
        {unit * (sums(n, Sums::conducted) + carried + inflow * (state_.lowest - scalar_.zero) - surplus)});
    if (passing > 0)
      state_.boundaries.back().bulk =
          state_.lowest + (sums(n, Sums::carried_in) + sums(n, Sums::carried_out)) / passing;
  }

  const std::vector<double> net_and_gross = binned_sums(2, ranks_, [&](auto add) {
    for_each_link([&](int boundary, const LinkCurrent& link) {
      if (boundary >= boundary_of_body(flow_, 0) && scalar_.conducts(boundary - boundary_of_body(flow_, 0))) return;
      const double gain = link.conducted + link.inflow * (link.carried - datum);
      add(0, gain);
      add(1, std::abs(gain));
    });
  });
  const double across = std::pow(flow_.reference_length / flow_.units.length, flow_.dimensions() - 2);
  const double faintest = faintest_range * widest_range_ * (carried_.tables().diffusivity() * across + outflow);
  state_.gain = unit * net_and_gross[0];
  state_.turnover = unit * std::max(net_and_gross[1] / 2, faintest);
  return outflow > 0 ? std::optional(datum) : std::nullopt;
}

void ScalarMonitor::measure_solids() {
  const ScalarTables& tables = carried_.tables();
  std::vector<double> values(tables.solid_cells.size());
  carried_.read(CarriedScalar::Column::solid, 0, values);
  std::vector<double> highest(flow_.bodies.size(), std::numeric_limits<double>::lowest());
  const std::vector<double> sums = binned_sums(2 * highest.size(), ranks_, [&](auto add) {
    for (std::size_t place = 1; place < values.size(); ++place) {
      const std::size_t body = tables.solid_bodies[place];
      add(2 * body, tables.solid_volumes[place]);
      add(2 * body + 1, tables.solid_volumes[place] * values[place]);
      highest[body] = std::max(highest[body], values[place]);
    }
  });
  ranks_.max(highest);
  state_.bodies.resize(highest.size());
  for (std::size_t body = 0; body < highest.size(); ++body) {
    if (sums[2 * body] == 0) continue;
    const Conductor& conductor = *scalar_.conductors[body];
    const double volume = sums[2 * body] * flow_.units.volume();
    state_.bodies[body] = {volume, sums[2 * body + 1] / sums[2 * body], highest[body]};
    state_.total += conductor.capacity * volume * (state_.bodies[body].average - scalar_.zero);
    state_.gain += conductor.source * volume;
    state_.turnover += std::abs(conductor.source) * volume / 2;
  }
}

Json ScalarMonitor::notes() const {
  const ScalarControls& controls = carried_.controls;
  return {
      {"debt", debt_},
      {"widest_range", widest_range_},
      {"return", {controls.datum, controls.lowest, controls.highest, controls.return_rate}},
      {"steadiness", {steadiness_.compared_step, steadiness_.rate, steadiness_.estimate, steadiness_.earlier_estimate}},
      {"mean_samples", mean_samples_},
      {"first_mean_step", first_mean_step_}};
}

void ScalarMonitor::resume(const Json& notes, bool same_physics) {
  debt_ = notes.at("debt");
  widest_range_ = notes.at("widest_range");
  const Json& plan = notes.at("return");
  carried_.controls = {.datum = plan.at(0), .lowest = plan.at(1), .highest = plan.at(2), .return_rate = plan.at(3)};
  if (!same_physics) return;
  const Json& kept = notes.at("steadiness");
  if (flow_.steady_distance) steadiness_ = {kept.at(0), kept.at(1), kept.at(2), kept.at(3)};
  // A running mean cannot drop its early samples.
  if (!flow_.mean_fields || notes.at("first_mean_step") < flow_.timetable.first_averaged_step) return;
  mean_samples_ = notes.at("mean_samples");
  first_mean_step_ = notes.at("first_mean_step");
}

}  // namespace tacit::lbm
