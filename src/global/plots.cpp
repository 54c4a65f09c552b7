#include "global/plots.hpp"

#include <nlohmann/json.hpp>

namespace tacit::global {
namespace {

using Names = std::vector<std::string>;

Json chart(const std::string& title, const Names& columns, bool logarithmic = false) {
  return {{"title", title}, {"columns", columns}, {"log", logarithmic}};
}

Json radial_map(const char* title, const char* column) {
  return {{"title", title}, {"column", column}, {"signed", true}};
}

}  // namespace

Json list_plots(const GlobalCase& plasma) {
  constexpr std::size_t most_featured = 3;
  Json headline = Json::array();
  const auto feature = [&](const std::string& label, const Json& result) {
    headline.push_back({{"label", label}, {"result", result}});
  };
  Names amplitudes;
  for (const Mode& mode : plasma.modes) {
    const std::size_t n = amplitudes.size();
    amplitudes.push_back(mode.name() + ".amplitude");
    if (n >= most_featured) continue;
    feature(mode.name() + ": growth rate", {"modes", n, "growth_rate"});
    feature(mode.name() + ": frequency", {"modes", n, "frequency"});
  }
  for (const auto& [label, result] :
       {std::pair{"Heat flux", "heat_flux"}, {"Mass drift", "mass_drift"}, {"Energy drift", "energy_drift"}})
    feature(label, Json::array({result}));

  const Names fluxes =
      plasma.model == Model::cylinder ? Names{"heat_flux"} : Names{"heat_flux", "heat_flux_exb", "heat_flux_magnetic"};
  Names potentials = amplitudes;
  potentials.emplace_back("potential");
  Json histories{chart("Mode amplitudes", potentials, true), chart("Heat flux", fluxes),
                 chart("Energy of the perturbation", {"kinetic_energy", "field_energy"}),
                 chart("Conservation errors", {"mass_drift", "energy_drift", "l2_drift"}),
                 chart("Step times the flow's gradient", {"strain"})};
  Names powers;
  if (plasma.source.power > 0) powers.emplace_back("source_power");
  if (!plasma.buffers.damping.empty()) powers.emplace_back("buffer_power");
  if (plasma.source.relaxation > 0) powers.emplace_back("relaxation_power");
  if (!powers.empty()) histories.push_back(chart("Power", powers));

  Json panels{chart("Density and ion temperature", {"density", "temperature"}),
              chart("Flows", {"zonal_flow", "parallel_flow"}), chart("Heat flux", fluxes)};
  if (!amplitudes.empty()) panels.push_back(chart("Mode amplitudes", amplitudes));
  const Json potential{{"title", "Potential"}, {"array", "potential"}, {"derive", "none"}, {"signed", true}};
  const Json profiles{{"title", "Profiles at the end"},
                      {"file", "tables/profiles.csv"},
                      {"coordinates", Names{"r"}},
                      {"panels", panels}};
  return {{"headline", headline},
          {"histories", histories},
          {"fields",
           {{"series", "fields/potential.hdf.series"},
            {"axes", Names{"r", "theta", "phi"}},
            {"view", "cross-section"},
            {"pictures", Json::array({potential})}}},
          {"maps",
           {{"file", "radial_history.csv"},
            {"coordinate", "r"},
            {"pictures", {radial_map("Zonal flow", "zonal_flow"), radial_map("Heat flux", "heat_flux")}}}},
          {"profiles", Json::array({profiles})}};
}

}  // namespace tacit::global
