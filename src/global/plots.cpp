#include "global/plots.hpp"

#include "run/plots.hpp"

namespace tacit::global {
namespace {

using plots::chart;
using plots::feature;
using plots::Names;
using plots::picture;

Json radial_map(const char* title, const char* column) {
  return {{"title", title}, {"column", column}, {"signed", true}};
}

}  // namespace

Json list_plots(const GlobalCase& plasma) {
  constexpr std::size_t most_featured = 3;
  Json headline = Json::array();
  Names amplitudes;
  for (const Mode& mode : plasma.modes) {
    const std::size_t n = amplitudes.size();
    amplitudes.push_back(mode.name() + ".amplitude");
    if (n >= most_featured) continue;
    headline.push_back(feature(mode.name() + ": growth rate", {"modes", std::to_string(n), "growth_rate"}));
    headline.push_back(feature(mode.name() + ": frequency", {"modes", std::to_string(n), "frequency"}));
  }
  for (const auto& [label, result] :
       {std::pair{"Heat flux", "heat_flux"}, {"Mass drift", "mass_drift"}, {"Energy drift", "energy_drift"}})
    headline.push_back(feature(label, {result}));

  const Names fluxes = plasma.model == Model::cylinder
                           ? Names{"heat_flux"}
                           : Names{"heat_flux", "heat_flux_exb", "heat_flux_magnetic_drift"};
  Names potentials = amplitudes;
  potentials.emplace_back("potential");
  Json histories{chart("Mode amplitudes", potentials, plots::Style::log), chart("Heat flux", fluxes),
                 chart("Energy of the perturbation", {"kinetic_energy", "field_energy"}),
                 chart("Conservation errors", {"mass_drift", "energy_drift", "l2_drift"}),
                 chart("Step times the flow's gradient", {"strain"})};
  Names powers;
  if (plasma.source.power > 0) powers.emplace_back("source_power");
  if (!plasma.buffers.damping.empty()) powers.emplace_back("buffer_power");
  if (plasma.source.relaxation > 0) powers.emplace_back("relaxation_power");
  if (!powers.empty()) histories.push_back(chart("Power", powers));

  std::vector panels{chart("Density and ion temperature", {"density", "temperature"}),
                     chart("Flows", {"zonal_flow", "parallel_flow"}), chart("Heat flux", fluxes)};
  if (!amplitudes.empty()) panels.push_back(chart("Mode amplitudes", amplitudes));
  const Json profiles = plots::profile("Profiles at the end", "tables/profiles.csv", {"r"}, panels);
  return {{"headline", headline},
          {"histories", histories},
          {"fields",
           {{"series", "fields/potential.hdf.series"},
            {"axes", Names{"r", "theta", "phi"}},
            {"view", "cross-section"},
            {"pictures", Json::array({picture("Potential", "potential")})}}},
          {"maps",
           {{"file", "radial_history.csv"},
            {"coordinate", "r"},
            {"pictures", {radial_map("Zonal flow", "zonal_flow"), radial_map("Heat flux", "heat_flux")}}}},
          {"profiles", Json::array({profiles})}};
}

}  // namespace tacit::global
