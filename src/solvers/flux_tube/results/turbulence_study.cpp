// A box of modes that the bracket couples, followed into turbulence and averaged.
#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <numbers>

#include "core/errors.hpp"
#include "core/hash.hpp"
#include "numerics/fft.hpp"
#include "run/running_means.hpp"
#include "solvers/flux_tube/physics/splitting_control.hpp"
#include "solvers/flux_tube/results/spectrum_checks.hpp"
#include "solvers/flux_tube/results/studies.hpp"
#include "solvers/flux_tube/results/study.hpp"

namespace tacit::flux_tube {
namespace {

constexpr Index usual_steps_between_samples = 8;
/// Of the step that the linear terms allow. Flows that ask for less are no turbulence that the grid resolves.
constexpr double collapsed_share = 1e-3;

/// Makes a sheet of modes give the values at the points along x that they have with the kx of E×B shear.
void move_off_the_grid(std::span<std::complex<double>> sheet, const BracketGrid& grid, double strain,
                       const HostFft<double>& along_x) {
  const auto points = static_cast<double>(grid.x_points);
  along_x.transform(sheet.data(), grid.ny + 1, FftDirection::backward);
  for (Index j = 0; j <= grid.ny; ++j) {
    const double ky = static_cast<double>(j) * grid.ky_min;
    const double offset = -ky * strain / grid.kx_min - static_cast<double>(places_moved(ky, strain, grid.kx_min));
    for (Index x = 0; x < grid.x_points; ++x)
      sheet[j * grid.x_points + x] *=
          std::polar(1 / points, 2 * std::numbers::pi * offset * static_cast<double>(x) / points);
  }
  along_x.transform(sheet.data(), grid.ny + 1, FftDirection::forward);
}

class TurbulenceStudy final : public Study {
 public:
  using Study::Study;

  // Every mode but the zonal ones gets a bump of density on the outboard side, with a phase of its own.
  void start() override {
    g_->edit([&](const RowIndex& row, std::span<std::complex<double>> values) {
      if (row.ky == 0) return;
      const std::uint64_t bits = mix_bits(mix_bits(mix_bits(tube_.seed) + row.ky) + (row.kx - space_.nkx / 2));
      const double bump = std::pow(std::cos(space_.z(row.z) / static_cast<double>(2 * tube_.resolution.turns)), 4);
      const std::complex<double> density =
          std::polar(tube_.amplitude * bump, 2 * std::numbers::pi * std::ldexp(static_cast<double>(bits), -64));
      for (Index n = axes_.v.range.begin; n < axes_.v.range.end; ++n)
        values[n - axes_.v.range.begin] = density * space_.maxwellian_mu(row.z, row.mu) * space_.maxwellian_v(n);
    });
    g_->solve_fields();
    if (timing_.timetable.adaptive) set_clock({.step = first_step()});
  }

  void resume(Index step, const Json& notes, bool same_physics) override {
    last_sample_ = notes.at("last_sample");
    means_ = RunningMeans::from_json(with_all_values(notes.at("means")));
    halfway_ = notes.at("halfway");
    const Timetable& timetable = timing_.timetable;
    if (timetable.average_setting) means_.start_at(average_from());
    if (timetable.adaptive) {
      Clock stored{notes.at("time"), notes.at("previous_time"),
                   std::min(notes.at("step_size").get<double>(), timing_.step)};
      if (same_physics) stored.longest_step = notes.value("longest_step", stored.longest_step);
      set_clock(stored);
    }
    resume_shear(notes);
    g_->solve_fields();
    if (timetable.adaptive && timetable.restarts_at(step))  // the steps were fixed until now
      set_clock({timetable.restart_time, timetable.restart_time, first_step()});
    if (!same_physics && !means_.empty()) {
      means_ = {};
      warn(fresh_means_warning(instant_of(*this, step, timetable).time));
    }
    if (!means_.empty()) momentum_after_ = notes.value("momentum_after", instant_of(*this, step, timetable).time);
    require_stable(step);
  }

  Json notes(Index step) override {
    require_stable(step);
    const Clock now = clock_at(step);
    return with_shear({{"time", now.time},
                       {"previous_time", now.previous_time},
                       {"step_size", now.step},
                       {"longest_step", now.longest_step},
                       {"last_sample", last_sample_},
                       {"halfway", halfway_},
                       {"means", means_.to_json()},
                       {"momentum_after", momentum_after_}});
  }

  std::optional<Instant> clock(Index step) override {
    if (!timing_.timetable.adaptive) return std::nullopt;
    const Clock now = clock_at(step);
    return Instant{step, now.time, now.previous_time, now.step};
  }

  Index next_observation(Index step) const override {
    const Index sample = round_up(step + 1, steps_between_samples_);
    return sample > step + 1 && ends_measured_step(sample) ? sample - 1 : sample;
  }

  bool observe(Index step) override {
    const double time = instant_of(*this, step, timing_.timetable).time;
    if (const double next = clock_at(step).step; !(next >= collapsed_share * timing_.step)) {
      throw RunError(fmt::format(
          "the time step has collapsed to {:.3g} by step {}, t = {:.6g}: the flows have run away; {}", next, step, time,
          step == 0 ? "lower initial.amplitude" : "raise dissipation.perpendicular, or widen the box in x and y"));
    }
    if (ends_measured_step(step + 1)) {
      measured_step_ = {};
      measured_step_.add(time, diagnostics_at(step).values());
    }
    if (step % steps_between_samples_ != 0 || step <= last_sample_) return false;
    last_sample_ = step;
    require_stable(step);
    if (ends_measured_step(step) && !measured_step_.empty()) {
      measured_step_.add(time, diagnostics_at(step).values());
      set_clock(splitting_.adjusted(clock_at(step), balance(measured_step_).error));
    }
    if (time >= average_from() || (step >= halfway_ && !timing_.timetable.average_setting))
      means_.add(time, diagnostics_at(step).values());
    return false;
  }

  Row history_row(Index step) override {
    require_stable(step);
    const Diagnostics& diagnostics = diagnostics_at(step);
    double others = 0;
    for (Index j = 1; j < space_.nky; ++j) others += diagnostics.potential_by_ky(j);
    Row row = shared_history(diagnostics);
    row.insert(row.end(), {{"zonal_potential_squared", diagnostics.potential_by_ky(0)},
                           {"potential_squared", others},
                           {"step_size", clock_at(step).step}});
    for (const auto& term : balance_terms(diagnostics)) row.push_back(term);
    if (tube_.is_sheared()) row.emplace_back("dropped_energy", diagnostics.dropped_energy());
    return row;
  }

  Snapshot fields(Index /*step*/) override {
    const BracketGrid grid = bracket_grid(*tube_.box);
    const auto axis = [](const char* name, Index points, double k_min) {
      return SnapshotAxis::of_nodes(name, points, 0, 2 * std::numbers::pi / k_min / static_cast<double>(points));
    };
    Snapshot snapshot{"potential",
                      {axis("x", grid.x_points, grid.kx_min), axis("y", grid.y_points, grid.ky_min),
                       SnapshotAxis::of_nodes("z", space_.nz, space_.z(0), space_.dz)}};
    const auto modes = std::make_shared<const WholeFields>(gather_fields(axes_.z.range, same_layers_));
    const double strain = tube_.is_sheared() ? g_->shear_history().strains.front() : 0;
    for (int field = 0; field < fields_of(tube_); ++field)
      snapshot.arrays.push_back(in_real_space(modes, field, strain));
    return snapshot;
  }

  /// The spectra are means where there are any, and otherwise those of the end.
  std::vector<Table> closing_tables(Index step) override {
    const Diagnostics diagnostics = means_.mean() ? Diagnostics(space_, *means_.mean()) : diagnostics_at(step);
    Table by_ky{"tables/ky_spectrum.csv", {"ky", "potential_squared"}};
    for (Index j = 0; j < space_.nky; ++j) by_ky.rows.push_back({space_.ky(j), diagnostics.potential_by_ky(j)});
    for (Index s = 0; s < space_.species_count(); ++s) {
      for (const Flux& flux : fluxes()) {
        by_ky.columns.push_back(tube_.species[s].name + "." + flux.name);
        for (Index j = 0; j < space_.nky; ++j)
          by_ky.rows[j].push_back(is_known(flux) ? flux.in(diagnostics, s, j) : std::nan(""));
      }
    }
    Table by_kx{"tables/kx_spectrum.csv", {"kx", "potential_squared", "zonal_potential_squared"}};
    for (Index i = 0; i < space_.nkx; ++i)
      by_kx.rows.push_back(
          {space_.kx(0, i), diagnostics.potential_by_kx(i, false), diagnostics.potential_by_kx(i, true)});
    return {geometry_table(tube_.geometry, tube_.resolution), by_ky, by_kx};
  }

  Json results(Index /*step*/) override {
    Json species;
    for (Index s = 0; s < space_.species_count(); ++s) {
      Json& means = species[tube_.species[s].name];
      for (const Flux& flux : fluxes()) {
        const auto of_species = [&](const Diagnostics& diagnostics) { return flux.in(diagnostics, s); };
        means[flux.name] = is_known(flux) ? mean_of(of_species) : Json();
        if (!flux.field) means[flux.name + "_error"] = is_known(flux) ? error_of(of_species) : Json();
      }
    }
    Json all{{"species", species}, {"free_energy_error", nullptr}, {"free_energy_balance", Json::object()}};
    if (means_.mean()) {
      const auto [terms, error] = balance(means_);
      for (const auto& [name, rate] : terms) all["free_energy_balance"][name] = rate;
      all["free_energy_error"] = error;
    }
    all["free_energy_balance"]["bracket_at_end"] = diagnose(g_->integrate_bracket()).of(stored_rate);
    all["window"] = window_to_json(means_.window());
    add_geometry(all, tube_.geometry);
    return all;
  }

  std::vector<Check> checks(Index /*step*/) override {
    std::vector<Check> all = model_checks(tube_);
    const auto drive = of_values(std::mem_fn(&Diagnostics::drive));
    all.push_back(Check::at_least("independent_samples", means_.independent_samples(drive), 10,
                                  "The mean is too short for its error bar; raise time.end and resume, with a later "
                                  "output.average_from if the mean holds the first burst."));
    if (!means_.mean()) return all;
    all.push_back(Check::at_most(
        "free_energy_error", balance(means_).error, 0.01,
        "The step is too long for the fastest waves or the collisions; start afresh with a shorter time.step."));
    std::ranges::copy(spectrum_checks(space_, Diagnostics(space_, *means_.mean())), std::back_inserter(all));
    return all;
  }

 private:
  using Quantity = std::function<double(const Diagnostics&)>;

  struct Flux {
    Measure kind;
    std::optional<int> field;  ///< That carries it. Without one, all do.
    std::string name;

    double in(const Diagnostics& diagnostics, auto... where) const {
      return field ? diagnostics.of(flux_of(kind, *field), where...) : diagnostics.flux(kind, where...);
    }
  };

  struct Energy {
    double time;
    double amount;
    double drive;
  };

  struct Balance {
    Row terms;     ///< The change, what adds up to it, and the remainder.
    double error;  ///< The remainder over the largest term.
  };

  /// The whole of each kind, and with beta the part that each field carries.
  std::vector<Flux> fluxes() const {
    std::vector<Flux> all;
    all.reserve((1 + field_count) * flux_names.size());
    for (const auto& [kind, name] : flux_names) all.push_back({kind, std::nullopt, name});
    for (int field = 0; tube_.electromagnetic() && field < fields_of(tube_); ++field) {
      for (const auto& [kind, name] : flux_names)
        all.push_back({kind, field, carrier_names[field] + std::string(name)});
    }
    return all;
  }

  /// Whether it was measured throughout the window of the means.
  bool is_known(const Flux& flux) const {
    return flux.kind != momentum_fluxes || !means_.window() || means_.window()->from > momentum_after_;
  }

  /// Means that were stored before the momentum flux was measured get zeros for it.
  Json with_all_values(Json means) const {
    for (Json& mark : means.at("marks")) {
      for (const char* key : {"sample", "integral"}) mark[key] = Diagnostics(space_, mark.at(key)).values();
    }
    return means;
  }

  /// Only the drive and the shear add free energy, so more than they can give shows an unstable step, long before any
  /// overflow.
  void require_stable(Index step) {
    require_finite(step);
    if (timing_.timetable.adaptive) return;
    const Diagnostics& diagnostics = diagnostics_at(step);
    const Energy now{timing_.timetable.time_at(step), diagnostics.free_energy(),
                     std::abs(diagnostics.drive()) + std::abs(diagnostics.shear_work())};
    const Energy before = sampled_energy_.value_or(now);
    if (!(now.amount <= 1.1 * before.amount + 2 * (now.time - before.time) * std::max(now.drive, before.drive))) {
      throw RunError(
          fmt::format("the run has diverged by step {}, t = {:.6g}: the step is too long for the flows, and "
                      "creates free energy; resume without time.step, so that it adapts",
                      step, now.time));
    }
    if (!sampled_energy_ || step % steps_between_samples_ == 0) sampled_energy_ = now;
  }

  bool ends_measured_step(Index step) const {
    return splitting_.is_needed() && step % SplittingControl::steps_between_looks == 0;
  }

  /// Fetched once for each step, since a GPU has to be waited for.
  const Clock& clock_at(Index step) {
    if (!clock_ || clock_->first != step) clock_.emplace(step, g_->clock());
    return clock_->second;
  }

  /// Collisions that shorten the step make it so dear that more samples hardly add to it.
  void set_clock(const Clock& clock) {
    steps_between_samples_ = clock.longest_step < timing_.step ? 2 : usual_steps_between_samples;
    g_->set_clock(clock);
    clock_.reset();
  }

  const Diagnostics& diagnostics_at(Index step) {
    if (!diagnostics_ || diagnostics_->first != step) diagnostics_.emplace(step, diagnose(g_->integrate()));
    return diagnostics_->second;
  }

  /// No bracket has been formed yet, so the flows are bounded by the sum over their modes.
  double first_step() const {
    const BracketGrid grid = bracket_grid(*tube_.box);
    const WholeFields modes = gather_fields(axes_.z.range, same_layers_);
    std::array<double, field_count> factors{1, 0, 0};  // the largest that each field has in χ
    for (const Species& one : tube_.species) {
      factors[vector_potential] = std::max(factors[vector_potential], one.thermal_speed() * tube_.resolution.v_max);
      factors[compression] =
          std::max(factors[compression], one.temperature / std::abs(one.charge) * space_.mu(space_.nmu - 1));
    }
    std::vector<double> rates(axes_.z.range.size());
    for (Index n = 0; n < std::ssize(modes); ++n) {
      const Index j = n / space_.nkx / axes_.z.range.size();
      double chi = 0;
      for (int field = 0; field < field_count; ++field) chi += factors[field] * std::abs(modes[n][field]);
      rates[n / space_.nkx % axes_.z.range.size()] +=
          2 * chi * grid.rate(std::abs(space_.kx(j, n % space_.nkx)), space_.ky(j));
    }
    const double fastest = world_.max(*std::max_element(rates.begin(), rates.end()));
    return Rates{timing_.linear_rates.oscillation + fastest, timing_.linear_rates.damping}.safe_step();
  }

  /// They add up to dW/dt between remaps.
  Row balance_terms(const Diagnostics& diagnostics) const {
    Row terms{{"drive", diagnostics.drive()},
              {"parallel_dissipation", diagnostics.of(parallel_dissipation)},
              {"velocity_dissipation", diagnostics.of(velocity_dissipation)},
              {"perpendicular_dissipation", diagnostics.of(perpendicular_dissipation)},
              {"collisions", diagnostics.of(stored_rate)},
              {"outflow", diagnostics.of(chain_outflow)}};
    if (tube_.is_sheared()) terms.emplace_back("shear_work", diagnostics.shear_work());
    return terms;
  }

  Balance balance(const RunningMeans& means) const {
    const double change = means.mean_slope(of_values(std::mem_fn(&Diagnostics::free_energy)));
    Row terms{{"change", change}};
    double remainder = change;
    double largest = std::abs(change);
    Row rates = balance_terms(Diagnostics(space_, *means.mean()));
    if (tube_.is_sheared())
      rates.emplace_back("remap", -means.mean_slope(of_values(std::mem_fn(&Diagnostics::dropped_energy))));
    for (const auto& [name, rate] : rates) {
      terms.emplace_back(name, rate);
      remainder -= rate;
      largest = std::max(largest, std::abs(rate));
    }
    terms.emplace_back("remainder", remainder);
    return {terms, largest > 0 ? std::abs(remainder) / largest : 0};
  }

  RunningMeans::Quantity of_values(const Quantity& quantity) const {
    return [=, this](const RunningMeans::Values& values) { return quantity(Diagnostics(space_, values)); };
  }
  Json mean_of(const Quantity& quantity) const {
    return means_.mean() ? Json(of_values(quantity)(*means_.mean())) : Json();
  }
  Json error_of(const Quantity& quantity) const { return or_null(means_.standard_error(of_values(quantity))); }

  /// A mode with ky > 0 and its conjugate add up to twice its real part.
  GlobalArray in_real_space(const std::shared_ptr<const WholeFields>& modes, int field, double strain) const {
    const BracketGrid grid = bracket_grid(*tube_.box);
    const Range layers = axes_.z.range;
    GlobalArray array{field_names[field].name, field_names[field].long_name, field_names[field].units};
    array.size = {grid.x_points, grid.y_points, space_.nz};
    if (same_layers_.is_root()) array.owned = {Box{{}, array.size}.with(2, layers.begin, layers.end)};
    array.read = [=, fft = HostFft<double>({grid.y_points, grid.x_points}),
                  along_x = HostFft<double>({1, grid.x_points})](const Box& cells, std::span<double> values) {
      for (Index iz = cells.lo.z; iz < cells.hi.z; ++iz) {
        std::vector<std::complex<double>> sheet(grid.points());
        for_each_cell({{-grid.nx, 0, 0}, {grid.nx + 1, grid.ny + 1, 1}}, [&](Index3 k) {
          sheet[k.y * grid.x_points + (k.x + grid.x_points) % grid.x_points] =
              (k.y > 0 ? 2.0 : 1.0) *
              (*modes)[(k.y * layers.size() + iz - layers.begin) * grid.nkx() + grid.nx + k.x][field];
        });
        if (strain != 0) move_off_the_grid(sheet, grid, strain, along_x);
        fft.transform(sheet.data(), 1, FftDirection::backward);
        for_each_cell(cells.with(2, iz, iz + 1), [&](Index3 cell) {
          values[cells.offset_of(cell)] = sheet[cell.y * grid.x_points + cell.x].real();
        });
      }
    };
    return array;
  }

  Communicator same_layers_ = subdomain_.ranks_along({axes_.v, axes_.ky, axes_.mu, axes_.species});
  SplittingControl splitting_{tube_, timing_};
  RunningMeans measured_step_;  ///< From its start to its end.
  RunningMeans means_;
  Index steps_between_samples_ = usual_steps_between_samples;
  Index last_sample_ = -1;
  double momentum_after_ = -1;                        ///< The time after which the means hold the momentum flux.
  Index halfway_ = timing_.timetable.most_steps / 2;  ///< Of a run that a count of adapting steps ends.
  std::optional<std::pair<Index, Diagnostics>> diagnostics_;
  std::optional<std::pair<Index, Clock>> clock_;
  std::optional<Energy> sampled_energy_;
};

}  // namespace

std::unique_ptr<Solver> make_turbulence_study(std::shared_ptr<const PhaseSpace> space, TimeSteps timing,
                                              const RankGrid& ranks, Hardware& hardware) {
  return std::make_unique<TurbulenceStudy>(std::move(space), std::move(timing), ranks, hardware);
}

}  // namespace tacit::flux_tube
