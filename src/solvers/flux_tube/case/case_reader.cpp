#include <fmt/format.h>

#include <algorithm>
#include <numbers>

#include "core/text.hpp"
#include "solvers/flux_tube/case/grid_choice.hpp"
#include "solvers/flux_tube/case/linear_reader.hpp"
#include "solvers/flux_tube/case/rotation.hpp"
#include "solvers/flux_tube/case/tube_case.hpp"
#include "solvers/plasma/stellarator.hpp"

namespace tacit::flux_tube {
namespace {

constexpr Index most_points = 1 << 14;  // along one axis

std::vector<Species> read_species(const Setting& list) {
  std::vector<Species> all;
  for (const Setting& entry : list.items()) {
    const std::string name = entry["name"].name();
    for (const Species& other : all) {
      if (other.name == name) entry["name"].refuse("is that of another species; give each its own");
    }
    all.push_back({name, entry["charge"].number(1), entry["mass"].positive(1), entry["density"].positive(1),
                   entry["temperature"].positive(1), entry["density_gradient"].number(0),
                   entry["temperature_gradient"].number(0), entry["collision_frequency"].not_negative(0)});
    if (all.back().charge == 0)
      entry["charge"].refuse("is that of a neutral, which has no gyrokinetics; give a charge");
  }
  if (all.empty()) list.refuse("is missing; add a [[species]] table with a name");
  return all;
}

/// Σ e n, or Σ e n R0/Ln; 0 if it is round-off beside its terms, given to four digits.
double net_charge(const std::vector<Species>& species, bool of_gradients) {
  double sum = 0;
  double size = 0;
  for (const Species& one : species) {
    const double term = one.charge * one.density * (of_gradients ? one.density_gradient : 1);
    sum += term;
    size += std::abs(term);
  }
  return std::abs(sum) <= 1e-4 * size ? 0 : sum;
}

void require_neutrality(const std::vector<Species>& species, const Setting& list) {
  const Setting last = list.items().back();
  const Species& one = species.back();
  if (const double net = net_charge(species, false); net != 0) {
    const double density = one.density - net / one.charge;
    last["density"].refuse(fmt::format(
        "leaves the plasma not quasi-neutral: the sum of charge x density is {:.6g}; {}, or add an [adiabatic] table",
        net, density > 0 ? fmt::format("set it to {:.8g}", density) : "add a species of the opposite charge"));
  }
  if (const double net = net_charge(species, true); net != 0) {
    last["density_gradient"].refuse(
        fmt::format("leaves the plasma not quasi-neutral: the sum of charge x density x density_gradient is {:.6g}; "
                    "set it to {:.8g}",
                    net, one.density_gradient - net / (one.charge * one.density)));
  }
}

void read_response(const CaseFile& file, TubeCase& tube) {
  tube.beta = file["fields"]["beta"].not_negative(0) / 2;
  tube.has_compression = file["fields"]["compression"].flag(true) && tube.electromagnetic();
  tube.debye_length_squared = file["fields"]["debye_length_squared"].not_negative(0);
  const Setting adiabatic = file["adiabatic"];
  if (!adiabatic) return require_neutrality(tube.species, file["species"]);
  tube.adiabatic_electrons = adiabatic["species"].choose({"electrons", "ions"}) == 0;
  const double density = net_charge(tube.species, false) * (tube.adiabatic_electrons ? 1 : -1);
  if (density <= 0) {
    adiabatic["species"].refuse(
        fmt::format("cannot make the plasma quasi-neutral: the kinetic species' sum of charge x density is {:.6g}; "
                    "change their charge, or remove [adiabatic]",
                    net_charge(tube.species, false)));
  }
  tube.adiabatic_response = density / adiabatic["temperature"].positive(1);
  if (tube.adiabatic_electrons && tube.electromagnetic())
    file["fields"]["beta"].refuse(
        "needs kinetic electrons; add them as a [[species]] and remove [adiabatic], or set it to 0");
}

double read_pressure_gradient(const Setting& setting, const TubeCase& tube) {
  const bool is_consistent =
      !setting || (setting.node()->kind == CaseNode::Kind::text && lower_case(setting.text()) == "consistent");
  return is_consistent ? tube.consistent_pressure_gradient() : setting.number();
}

Geometry read_miller(const Setting& geometry, Surface surface, double pressure_gradient) {
  const auto term = [&](const char* key) { return geometry[key].number(0); };
  const Shaping shaping{geometry["elongation"].positive(1),
                        term("elongation_shear"),
                        term("triangularity"),
                        term("triangularity_shear"),
                        term("squareness"),
                        term("squareness_shear"),
                        term("tilt"),
                        term("tilt_shear"),
                        term("ovality"),
                        term("ovality_shear"),
                        term("shift"),
                        term("vertical_shift")};
  if (std::abs(shaping.triangularity) >= 1)
    geometry["triangularity"].refuse("is no shape; give a value between -1 and 1");
  for (const char* key : {"squareness", "tilt", "ovality"}) {
    if (std::abs(term(key)) >= 1)
      geometry[key].refuse("is no shape; it is in radians, so give a value between -1 and 1");
  }
  if (!surfaces_nest(surface, shaping))
    geometry.refuse(
        "makes neighbouring flux surfaces cross; bring the shifts, the shears, squareness, tilt and ovality nearer to "
        "0");
  return miller_geometry(surface, shaping, pressure_gradient);
}

void refuse_shape_beside_file(const Setting& geometry) {
  const std::array<std::string_view, 5> of_files{"model", "file", "surface", "field_line", "pressure_gradient"};
  for (const Setting& given : geometry.members()) {
    if (std::ranges::count(of_files, given.node()->key) == 0)
      given.refuse(
          R"(stands beside geometry.file, whose equilibrium sets q, the magnetic shear and the shape; remove it, or )"
          R"(give them all by hand with model = "miller")");
  }
}

void read_geometry(const Setting& geometry, TubeCase& tube, std::vector<std::string>& warnings) {
  const std::vector<std::string> models{"s-alpha", "circular", "miller", "slab", "eqdsk", "vmec", "table"};
  const std::string& model = tube.geometry_name = models[geometry["model"].choose(models)];
  const Setting radius = geometry["inverse_aspect_ratio"];
  const double pressure_gradient = read_pressure_gradient(geometry["pressure_gradient"], tube);
  if (model == "eqdsk" || model == "vmec") {
    refuse_shape_beside_file(geometry);
    tube.geometry = (model == "vmec" ? vmec_geometry : eqdsk_geometry)(
        geometry, geometry["pressure_gradient"] ? std::optional(pressure_gradient) : std::nullopt, warnings);
    return;
  }
  if (model == "table") {
    geometry["safety_factor"].number(0);  // both are in the table's coefficients already
    radius.number(0);
    tube.geometry = tabulated_geometry(geometry, pressure_gradient, warnings);
    return;
  }
  // The sign of q is that of the plasma's current, along which rotation is counted, so no result depends on it.
  const Setting q = geometry["safety_factor"];
  const double safety_factor = std::abs(model == "slab" ? q.number(1) : q.number());
  if (safety_factor == 0) q.refuse("leaves the field line no length; give q, such as 1.4");
  if (model == "slab") {
    tube.geometry = slab_geometry(safety_factor, geometry["shear"].number(0), pressure_gradient);
    return;
  }
  const Surface surface{safety_factor, geometry["shear"].number(),
                        model == "s-alpha" ? radius.not_negative() : radius.positive()};
  if (surface.radius >= 1) radius.refuse("reaches the torus's axis; it is r/R0, so give a value below 1");
  if (model == "s-alpha") {
    const double alpha = geometry["alpha"].number(-2 * safety_factor * safety_factor * pressure_gradient);
    tube.geometry = s_alpha_geometry(surface, alpha, pressure_gradient, geometry["inverse_field"].flag(false));
  }
  if (model == "circular") tube.geometry = circular_geometry(surface, pressure_gradient);
  if (model == "miller") tube.geometry = read_miller(geometry, surface, pressure_gradient);
}

/// Turbulence and zonal flows need a tube whose ends are joined, and other modes the open field line.
void close_stellarator(const CaseFile& file, TubeCase& tube, std::vector<std::string>& warnings) {
  const auto zonal_flows = std::ranges::count(tube.linear.ky, 0.0);
  const bool is_turbulent = static_cast<bool>(file["nonlinear"]);
  if (!tube.geometry.is_stellarator || (zonal_flows == 0 && !is_turbulent)) return;
  if (zonal_flows < std::ssize(tube.linear.ky)) {
    file["linear"]["ky"].refuse(
        "has a zonal flow among other modes, and in a stellarator they need different tubes; run ky = 0 by itself");
  }
  tube.geometry =
      closed_tube(tube.geometry, tube.grid.turns.value_or(1), is_turbulent, file["geometry"]["field_line"], warnings);
}

void warn_of_units(const CaseFile& file, const TubeCase& tube, std::vector<std::string>& warnings) {
  const Setting collisions = file["collisions"];
  if (2 * tube.beta >= 1)
    warnings.push_back(file["fields"]["beta"].remark("is a fraction, not a percentage; for 1 % give 0.01"));
  for (const Setting& rate : {collisions["frequency"], file["rotation"]["shear"], file["rotation"]["parallel_shear"]}) {
    if (std::abs(rate.number(0)) > 1000) warnings.push_back(rate.remark("is in v_ref/R0, not in 1/s; check its unit"));
  }
  if (collisions["model"] && tube.collisions.is_between_species() && !collisions["frequency"] && !tube.collides())
    warnings.push_back(collisions["model"].remark("has no effect without collisions.frequency"));
}

Index read_points(const Setting& setting, Index least, const char* reason) {
  const Index points = setting.integer(0, most_points);
  if (points < least) setting.refuse(fmt::format("is too coarse for {}; give {} or more", reason, least));
  return points;
}

GivenGrid read_grid(const Setting& grid) {
  const auto points = [&](const char* key, Index least, const char* reason) {
    return grid[key] ? std::optional(read_points(grid[key], least, reason)) : std::nullopt;
  };
  GivenGrid given;
  if (grid["turns"]) given.turns = grid["turns"].integer(1, most_turns);
  given.z_points = points("z_points", std::max<Index>(6, least_points_in_a_turn * given.turns.value_or(1)),
                          "the stencil along z, and four points in a turn");
  given.v_points = points("vpar_points", 6, "the velocities along the field");
  given.mu_points = points("mu_points", 4, "the stencil and the quadrature in mu");
  if (grid["v_max"]) given.v_max = grid["v_max"].positive();
  if (given.v_points.value_or(0) % 2 != 0)
    grid["vpar_points"].refuse(fmt::format("must be even; give {}", *given.v_points + 1));
  if (given.v_max > 8)
    grid["v_max"].refuse("lies far beyond the last particle; it is in thermal speeds, so give 4 to 6");
  return given;
}

GivenDissipation read_dissipation(const Setting& dissipation, const TubeCase& tube) {
  const auto rates = [&](const char* key) -> std::optional<std::vector<double>> {
    const Setting setting = dissipation[key];
    const std::size_t count = tube.box ? tube.box->ky_modes : tube.linear.ky.size();
    // A stored run with other modes is refused later, and for that reason.
    if (!setting || (setting.is_list() && setting.node()->assumed && setting.items().size() != count))
      return std::nullopt;
    std::vector<double> all;
    for (const Setting& rate : for_each_ky(setting, count)) all.push_back(rate.not_negative());
    return all;
  };
  GivenDissipation given{rates("parallel"), rates("velocity"), {}, dissipation["upwind"].flag(false)};
  const Setting perpendicular = dissipation["perpendicular"];
  if (perpendicular) given.perpendicular = perpendicular.not_negative();
  if (!tube.box && given.perpendicular > 0)
    perpendicular.refuse("is a rate at the edge of the nonlinear box, and a linear run has none; remove it");
  return given;
}

/// The box that is square, or else the widest whose kx reach as far as its ky.
Index usual_box_multiple(const SpectralBox& box, double twist) {
  const double square = 2 * std::numbers::pi * std::abs(twist);
  const double reaching = square * static_cast<double>(box.kx_modes - 1) / static_cast<double>(2 * (box.ky_modes - 1));
  return std::max<Index>(1, std::llround(std::min({square, reaching, static_cast<double>(most_points)})));
}

SpectralBox read_box(const Setting& nonlinear, const TubeCase& tube) {
  const auto modes = [&](const char* key, Index least, Index usual) {
    return nonlinear[key] ? read_points(nonlinear[key], least, "a nonlinear run") : usual;
  };
  const double twist = tube.geometry.twist;
  const Species widest = std::ranges::max(tube.main_species(), {}, &Species::gyroradius_squared);
  const double least_ky_rho = tube.geometry.is_stellarator ? 0.1 : 0.05;  // a stellarator's drive peaks near 1.5
  SpectralBox box{.ky_min = nonlinear["ky_min"].positive(least_ky_rho / std::sqrt(widest.gyroradius_squared())),
                  .ky_modes = modes("ky_modes", 2, 16),
                  .kx_modes = modes("kx_modes", 3, 63),
                  .twist_phase = nonlinear["twist_phase"].number(0),
                  .is_sheared = tube.is_sheared()};
  box.box_multiple = nonlinear["box_multiple"].integer(1, most_points, usual_box_multiple(box, twist));
  if (box.kx_modes % 2 == 0)
    nonlinear["kx_modes"].refuse(fmt::format("must be odd, as it counts both signs and 0; give {}", box.kx_modes + 1));
  box.kx_min = twist == 0 ? nonlinear["kx_min"].positive(box.ky_min)
                          : 2 * std::numbers::pi * std::abs(twist) * box.ky_min / static_cast<double>(box.box_multiple);
  return box;
}

}  // namespace

std::vector<std::string> case_keys() {
  return dotted({{"geometry",
                  {"model",
                   "file",
                   "surface",
                   "field_line",
                   "safety_factor",
                   "shear",
                   "inverse_aspect_ratio",
                   "alpha",
                   "inverse_field",
                   "elongation",
                   "elongation_shear",
                   "triangularity",
                   "triangularity_shear",
                   "squareness",
                   "squareness_shear",
                   "tilt",
                   "tilt_shear",
                   "ovality",
                   "ovality_shear",
                   "shift",
                   "vertical_shift",
                   "pressure_gradient"}},
                 {"species",
                  {"name", "charge", "mass", "density", "temperature", "density_gradient", "temperature_gradient",
                   "collision_frequency"}},
                 {"adiabatic", {"species", "temperature"}},
                 {"fields", {"beta", "compression", "debye_length_squared"}},
                 {"collisions", {"model", "frequency", "z_eff"}},
                 {"rotation", {"shear", "parallel_shear"}},
                 {"dissipation", {"parallel", "velocity", "perpendicular", "upwind"}},
                 {"grid", {"turns", "z_points", "vpar_points", "mu_points", "v_max", "chain_ends"}},
                 {"linear", {"ky", "kx", "accuracy", "tolerance", "method", "eigenvalues"}},
                 {"nonlinear", {"ky_min", "ky_modes", "kx_min", "kx_modes", "box_multiple", "twist_phase"}},
                 {"initial", {"amplitude", "seed"}},
                 {"time", {"step"}},
                 {"execution.split", {"ky", "z", "vpar", "mu", "species"}}});
}

TubeCase read_tube_case(const CaseFile& file, const RunSettings& settings, std::vector<std::string>& warnings) {
  if (settings.precision == Precision::f16)
    file["execution"]["precision"].refuse(R"(is for lattice Boltzmann alone; use "f64" or "f32")");
  TubeCase tube{.species = read_species(file["species"]), .execution = settings};
  read_response(file, tube);
  read_geometry(file["geometry"], tube, warnings);
  tube.collisions = read_collisions(file, tube.species, -net_charge(tube.species, false));
  warn_of_units(file, tube, warnings);
  tube.rotation = {file["rotation"]["shear"].number(0), file["rotation"]["parallel_shear"].number(0)};
  tube.outflow = file["grid"]["chain_ends"].choice<bool>(
      {{"auto", true}, {"outflow", true}, {"mixed", true}, {"zero", false}}, true);
  if (file["linear"] && file["nonlinear"]) file["nonlinear"].refuse("stands beside [linear]; keep one of the two");
  if (!file["linear"] && !file["nonlinear"])
    file["linear"].refuse("is missing; add a [linear] table with ky, or a [nonlinear] one");
  tube.grid = read_grid(file["grid"]);
  if (file["linear"]) tube.linear = read_linear(file, tube);
  close_stellarator(file, tube, warnings);
  if (file["nonlinear"]) tube.box = read_box(file["nonlinear"], tube);
  tube.dissipation = read_dissipation(file["dissipation"], tube);
  tube.resolution = first_grid(tube);
  check_sheared_modes(file, tube, warnings);
  tube.amplitude = file["initial"]["amplitude"].positive(0.01);
  tube.seed = file["initial"]["seed"].integer(0, Index{1} << 52, 1);
  return tube;
}

}  // namespace tacit::flux_tube
