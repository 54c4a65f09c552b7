#include "solvers/flux_tube/case/gkv_plasma.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/text.hpp"

namespace tacit::flux_tube {
namespace {

/// A tracer's |charge| x density: too little to move the fields, and yet far from underflow in single precision.
constexpr double trace_charge = 1e-8;
/// People give fractions to about four digits.
constexpr double input_precision = 1e-4;

double charge_density(const Species& one) { return one.charge * one.density; }
bool is_tracer(const Species& one) { return std::abs(charge_density(one)) < trace_charge; }

/// GKV has the number compiled in, and no list may be longer than that.
std::size_t count_species(const GkvNamelist& in) {
  std::size_t count = 0;
  for (const std::string name : {"r0_ln", "r0_lt", "nu", "anum", "znum", "fcs", "sgn", "tau", "dns1"}) {
    if (in.has("physp." + name)) count = std::max(count, in.numbers("physp." + name).size());
  }
  return count;
}

/// A value for each species. GKV presets some of the lists, so those may be short or absent.
std::vector<double> read_list(GkvNamelist& in, const std::string& name, std::optional<double> preset = {}) {
  const std::string key = "physp." + lower_case(name);
  const std::size_t count = count_species(in);
  std::vector<double> list = in.has(key) || !preset ? in.numbers(key) : std::vector<double>{};
  if (list.size() == count) return list;
  if (!preset) in.refuse(key, fmt::format("is shorter than another list; give {} values, one for each species", count));
  in.note(fmt::format("{} has no value from species {} on, so GKV's default of {:g} applies.", name, list.size() + 1,
                      *preset));
  list.resize(count, *preset);
  return list;
}

std::vector<Species> read_species(GkvNamelist& in) {
  const std::vector<double> mass = read_list(in, "Anum");
  const std::vector<double> z = read_list(in, "Znum");
  const std::vector<double> sign = read_list(in, "sgn");
  const std::vector<double> fraction = read_list(in, "fcs");
  const std::vector<double> temperature = read_list(in, "tau", 1);
  const std::vector<double> density_gradient = read_list(in, "R0_Ln", 2.5);
  const std::vector<double> temperature_gradient = read_list(in, "R0_Lt", 7.5);
  std::vector<Species> species;
  for (std::size_t n = 0; n < mass.size(); ++n) {
    if (mass[n] <= 0) in.refuse("physp.anum", "is out of range; give positive values");
    if (z[n] <= 0) in.refuse("physp.znum", "is out of range; give positive values, and the signs in sgn");
    if (std::abs(sign[n]) != 1) in.refuse("physp.sgn", "is no sign; give 1 or -1, and the magnitudes in Znum");
    if (fraction[n] < 0) in.refuse("physp.fcs", "is out of range; give positive values, or 0 for a tracer");
    if (temperature[n] <= 0) in.refuse("physp.tau", "is out of range; give positive values");
    species.push_back({"", sign[n] * z[n], mass[n], fraction[n] / z[n], temperature[n], density_gradient[n],
                       temperature_gradient[n], 0});
  }
  return species;
}

void name_species(std::vector<Species>& species) {
  int electrons = 0;
  int ions = 0;
  for (Species& one : species) {
    one.name = one.charge < 0 ? "electron" : "ion";
    if (const int number = one.charge < 0 ? ++electrons : ++ions; number > 1) one.name += fmt::format("_{}", number);
  }
}

/// A species' density in cm⁻³ and its temperature in eV.
struct PhysicalState {
  PhysicalState(const GkvNamelist& in, const Species& one)
      : density(1e-6 * in.positive("nu_ref.nref") * one.density),
        volts(1e3 * in.positive("nu_ref.tref") * one.temperature) {}

  double density;
  double volts;
};

/// Blames the one that is further from a tokamak's 10²⁰ m⁻³ and 1 keV, by its weight in the logarithm.
[[noreturn]] void refuse_as_too_dense_or_cold(const GkvNamelist& in) {
  const double density = in.number("nu_ref.nref");
  const double temperature = in.number("nu_ref.tref");
  if (std::sqrt(density / 1e20) > 1 / temperature)
    in.refuse("nu_ref.nref",
              fmt::format("makes the Coulomb logarithm negative at Tref = {:g} keV; give it in m^-3, such as 4.5d19",
                          temperature));
  in.refuse(
      "nu_ref.tref",
      fmt::format("makes the Coulomb logarithm negative at Nref = {:g} m^-3; give it in keV, such as 2", density));
}

/// A density in cm⁻³ or a temperature in eV would all but turn the collisions off.
void note_doubtful_units(GkvNamelist& in) {
  if (const double density = in.number("nu_ref.nref", 1e20); density < 1e16)
    in.note(fmt::format("Nref = {:g} is in m^-3, which leaves hardly any collisions; check its unit.", density));
  if (const double temperature = in.number("nu_ref.tref", 1); temperature > 100)
    in.note(fmt::format("Tref = {:g} is in keV, which leaves hardly any collisions; check its unit.", temperature));
}

/// Where electrons meet ions, `a` is the electrons. Source: GKV code, gkvp_colli.f90, colli_set_param.
double coulomb_logarithm(const GkvNamelist& in, const Species& a, const Species& b) {
  const auto [density, volts] = PhysicalState(in, a);
  const PhysicalState other(in, b);
  double logarithm = 24 - std::log(std::sqrt(density) / volts);
  if (b.charge < 0) {
    logarithm = 23.5 - std::log(std::sqrt(density) / std::pow(volts, 1.25)) -
                std::sqrt(1e-5 + std::pow(std::log(volts) - 2, 2) / 16);
  } else if (a.charge > 0) {
    const double screening = a.charge * a.charge * density / volts + b.charge * b.charge * other.density / other.volts;
    logarithm = 23 - std::log(a.charge * b.charge * (a.mass + b.mass) / (a.mass * other.volts + b.mass * volts) *
                              std::sqrt(screening));
  }
  if (logarithm <= 0) refuse_as_too_dense_or_cold(in);
  return logarithm;
}

/// GKV's rate of a species on itself at nu = 1, in Gaussian units. All its operators have the same.
double collision_rate(const GkvNamelist& in, const Species& one, double logarithm) {
  constexpr double elementary_charge = 4.803204e-10;
  constexpr double erg_per_ev = 1.602177e-12;
  const auto [density, volts] = PhysicalState(in, one);
  const double length = 100 * in.positive("nu_ref.lref");
  return std::numbers::sqrt2 * std::numbers::pi * density * std::pow(elementary_charge * one.charge, 4) * length *
         logarithm * std::sqrt(one.temperature / one.mass) / std::pow(volts * erg_per_ev, 2);
}

/// As a case names it.
std::string read_collision_model(GkvNamelist& in, bool any_nu) {
  in.require("nu_ref.icheck", 0, "a test of the collision operator");
  in.require("nu_ref.ic2zero", 0, "a test of the collision operator");
  if (any_nu && !in.has("nu_ref.col_type"))
    in.refuse(
        "nu_ref.col_type",
        R"(is missing, and nu is not 0; give "LB", "lorentz" or "full" with iFLR, Nref, Lref and Tref, or nu = 0)");
  const std::string model = in.choice("nu_ref.col_type", {"lb", "lorentz", "full"}, "lb");
  if (model == "lorentz") {
    in.note(!any_nu                         ? "With nu = 0, GKV's Lorentz operator vanishes: nothing collides."
            : in.number("nu_ref.iflr") != 0 ? "Tacit's Lorentz operator lacks the gyroradius term of GKV's, which "
                                              "damps by the order of nu k_perp^2 rho^2."
                                            : "With iFLR = 0, GKV's Lorentz operator acts on f. Tacit's acts on h, "
                                              "which differs by the order of k_perp^2 rho^2.");
    return any_nu ? "lorentz" : "lenard-bernstein";
  }
  if (any_nu && in.number("nu_ref.iflr") != 1)
    in.refuse("nu_ref.iflr", "asks for collisions without gyration, which are not supported; set it to 1");
  return model == "full" ? "sugama" : "lenard-bernstein";
}

void set_like_particle_rates(GkvNamelist& in, std::span<const double> nu, std::vector<Species>& species) {
  for (std::size_t n = 0; n < species.size(); ++n) {
    if (nu[n] == 0) continue;
    if (is_tracer(species[n])) {
      in.note(fmt::format("{} does not collide: GKV's rate is proportional to its own density.", species[n].name));
    } else {
      species[n].collision_frequency =
          nu[n] * collision_rate(in, species[n], coulomb_logarithm(in, species[n], species[n]));
    }
  }
}

/// In a case, a pair collides as often as the lighter one's own frequency implies. GKV scales each species by its nu.
void check_factors_of_pairs(GkvNamelist& in, std::span<const double> nu, const GkvPlasma& plasma) {
  if (plasma.collision_model == "sugama" && std::ranges::count(nu, 1) < std::ssize(nu))
    in.refuse("physp.nu",
              "scales only a part of Sugama's operator in GKV, which then conserves nothing, and nu = 0 does not "
              "turn it off; give 1 for each species, and set the rate by Nref, Lref and Tref");
  std::vector<double> of_ions;
  for (std::size_t n = 0; n < nu.size(); ++n) {
    const Species& one = plasma.species[n];
    if (one.charge > 0) of_ions.push_back(nu[n]);
    if (one.charge < 0 && (is_tracer(one) || one.name != "electron"))
      in.refuse("nu_ref.col_type", R"(is supported for one species of electrons, which is no tracer; use "LB")");
  }
  if (of_ions.empty()) return;
  if (std::ranges::count(of_ions, of_ions.front()) < std::ssize(of_ions))
    in.refuse("physp.nu",
              "differs among the ions, whose collisions with each other have one rate here; give them all the same");
  if (std::ranges::count(nu, nu.front()) < std::ssize(nu))
    in.note("The ions' weak scattering on the electrons takes the electrons' nu, where GKV takes the ions'.");
  if (of_ions.size() > 1)
    in.note(
        "Two species of ions collide with the Coulomb logarithm of the lighter one, where GKV has one for each pair.");
}

/// Z_eff carries the electrons' other Coulomb logarithm, and is 0 on adiabatic ions, with which GKV has no collisions.
void set_rates_of_pairs(GkvNamelist& in, std::span<const double> nu, GkvPlasma& plasma) {
  check_factors_of_pairs(in, nu, plasma);
  const Species main_ion = std::ranges::max(plasma.species, {}, charge_density);
  for (std::size_t n = 0; n < nu.size(); ++n) {
    Species& one = plasma.species[n];
    Species counted = one;
    if (is_tracer(one)) counted.density = trace_charge / one.charge;
    const double logarithm = coulomb_logarithm(in, one, is_tracer(one) ? main_ion : one);
    one.collision_frequency = nu[n] * collision_rate(in, counted, logarithm);
    if (one.charge > 0) continue;
    plasma.z_eff = 0;
    for (const Species& ion : plasma.species) {
      if (ion.charge > 0)
        *plasma.z_eff += ion.charge * charge_density(ion) / (one.charge * charge_density(one)) *
                         coulomb_logarithm(in, one, ion) / logarithm;
    }
    in.note(main_ion.charge > 0
                ? "z_eff includes the ratio of the Coulomb logarithms of electrons on ions and on electrons."
                : "GKV does not scatter electrons on adiabatic ions, so z_eff is 0.");
  }
}

void read_collisions(GkvNamelist& in, GkvPlasma& plasma) {
  const std::vector<double> nu = read_list(in, "nu", 0.002);
  const auto [least, most] = std::ranges::minmax(nu);
  if (least < 0) in.refuse("physp.nu", "is out of range; give values of 0 or more");
  plasma.collision_model = read_collision_model(in, most > 0);
  if (most > 0) note_doubtful_units(in);
  plasma.collision_model == "lenard-bernstein" ? set_like_particle_rates(in, nu, plasma.species)
                                               : set_rates_of_pairs(in, nu, plasma);
}

/// Σ e n, or Σ e n R0/Ln; 0 if it is small beside its terms.
double charge_imbalance(const std::vector<Species>& species, bool of_gradients) {
  double sum = 0;
  double size = 0;
  for (const Species& one : species) {
    const double term = is_tracer(one) ? 0 : charge_density(one) * (of_gradients ? one.density_gradient : 1);
    sum += term;
    size += std::abs(term);
  }
  return std::abs(sum) <= input_precision * size ? 0 : sum;
}

void require_neutrality(const GkvNamelist& in, const std::vector<Species>& species) {
  if (std::all_of(species.begin(), species.end(), is_tracer))
    in.refuse("physp.fcs", "leaves only tracers; give 1 to the electrons, and as much to the ions together");
  if (const double net = charge_imbalance(species, false); net != 0)
    in.refuse("physp.fcs", fmt::format("leaves the plasma not quasi-neutral, as GKV gives an adiabatic partner only to "
                                       "a single species; bring the sum of sgn x fcs from {:.6g} to 0",
                                       net));
  if (const double net = charge_imbalance(species, true); net != 0)
    in.refuse(
        "physp.r0_ln",
        fmt::format("leaves the plasma not quasi-neutral; bring the sum of sgn x fcs x R0_Ln from {:.6g} to 0", net));
}

/// A case needs positive densities. The host takes up the tracer's charge and that charge's gradient.
void give_trace_density(GkvNamelist& in, Species& tracer, Species& host) {
  tracer.density = trace_charge / std::abs(tracer.charge);
  const double change = -charge_density(tracer) / host.charge;
  host.density += change;
  host.density_gradient += change / host.density * (tracer.density_gradient - host.density_gradient);
  in.note(
      fmt::format("{} is a tracer. It gets a density of {:g}, to which its fluxes are proportional; {} keeps the "
                  "plasma quasi-neutral.",
                  tracer.name, tracer.density, host.name));
}

void complete_several_species(GkvNamelist& in, GkvPlasma& plasma) {
  std::vector<Species>& species = plasma.species;
  require_neutrality(in, species);
  Species& host = *std::find_if_not(species.begin(), species.end(), is_tracer);
  for (Species& one : species) {
    if (is_tracer(one)) give_trace_density(in, one, host);
  }
  in.ignore("physp.tau_ad", 1, "with several species");
  plasma.beta = in.not_negative("physp.beta", 0);
  plasma.debye_length_squared = in.not_negative("physp.lambda_i", 0);
}

/// For one species GKV solves (1 - Γ0 + tau tau_ad) φ = e n ∫ J0 f. That has no Debye term, and no factor e² n/T on
/// 1 - Γ0, so it is the equation of a plasma only where that factor is 1.
void complete_single_species(GkvNamelist& in, GkvPlasma& plasma) {
  const Species& one = plasma.species.front();
  if (const double factor = one.charge * charge_density(one) / one.temperature; std::abs(factor - 1) > input_precision)
    in.refuse(one.temperature != 1 ? "physp.tau" : (one.charge * one.charge != 1 ? "physp.znum" : "physp.fcs"),
              fmt::format("makes Znum x fcs / tau = {:.6g}, which GKV's field equation for a single species takes to "
                          "be 1; set all three to 1, and give the ratio of temperatures in tau_ad",
                          factor));
  if (!in.has("physp.tau_ad")) in.note("tau_ad is not given and has no default in GKV; this case takes 1.");
  plasma.adiabatic_temperature = std::abs(charge_density(one)) / (one.temperature * in.positive("physp.tau_ad", 1));
  in.ignore("physp.lambda_i", 0, "with a single species");
  if (one.charge > 0) {
    in.ignore("physp.beta", 0, "with adiabatic electrons (from f0.64 on)");
  } else {
    plasma.beta = in.not_negative("physp.beta", 0);
  }
}

}  // namespace

GkvPlasma read_gkv_plasma(GkvNamelist& in) {
  GkvPlasma plasma{.species = read_species(in)};
  name_species(plasma.species);
  read_collisions(in, plasma);
  plasma.species.size() == 1 ? complete_single_species(in, plasma) : complete_several_species(in, plasma);
  return plasma;
}

}  // namespace tacit::flux_tube
