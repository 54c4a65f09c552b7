#include "solvers/lbm/case/scalar_reader.hpp"

#include <fmt/format.h>

#include <set>

#include "core/text.hpp"
#include "solvers/lbm/case/domain_reader.hpp"
#include "solvers/lbm/case/sample.hpp"

namespace tacit::lbm {
namespace {

constexpr std::size_t most_scalars = 32;

std::optional<CaseFormula> given_formula(const Setting& setting) {
  if (!setting) return std::nullopt;
  return CaseFormula{setting.formula({"x", "y", "z", "t"}), setting};
}

/// In the order of their numbers.
std::vector<Setting> boundary_tables(const FlowCase& flow) {
  std::vector<Setting> tables;
  tables.reserve(6 + flow.openings.size() + flow.bodies.size());
  for (const Face& face : flow.faces) tables.push_back(face.setting);
  for (const Opening& opening : flow.openings) tables.push_back(opening.setting);
  for (const Body& body : flow.bodies) tables.push_back(body.setting);
  return tables;
}

ScalarBoundary read_boundary(const Setting& value, const Setting& flux) {
  if (value && flux) flux.refuse("is given beside a value for the same place; keep one of the two");
  return {given_formula(value), given_formula(flux)};
}

std::optional<Conductor> read_conductor(const Setting& body, const Setting& fluid, const FlowCase& flow) {
  if (!body["conductivity"]) {
    for (const char* key : {"heat_source", "specific_heat", "density"}) {
      if (body[key]) body[key].refuse("needs a body that conducts heat; set body.conductivity, or remove it");
    }
    return std::nullopt;
  }
  for (const char* key : {"temperature", "heat_flux"}) {
    if (body[key]) {
      body[key].refuse(
          "is given on a body that conducts, whose temperature is computed; heat it by body.heat_source, start it by "
          "initial.temperature, or remove body.conductivity");
    }
  }
  return Conductor{
      body["conductivity"].positive(),
      body["density"].positive(flow.units.density) * body["specific_heat"].positive(fluid["specific_heat"].positive(1)),
      body["heat_source"].number(0)};
}

/// A steady state does not depend on its start, and is soonest reached from what flows in, or else from the walls.
double start_for_steady_state(const Scalar& scalar, const FlowCase& flow) {
  for (const bool of_streams : {true, false}) {
    std::vector<double> values;
    for (int number = 0; number < std::ssize(scalar.boundaries); ++number) {
      std::optional<CaseFormula> value = scalar.boundaries[number].value;
      if (!value || passes_fluid(flow, number) != of_streams) continue;
      const double typical = value->at(0.5 * (flow.units.min + flow.units.max), 0);
      if (std::isfinite(typical)) values.push_back(typical);
    }
    if (!values.empty()) return (std::ranges::min(values) + std::ranges::max(values)) / 2;
  }
  return 0;
}

Scalar read_temperature(const CaseFile& file, const FlowCase& flow) {
  const Setting fluid = file["fluid"];
  Scalar heat{.name = "temperature", .is_temperature = true};
  heat.capacity = flow.units.density * fluid["specific_heat"].positive(1);
  heat.diffusivity = fluid["conductivity"].positive() / heat.capacity;
  heat.turbulent_prandtl = fluid["turbulent_prandtl"].positive(0.85);
  heat.zero = fluid["reference_temperature"].number(0);
  for (const Setting& table : boundary_tables(flow))
    heat.boundaries.push_back(table ? read_boundary(table["temperature"], table["heat_flux"]) : ScalarBoundary{});
  for (const Body& body : flow.bodies) heat.conductors.push_back(read_conductor(body.setting, fluid, flow));
  const bool may_start_anywhere = flow.steady_distance && !fluid["reference_temperature"];
  const Setting initial = file["initial"]["temperature"];
  heat.initial = given_formula(initial).value_or(
      CaseFormula{Formula(may_start_anywhere ? start_for_steady_state(heat, flow) : heat.zero), initial});
  return heat;
}

void refuse_thermal_keys(const CaseFile& file, const FlowCase& flow) {
  const auto refuse_any = [](const Setting& table, std::initializer_list<const char*> keys) {
    for (const char* key : keys) {
      if (table && table[key]) table[key].refuse("needs a temperature; set fluid.conductivity, or remove it");
    }
  };
  refuse_any(file["fluid"], {"specific_heat", "expansion", "reference_temperature", "turbulent_prandtl"});
  refuse_any(file["initial"], {"temperature"});
  for (const Setting& table : boundary_tables(flow)) refuse_any(table, {"temperature", "heat_flux"});
  for (const Body& body : flow.bodies) refuse_any(body.setting, {"conductivity", "heat_source"});
}

void refuse_keys_of_moving_bodies(const FlowCase& flow) {
  for (const Body& body : flow.bodies) {
    for (const char* key : {"temperature", "heat_flux", "conductivity", "scalars", "scalar_fluxes"}) {
      if (!body.is_fixed && body.setting[key])
        body.setting[key].refuse(
            "is given on a body that moves, which scalars pass through; remove it, or fix the body");
    }
    if (const Setting conductivity = body.setting["conductivity"]; conductivity && body.spin != Point{})
      conductivity.refuse(
          "is given on a body that spins, and solids do not carry heat round; give body.temperature or body.heat_flux");
  }
}

/// A name heads arrays and columns beside those of the flow.
std::string read_scalar_name(const Setting& table, std::set<std::string>& taken) {
  std::string name = table["name"].name();
  const std::string word = lower_case(name);
  if (word.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") != std::string::npos)
    table["name"].refuse("has characters that a key cannot have; use letters, digits and underscores");
  const auto begins_word = [&](const char* start) { return word.starts_with(start); };
  if (std::ranges::any_of(std::array{"velocity_", "mean_", "max_", "reynolds_stress_"}, begins_word) ||
      !taken.insert(word).second)
    table["name"].refuse("is the name of another field; choose a name of its own");
  return name;
}

Setting entry_of(const Setting& table, const std::string& name) {
  for (const Setting& entry : table.members()) {
    if (entry.key() == name) return entry;
  }
  return {};
}

Scalar read_passive(const Setting& table, std::string name, const CaseFile& file, const FlowCase& flow) {
  Scalar scalar{.name = std::move(name)};
  scalar.diffusivity = table["diffusivity"].not_negative();
  scalar.turbulent_prandtl = table["turbulent_schmidt"].positive(0.7);
  scalar.initial = given_formula(entry_of(file["initial"]["scalars"], scalar.name)).value_or(CaseFormula{});
  for (const Setting& place : boundary_tables(flow)) {
    scalar.boundaries.push_back(
        place ? read_boundary(entry_of(place["scalars"], scalar.name), entry_of(place["scalar_fluxes"], scalar.name))
              : ScalarBoundary{});
  }
  return scalar;
}

void refuse_unknown_scalars(const CaseFile& file, const FlowCase& flow, std::span<const Scalar> known) {
  std::vector<Setting> tables{file["initial"]["scalars"]};
  for (const Setting& place : boundary_tables(flow)) {
    if (place) tables.insert(tables.end(), {place["scalars"], place["scalar_fluxes"]});
  }
  for (const Setting& table : tables) {
    for (const Setting& entry : table.members()) {
      const auto is_named = [&](const Scalar& scalar) { return !scalar.is_temperature && scalar.name == entry.key(); };
      if (std::ranges::none_of(known, is_named)) entry.refuse("names no scalar; add a [[scalar]] of that name");
    }
  }
}

}  // namespace

std::vector<std::string> scalar_keys() {
  const std::vector<std::string> at_boundaries{"temperature", "heat_flux", "scalars.NAME", "scalar_fluxes.NAME"};
  KeyTables tables{
      {"fluid", {"conductivity", "specific_heat", "expansion", "reference_temperature", "turbulent_prandtl"}},
      {"initial", {"temperature", "scalars.NAME"}},
      {"scalar", {"name", "diffusivity", "turbulent_schmidt"}},
      {"body", {"conductivity", "density", "specific_heat", "heat_source"}},
      {"body", at_boundaries},
      {"opening", at_boundaries}};
  for (const std::string& face : face_names) tables.push_back({"boundary." + face, at_boundaries});
  return dotted(tables);
}

std::shared_ptr<Scalars> read_scalars(const CaseFile& file, const FlowCase& flow) {
  refuse_keys_of_moving_bodies(flow);
  auto scalars = std::make_shared<Scalars>();
  std::vector<Scalar>& all = scalars->all;
  file["fluid"]["conductivity"] ? all.push_back(read_temperature(file, flow)) : refuse_thermal_keys(file, flow);
  std::set<std::string> taken{"temperature", "heat",        "velocity",  "pressure", "density", "solid", "mass",
                              "vorticity",   "q_criterion", "viscosity", "x",        "y",       "z"};
  if (file["scalar"].items().size() > most_scalars)
    file["scalar"].refuse(fmt::format("has more than {} entries; remove some", most_scalars));
  for (const Setting& table : file["scalar"].items())
    all.push_back(read_passive(table, read_scalar_name(table, taken), file, flow));
  refuse_unknown_scalars(file, flow, all);
  return all.empty() ? nullptr : scalars;
}

void add_scalar_state_keys(const FlowCase& flow, const CaseFile& file, std::vector<StateKey>& keys) {
  const Scalar* heat = temperature_of(flow);
  keys.push_back({file["fluid"]["conductivity"], heat != nullptr ? "a temperature" : "no temperature"});
  std::string names = "the scalars [";
  for (const Scalar& scalar : scalars_of(flow).subspan(heat != nullptr ? 1 : 0))
    names += (names.ends_with('[') ? "" : ", ") + scalar.name;
  keys.push_back({file["scalar"], names + "]"});
  for (int body = 0; heat != nullptr && body < std::ssize(flow.bodies); ++body)
    keys.push_back({flow.bodies[body].setting["conductivity"], heat->conducts(body) ? "conduction" : "no conduction"});
}

void describe_scalars(const FlowCase& flow, std::vector<std::pair<std::string, std::string>>& facts) {
  for (const Scalar& scalar : scalars_of(flow)) {
    const double per_length = flow.reference_velocity / scalar.diffusivity;
    std::string numbers = fmt::format(
        "{} {:.4g}, Peclet {:.5g}, cell Peclet {:.3g}", scalar.is_temperature ? "Prandtl" : "Schmidt",
        flow.viscosity / scalar.diffusivity, per_length * flow.reference_length, per_length * flow.units.length);
    if (scalar.is_temperature && flow.is_buoyant())
      numbers += fmt::format("; buoyancy may reach a speed of {:.3g}", flow.scalars->buoyancy->speed);
    facts.emplace_back(scalar.is_temperature ? "heat" : "scalar",
                       scalar.is_temperature ? numbers : scalar.name + ": " + numbers);
  }
}

}  // namespace tacit::lbm
