#include "solvers/lbm/step/carried_scalar.hpp"

#include <fmt/format.h>

#include "solvers/lbm/physics/advection.hpp"
#include "solvers/lbm/step/binned_sums.hpp"

namespace tacit::lbm {
namespace {

/// Of the longest stable stage, so that the shortest waves are damped too.
constexpr double stage_margin = 0.95;

Index even_count_from(double least) { return std::max<Index>(round_up(std::llround(std::ceil(least)), 2), 2); }

/// Without a given value or a stream, the heat that the solids start with decides where the temperature ends.
bool forgets_its_start(const Scalar& scalar, const FlowCase& flow) {
  for (int number = 0; number < std::ssize(scalar.boundaries); ++number) {
    if (scalar.boundaries[number].value || passes_fluid(flow, number)) return true;
  }
  return false;
}

}  // namespace

CarriedScalar::CarriedScalar(const Scalar& scalar, ScalarCells& cells) : scalar_(scalar), cells_(cells) {
  if (scalar.has_conductors()) choose_stages();
  tables_.links = {};
}

// s stages settle what s²/2 sweeps of Jacobi's would. The slowest is either a solid as a whole, or its longest wave.
void CarriedScalar::choose_stages() {
  const FlowCase& flow = cells_.flow;
  enum Sum { cell_count, within, outwards, sum_count };
  int stiffest_body = 0;
  const std::vector<double> sums = binned_sums(sum_count, ranks_, [&](auto add) {
    for (std::size_t place = 1; place < tables_.solid_cells.size(); ++place) {
      const SolidCell& cell = tables_.solid_cells[place];
      double held = 0;
      for (const ScalarLink& link :
           std::span(tables_.links).subspan(cell.first_link, cell.end_link - cell.first_link)) {
        add(outwards, link.conductance / (1 + link.conductance * link.resistance));
        if (link.fluid == ScalarLink::none) held += link.conductance;
      }
      add(cell_count, 1);
      add(within, cell.conductance);
      const double stiffness = (cell.conductance + held / 2) / cell.capacity;
      if (stiffness > solid_stiffness_)
        std::tie(solid_stiffness_, stiffest_body) = std::pair(stiffness, tables_.solid_bodies[place]);
    }
  });
  seeks_steady_state_ = flow.steady_distance && forgets_its_start(scalar_, flow);
  ranks_.agree_on_input([&] {
    if (seeks_steady_state_ || solid_stiffness_ < 1e6) return;
    flow.bodies[stiffest_body].setting["conductivity"].refuse(
        "evens the body's temperature out a million times within a step; check body.density and body.specific_heat, or "
        "set time.steady");
  });
  solid_stiffness_ = ranks_.max(solid_stiffness_);

  double fluid_updates = 0;
  for (const LocalLevel& local : cells_.hierarchy.local_levels())
    fluid_updates += static_cast<double>(local.steps_at(local.fluid_cells));
  const double across = std::pow(sums[cell_count], 1.0 / flow.dimensions());
  constexpr double most_stages = 1000;
  settling_stages_ =
      even_count_from(std::min(std::sqrt(sums[within] / std::max(sums[outwards], 1e-300)) + 2 * across, most_stages));
  const bool is_cheap = static_cast<double>(settling_stages_) * sums[cell_count] < 24 * fluid_updates;
  settling_interval_ = is_cheap ? 24 : 120;
}

void CarriedScalar::advance(double from, double span) {
  const bool conducts = scalar_.has_conductors() && !seeks_steady_state_;
  const Index stages = even_count_from(std::sqrt(0.25 + 2 * span * solid_stiffness_ / stage_margin) - 0.5);
  controls.time_step = span;
  controls.per_time_step = 1 / span;
  controls.stage_step = conducts ? 2 * span / static_cast<double>(stages * (stages + 1)) : stage_margin;
  send_controls();
  set_time(from + span / 2);
  carrying_.queue(++steps_);
  if (conducts) conduct(stages);
}

void CarriedScalar::settle_solids(Index step) {
  if (seeks_steady_state_ && step % settling_interval_ == 0) conduct(settling_stages_);
}

void CarriedScalar::conduct(Index stages) {
  loading_.queue(steps_);
  for (Index stage = 1; stage <= stages; ++stage) stage_.queue(stage);
}

void CarriedScalar::send_controls() {
  if (std::exchange(sent_controls_, controls) != controls) space_.copy(controls_.data(), &controls, 1);
}

void CarriedScalar::set_time(double step) {
  if (!tables_.changes()) return;
  tables_.update_inputs(cells_.flow.units.time_at(step));
  space_.copy(inputs_.data(), tables_.inputs.data(), inputs_.size);
}

template <class Copy>
void CarriedScalar::for_each_kept(Copy copy) {
  const Index stride = cells_.stride;
  copy(wide(Column::value), kept_values_.data(), stride);
  copy(wide(Column::lost), kept_values_.data() + stride, stride);
  copy(solids_.data(), kept_values_.data() + 2 * stride, solids_.size / 2);
  copy(arrays().rates_after(steps_), kept_rates_.data(), stride);
}

void CarriedScalar::keep() {
  if (kept_values_.size == 0) {
    kept_values_ = space_.allocate<double>(2 * cells_.stride + solids_.size / 2);
    kept_rates_ = space_.allocate<float>(cells_.stride);
  }
  kept_steps_ = steps_;
  for_each_kept([&](auto* state, auto* kept, Index count) { space_.copy(kept, state, count); });
}

void CarriedScalar::restore() {
  steps_ = kept_steps_;
  for_each_kept([&](auto* state, auto* kept, Index count) { space_.copy(state, kept, count); });
}

ScalarSums CarriedScalar::add_up(SumRequest request, Index step) {
  constexpr double endless = std::numeric_limits<double>::infinity();
  finding_extremes_.queue(steps_);
  std::array<double, 4> most{-endless, -endless, 0, 0};
  for (const RunExtremes& run : space_.download(extremes_.data(), extremes_.size)) {
    most = {std::max(most[0], -run.lowest), std::max(most[1], run.highest), std::max(most[2], run.most_lost),
            std::max(most[3], run.stiffness)};
  }
  ranks_.max(most);
  request.lowest = -most[0];
  request.highest = most[1];
  if (!std::isfinite(request.highest - request.lowest)) {
    throw RunError(fmt::format(
        "the {} is not finite by step {} (t = {:.5g}). Look for a formula that has no value by then.",
        scalar_.is_temperature ? scalar_.name : "scalar " + scalar_.name, step, cells_.flow.timetable.time_at(step)));
  }
  request.per_range = scale_for(request.highest - request.lowest);
  request.per_lost = scale_for(most[2]);
  space_.copy(request_.data(), &request, 1);
  adding_up_.queue(steps_);

  constexpr auto longest = static_cast<double>(longest_scalar_run);
  std::array<ExactSum, RunSums::count> totals;
  for (auto run = cells_.mesh.runs.begin(); const RunSums& found : space_.download(sums_.data(), sums_.size)) {
    const double volume = std::ldexp(1, -(run++)->level * cells_.flow.dimensions());
    for (int n = 0; n < RunSums::count; ++n) totals[n].add(volume / longest * found.sums[n]);
  }
  ranks_.sum(totals);
  const auto total = [&](RunSums::Sum which, double scale) { return longest * totals[which].value() / scale; };
  return {request.lowest,
          request.highest,
          most[3],
          total(RunSums::value, request.per_range),
          total(RunSums::room, request.per_range) / request.per_range,
          total(RunSums::lost, request.per_lost),
          total(RunSums::change, request.per_range)};
}

std::vector<LinkCurrent> CarriedScalar::currents(Index step) {
  set_time(static_cast<double>(step));
  measuring_.queue(steps_);
  return space_.download(currents_.data(), currents_.size);
}

ScalarArrays CarriedScalar::arrays() const {
  return {values_.data(),   rates_.data(),         values_.data() + 2 * cells_.stride, cells_.stride,
          controls_.data(), tables_.diffusivity(), 1 / scalar_.turbulent_prandtl};
}

double* CarriedScalar::wide(Column column) const {
  return std::array<double*, 6>{arrays().values_after(steps_),
                                nullptr,
                                arrays().lost,
                                earlier_.data(),
                                means_.data(),
                                solids_.data()}[static_cast<int>(column)];
}

bool CarriedScalar::has(Column column) const {
  return column <= Column::lost || (column == Column::earlier ? earlier_
                                    : column == Column::mean  ? means_
                                                              : solids_)
                                           .size > 0;
}

void CarriedScalar::read(Column column, Index place, std::span<double> values) const {
  if (column != Column::rate) return space_.copy(values.data(), wide(column) + place, std::ssize(values));
  std::ranges::copy(space_.download(arrays().rates_after(steps_) + place, std::ssize(values)), values.begin());
}

void CarriedScalar::write(Column column, Index place, std::span<const double> values) const {
  if (column != Column::rate) return space_.copy(wide(column) + place, values.data(), std::ssize(values));
  const std::vector<float> narrow(values.begin(), values.end());
  space_.copy(arrays().rates_after(steps_) + place, narrow.data(), std::ssize(narrow));
}

Routine CarriedScalar::routine(void (CarriedScalar::*record)(Step&) const) {
  return {cells_.hierarchy.subdomain(), [this, record](Step& step) { (this->*record)(step); }};
}

void CarriedScalar::record_carrying(Step& step) const {
  const CarryingFlow& flow = cells_.carrying;
  const auto carry = [&](auto rule) { cells_.run_over(step, "carry " + scalar_.name, {0, cells_.runs.size}, rule); };
  const auto carry_in = [&]<int Dimensions>(std::integral_constant<int, Dimensions> /*dimensions*/) {
    flow.eddy_viscosity != nullptr ? carry(CarryScalar<Dimensions, true>{flow, arrays()})
                                   : carry(CarryScalar<Dimensions, false>{flow, arrays()});
  };
  cells_.flow.dimensions() == 2 ? carry_in(std::integral_constant<int, 2>{})
                                : carry_in(std::integral_constant<int, 3>{});
  run_in_turn(step, "cross seams", cells_.seam_cells.size, 128,
              CrossSeams{cells_.seam_cells.data(), cells_.seams.data(), flow, arrays()});
  run_in_turn(step, "cross boundaries", wall_cells_.size, 128,
              CrossBoundaries{wall_cells_.data(), link_table(), flow, arrays()});
  cells_.fluid_ghosts.record(step, fluid_columns());
}

void CarriedScalar::record_filling(Step& step) const {
  cells_.fluid_ghosts.record(step, fluid_columns());
  if (has(Column::solid)) cells_.solid_ghosts.record(step, {solids_.data(), nullptr, 0, 0, 0});
}

void CarriedScalar::record_loading(Step& step) const {
  run_in_turn(
      step, "load solids", solid_cells_.size, 64,
      LoadSolids{solid_cells_.data(), link_table(), cells_.carrying, arrays(), seeks_steady_state_, loads_.data()});
}

void CarriedScalar::record_stage(Step& step) const {
  run_in_turn(step, "conduct", solid_cells_.size, 32,
              ConductionStage{first_neighbours_.data(), neighbours_.data(), loads_.data(), controls_.data(),
                              solids_.data(), solids_.size / 2});
  cells_.solid_ghosts.record(step, solid_columns());
}

void CarriedScalar::record_extremes(Step& step) const {
  run_in_turn(step, "find extremes", cells_.runs.size, 1024,
              FindExtremes{cells_.runs.data(), cells_.carrying, arrays(), extremes_.data()});
}

void CarriedScalar::record_sums(Step& step) const {
  run_in_turn(step, "add up", cells_.runs.size, 1024,
              AddUpRuns{cells_.runs.data(), arrays(), request_.data(), earlier_.data(), means_.data(), sums_.data()});
}

void CarriedScalar::record_currents(Step& step) const {
  run_in_turn(step, "measure links", links_.size, 128,
              MeasureLinks{link_table(), cells_.carrying, arrays(), currents_.data()});
}

}  // namespace tacit::lbm
