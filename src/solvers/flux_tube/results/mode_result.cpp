#include "solvers/flux_tube/results/mode_result.hpp"

#include <nlohmann/json.hpp>

#include "run/complex_json.hpp"
#include "solvers/flux_tube/results/mode_state.hpp"

namespace tacit::flux_tube {

Json grid_to_json(const Resolution& grid) {
  return {{"turns", grid.turns},
          {"z_points", grid.z_points},
          {"vpar_points", grid.v_points},
          {"mu_points", grid.mu_points},
          {"v_max", grid.v_max}};
}

Resolution grid_from_json(const Json& json) {
  return {json.at("turns"), json.at("z_points"), json.at("vpar_points"), json.at("mu_points"), json.at("v_max")};
}

std::optional<bool> ModeResult::stable() const {
  if (!eigenvalue || std::abs(eigenvalue->value.real()) <= eigenvalue->error.real()) return std::nullopt;
  return eigenvalue->value.real() < 0;
}

void ModeResult::doubt_decay() {
  auto& [value, error] = *eigenvalue;
  error += std::complex(std::abs(value.real()), std::abs(value.imag()));
  decay = Decay::untried;
}

ModeResult ModeResult::without_growth(const Resolution& grid, double bound) {
  return {grid, Eigenvalue{{0, std::nan("")}, {bound, std::nan("")}}, true};
}

void ModeResult::take_structure(WholeFields fields) {
  const auto size = [](const auto& at) { return std::abs(at[potential]); };
  const std::complex<double> peak = std::ranges::max(fields, {}, size)[potential];
  if (peak == 0.0) return;
  structure = std::move(fields);
  for (auto& at : structure) {
    for (std::complex<double>& field : at) field /= peak;
  }
  for (Index n = 0; n < ceil_div(grid.z_points, 4 * grid.turns); ++n)
    amplitude_at_ends = std::max({amplitude_at_ends, size(structure[n]), size(structure[grid.z_points - 1 - n])});
}

std::vector<std::complex<double>> ModeResult::structure_on(const Resolution& other) const {
  std::vector<std::complex<double>> all(field_count * grid.z_points);
  for (std::size_t n = 0; n < field_count * structure.size(); ++n) all[n] = structure[n / field_count][n % field_count];
  return resampled_along_z(all, grid, other);
}

std::optional<std::string> ModeResult::parity() const {
  if (structure.empty()) return std::nullopt;
  double even = 0;
  double odd = 0;
  for (std::size_t n = 1; n < structure.size(); ++n) {
    even += std::norm(structure[n][potential] + structure[structure.size() - n][potential]);
    odd += std::norm(structure[n][potential] - structure[structure.size() - n][potential]);
  }
  return even > 9 * odd ? "ballooning" : odd > 9 * even ? "tearing" : "mixed";
}

Json ModeResult::to_json() const {
  Json by_species = Json::array();
  for (const FluxWeights& one : weights) by_species.push_back({one.particles, one.heat, one.momentum});
  return {{"grid", grid_to_json(grid)},
          {"eigenvalue", eigenvalue ? Json{{"value", eigenvalue->value}, {"error", eigenvalue->error}} : Json()},
          {"converged", converged},
          {"time", time},
          {"residual", or_null(residual)},
          {"structure", structure},
          {"amplitude_at_ends", amplitude_at_ends},
          {"grid_scale", grid_scale},
          {"weights", by_species},
          {"window", window_to_json(window)},
          {"coarsest_way", coarsest_way ? Json(*coarsest_way) : Json()},
          {"subdominant", modes_to_json(subdominant)}};
}

ModeResult ModeResult::from_json(const Json& json) {
  ModeResult result{.grid = grid_from_json(json.at("grid")),
                    .converged = json.at("converged"),
                    .time = json.at("time"),
                    .amplitude_at_ends = json.at("amplitude_at_ends")};
  if (const Json& eigenvalue = json.at("eigenvalue"); !eigenvalue.is_null()) {
    result.eigenvalue = {eigenvalue.at("value").get<std::complex<double>>(),
                         eigenvalue.at("error").get<std::complex<double>>()};
  }
  if (!json.at("residual").is_null()) result.residual = json.at("residual");
  json.at("structure").get_to(result.structure);
  json.at("grid_scale").get_to(result.grid_scale);
  result.window = window_from_json(json.value("window", Json()));
  for (const Json& one : json.value("weights", Json::array()))
    result.weights.push_back({one.at(0), one.at(1), one.at(2)});
  if (const Json way = json.value("coarsest_way", Json()); !way.is_null()) result.coarsest_way = way.get<Refinement>();
  result.subdominant = modes_from_json(json.value("subdominant", Json::array()));
  return result;
}

Json modes_to_json(std::span<const ModeResult> modes) {
  Json all = Json::array();
  for (const ModeResult& mode : modes) all.push_back(mode.to_json());
  return all;
}

std::vector<ModeResult> modes_from_json(const Json& json) {
  std::vector<ModeResult> modes;
  for (const Json& mode : json) modes.push_back(ModeResult::from_json(mode));
  return modes;
}

}  // namespace tacit::flux_tube
