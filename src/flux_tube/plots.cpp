#include "flux_tube/plots.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "run/plots.hpp"

namespace tacit::flux_tube {
namespace {

using plots::chart;
using plots::feature;
using plots::Names;
using plots::picture;
using plots::Style;

Json table(const std::string& title, const std::string& name, const char* abscissa, const std::vector<Json>& panels) {
  return plots::profile(title, "tables/" + name + ".csv", {abscissa}, panels);
}

Json linear_plots(const TubeCase& tube) {
  const std::vector<double>& ky = tube.linear.ky;
  constexpr std::size_t most_shown = 8;  // the tables have them all
  const std::size_t shown = std::min(ky.size(), most_shown);
  Json headline = Json::array();
  Json profiles = Json::array({table(
      "Spectrum", "growth", "ky",
      {chart("growth rate", {"growth_rate", "unconverged_growth_rate"}, Style::dots),
       chart("frequency, positive in the ion direction", {"frequency", "unconverged_frequency"}, Style::dots)})});
  Names growth_rates;
  Names frequencies;
  for (std::size_t n = 0; n < shown; ++n) {
    const std::string j = std::to_string(n * ky.size() / shown);
    const double own = ky[n * ky.size() / shown];
    const std::string name = fmt::format("ky = {:g}", own);
    if (own == 0) headline.push_back(feature("Residual zonal flow", {"modes", j, "residual"}));
    if (own > 0) headline.push_back(feature(name + ": growth rate", {"modes", j, "growth_rate"}));
    if (own > 0) headline.push_back(feature(name + ": frequency", {"modes", j, "frequency"}));
    growth_rates.push_back("modes." + j + ".growth_rate");
    frequencies.push_back("modes." + j + ".frequency");
    std::vector panels{chart("potential", {"potential_real", "potential_imaginary", "potential_magnitude"})};
    if (tube.electromagnetic())
      panels.push_back(chart("vector potential",
                             {"vector_potential_real", "vector_potential_imaginary", "vector_potential_magnitude"}));
    profiles.push_back(table("Mode at " + name, "mode_" + j, "z", panels));
  }
  Json histories = Json::array();
  if (std::count(ky.begin(), ky.end(), 0) > 0)
    histories.push_back(chart("Zonal potential, relative to its start", {"zonal_potential"}));
  if (std::count(ky.begin(), ky.end(), 0) < std::ssize(ky)) {
    histories.push_back(chart("Growth rate", growth_rates));
    histories.push_back(chart("Frequency", frequencies));
  }
  histories.push_back(chart("Free energy", {"free_energy"}, Style::log));
  return {{"headline", headline}, {"histories", histories}, {"profiles", profiles}};
}

Json turbulence_plots(const TubeCase& tube) {
  Json headline = Json::array();
  Names heat;
  Names particles;
  for (const Species& one : tube.species) {
    headline.push_back(feature(one.name + ": heat flux", {"species", one.name, "heat_flux"}));
    headline.push_back(feature(one.name + ": its standard error", {"species", one.name, "heat_flux_error"}));
    headline.push_back(feature(one.name + ": particle flux", {"species", one.name, "particle_flux"}));
    heat.push_back(one.name + ".heat_flux");
    particles.push_back(one.name + ".particle_flux");
  }
  headline.push_back(feature("Error of the free-energy balance", {"free_energy_error"}));
  const Names potentials{"potential_squared", "zonal_potential_squared"};
  Json histories{chart("Heat flux", heat), chart("Potential", potentials, Style::log),
                 chart("Free-energy balance", {"drive", "parallel_dissipation", "velocity_dissipation",
                                               "perpendicular_dissipation", "collisions", "outflow"}),
                 chart("Time step", {"step_size"})};
  if (tube.species.size() > 1) histories.insert(histories.begin() + 1, chart("Particle flux", particles));
  std::vector<Json> pictures(1, picture("Potential", "potential"));
  if (tube.electromagnetic()) pictures.push_back(picture("Vector potential", "vector_potential"));
  return {{"headline", headline},
          {"histories", histories},
          {"fields", {{"series", "fields/potential.hdf.series"}, {"view", "plane"}, {"pictures", pictures}}},
          {"profiles",
           {table("Spectrum in ky", "ky_spectrum", "ky",
                  {chart("heat flux", heat, Style::dots), chart("potential", {"potential_squared"}, Style::log)}),
            table("Spectrum in kx", "kx_spectrum", "kx", {chart("potential", potentials, Style::log)})}}};
}

}  // namespace

Json list_plots(const TubeCase& tube) { return tube.box ? turbulence_plots(tube) : linear_plots(tube); }

}  // namespace tacit::flux_tube
