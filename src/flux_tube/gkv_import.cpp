#include "flux_tube/gkv_import.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numbers>

#include "core/text.hpp"
#include "flux_tube/plan.hpp"
#include "flux_tube/tube_case.hpp"
#include "io/namelist.hpp"

namespace tacit::flux_tube {
namespace {

/// Every key of the groups that bear on the physics. Any other there may ask for something that we would miss.
constexpr std::string_view known_keys =
    " calct.calc_type calct.z_bound calct.z_filt calct.z_calc calct.art_diff calct.init_random calct.num_triad_diag"
    " calct.vp_coord equib.equib_type physp.r0_ln physp.r0_lt physp.nu physp.anum physp.znum physp.fcs physp.sgn"
    " physp.tau physp.dns1 physp.tau_ad physp.lambda_i physp.beta physp.ibprime physp.vmax physp.nx0 rotat.mach"
    " rotat.uprime rotat.gamma_e nperi.n_tht nperi.kymin nperi.m_j nperi.del_c nu_ref.nref nu_ref.lref nu_ref.tref"
    " nu_ref.col_type nu_ref.iflr nu_ref.icheck ";

class Importer {
 public:
  Importer(const Namelist& namelist, const GkvGrid& grid) : in_(namelist), grid_(grid) {
    refuse_unsupported();
    read_species();
    text_ =
        "# From a GKV namelist. Here beta is twice GKV's, and frequencies have the opposite sign.\nsolver = "
        "\"flux-tube\"\n";
    write_geometry();
    write_plasma();
    write_grid();
    nonlinear_ ? write_box() : write_modes();
    write_times();
  }

  const std::string& text() const { return text_; }

 private:
  std::string choice(const std::string& key, const std::vector<std::string>& supported,
                     const std::optional<std::string>& fallback = {}) const {
    std::string word = in_.word(key, fallback);
    if (std::count(supported.begin(), supported.end(), word) == 0)
      in_.refuse(key, "is not supported; use " + one_of(supported));
    return word;
  }

  void require(const std::string& key, double value, const char* what) const {
    if (in_.number(key, value) != value)
      in_.refuse(key, fmt::format("asks for {}, which is not supported; set it to {:g}", what, value));
  }

  double positive(const std::string& key, std::optional<double> fallback = {}) const {
    if (in_.number(key, fallback) <= 0) in_.refuse(key, "is out of range; give a positive value");
    return in_.number(key, fallback);
  }

  void table(std::string_view header) { text_ += fmt::format("\n{}\n", header); }
  void key(std::string_view name, double value) { text_ += fmt::format("{} = {:.15g}\n", name, value); }
  void key(std::string_view name, std::string_view word) { text_ += fmt::format("{} = \"{}\"\n", name, word); }

  void refuse_unsupported() const {
    for (const std::string& name : in_.keys()) {
      const bool matters = known_keys.find(" " + name.substr(0, name.find('.') + 1)) != std::string_view::npos;
      if (matters && known_keys.find(" " + name + " ") == std::string_view::npos)
        in_.refuse(name, "is not known from GKV f0.61 to f0.65; remove it, and give a list as a whole, not by index");
    }
    choice("calct.z_filt", {"off"}, "off");
    require("rotat.gamma_e", 0, "sheared E x B flow");
  }

  /// GKV's rate for Lenard-Bernstein collisions at nu = 1, in Gaussian units.
  double collision_rate(const Species& one) const {
    constexpr double charge = 4.803e-10;
    constexpr double erg_per_kev = 1.602e-9;
    const double density = 1e-6 * positive("nu_ref.nref") * one.density;
    const double volts = 1e3 * positive("nu_ref.tref") * one.temperature;
    const double z = std::abs(one.charge);
    const double coulomb_logarithm = one.charge > 0
                                         ? 23 - std::log(z * z * z * std::sqrt(2 * density) / std::pow(volts, 1.5))
                                         : 23.5 - std::log(std::sqrt(density) / std::pow(volts, 1.25)) -
                                               std::sqrt(1e-5 + std::pow(std::log(volts) - 2, 2) / 16);
    return std::numbers::sqrt2 * std::numbers::pi * density * std::pow(charge * z, 4) * 100 * positive("nu_ref.lref") *
           coulomb_logarithm /
           (std::pow(positive("nu_ref.tref") * erg_per_kev, 2) * std::sqrt(one.mass) * std::pow(one.temperature, 1.5));
  }

  void read_species() {
    const std::size_t count = in_.numbers("physp.r0_ln").size();
    for (std::size_t n = 0; n < count; ++n) {
      const auto item = [&](const char* name, bool is_positive) {
        const std::string full = std::string("physp.") + name;
        const std::vector<double> list = in_.numbers(full);
        if (list.size() != count)
          in_.refuse(full, fmt::format("has another length than R0_Ln; give {}, one for each species",
                                       counted(count, "value")));
        if (is_positive && list[n] <= 0) in_.refuse(full, "is out of range; give positive values");
        return list[n];
      };
      Species& one = species_.emplace_back(Species{"", item("sgn", false) * item("znum", true), item("anum", true),
                                                   item("fcs", true) / item("znum", true), item("tau", true),
                                                   item("r0_ln", false), item("r0_lt", false), item("nu", false)});
      if (one.collision_frequency == 0) continue;
      choice("nu_ref.col_type", {"lb"}, "lb");
      require("nu_ref.iflr", 1, "collisions without gyration");
      one.collision_frequency *= collision_rate(one);
    }
  }

  bool electromagnetic() const { return species_.size() > 1 || species_[0].charge < 0; }

  void write_geometry() {
    const std::string model = choice("equib.equib_type", {"analytic", "s-alpha", "s-alpha-shift", "circ-mhd"});
    if (model == "analytic") {
      for (const char* name : {"eps_hor", "eps_mor", "eps_por", "rdeps00", "rdeps1_10", "rdeps2_10", "rdeps3_10"})
        require(std::string("confp.") + name, 0, "a helical field");
      for (const char* name : {"confp.eps_rnew", "confp.rdeps1_0"}) require(name, 1, "a helical field");
    }
    table("[geometry]");
    key("model", model == "circ-mhd" ? "circular" : "s-alpha");
    key("safety_factor", positive("confp.q_0"));
    key("shear", in_.number("confp.s_hat"));
    key("inverse_aspect_ratio", in_.number("confp.eps_r"));
    if (model != "s-alpha-shift") return;
    double gradient = 0;
    for (const Species& one : species_)
      gradient += one.density * one.temperature * (one.density_gradient + one.temperature_gradient);
    key("alpha", 2 * std::pow(in_.number("confp.q_0"), 2) * in_.number("physp.beta", 0) * gradient);
  }

  void write_plasma() {
    std::vector<std::string> kinds;
    for (const Species& one : species_) {
      const std::string& kind = kinds.emplace_back(one.charge < 0 ? "electron" : "ion");
      const auto number = std::count(kinds.begin(), kinds.end(), kind);
      table("[[species]]");
      key("name", number == 1 ? kind : fmt::format("{}_{}", kind, number));
      key("charge", one.charge);
      key("mass", one.mass);
      key("density", one.density);
      key("temperature", one.temperature);
      key("density_gradient", one.density_gradient);
      key("temperature_gradient", one.temperature_gradient);
      key("collision_frequency", one.collision_frequency);
    }
    if (const Species& one = species_[0]; species_.size() == 1) {
      table("[adiabatic]");
      key("species", one.charge > 0 ? "electrons" : "ions");
      key("temperature", std::abs(one.charge) * one.density / (one.temperature * positive("physp.tau_ad", 1)));
    }
    if (electromagnetic()) {
      table("[fields]");
      key("beta", 2 * in_.number("physp.beta", 0));
      key("debye_length_squared", in_.number("physp.lambda_i", 0));
    }
    table("[collisions]");
    key("model", "lenard-bernstein");
    table("[dissipation]");
    if (choice("calct.z_calc", {"cf4", "up5"}, "cf4") == "up5") {
      text_ += "upwind = true\n";
    } else {
      key("parallel", in_.number("calct.art_diff", 0.1));
    }
  }

  void write_grid() {
    const double turns = positive("nperi.n_tht");
    const std::string ends = choice("calct.z_bound", {"outflow", "zerofixed", "mixed"}, "outflow");
    table("[grid]");
    key("turns", turns);
    key("z_points", grid_.z_points > 0 ? static_cast<double>(grid_.z_points) : 32 * turns);
    key("vpar_points", static_cast<double>(grid_.vpar_points));
    key("mu_points", static_cast<double>(grid_.mu_points));
    key("v_max", positive("physp.vmax", 4.5));
    if (ends != "outflow") key("chain_ends", ends == "zerofixed" ? "zero" : ends);
  }

  void write_modes() {
    if (grid_.kx_modes > 1)
      in_.refuse("calct.calc_type",
                 "is linear, where each ky is one chain; leave out --kx-modes, and raise n_tht for a longer one");
    if (in_.number("confp.s_hat") == 0) require("nperi.del_c", 0, "a phase at the ends of a linear mode");
    if (in_.number("confp.s_hat") != 0 && in_.number("nperi.m_j", 1) == 0)
      in_.refuse("nperi.m_j", "makes a sheared field line periodic, which is not supported; set it to 1");
    std::vector<double> ky;
    for (Index j = 1; j < grid_.ky_modes; ++j) ky.push_back(static_cast<double>(j) * positive("nperi.kymin"));
    table("[linear]");
    text_ += fmt::format("ky = [{:.12g}]\n", fmt::join(ky, ", "));
    if (in_.word("calct.calc_type") == "linear") key("tolerance", 0);
  }

  void write_box() {
    const double shear = in_.number("confp.s_hat");
    const double multiple = in_.number("nperi.m_j");
    if (grid_.kx_modes == 0)
      in_.refuse("calct.calc_type",
                 "needs the number of kx, which the namelist lacks; give --kx-modes, GKV's 2 nx + 1");
    if (shear != 0 && multiple * shear <= 0)
      in_.refuse("nperi.m_j",
                 "does not twist the box as the shear does, which is not supported; give it the sign of s_hat");
    table("[nonlinear]");
    key("ky_min", positive("nperi.kymin"));
    key("ky_modes", static_cast<double>(grid_.ky_modes));
    key("kx_modes", static_cast<double>(grid_.kx_modes));
    if (shear != 0) key("box_multiple", std::abs(multiple));
    if (in_.number("nperi.del_c", 0) != 0) key("twist_phase", in_.number("nperi.del_c"));
    if (!in_.has("physp.dns1")) return;
    const std::vector<double> amplitudes = in_.numbers("physp.dns1");
    table("[initial]");
    key("amplitude", *std::max_element(amplitudes.begin(), amplitudes.end()));
  }

  void write_times() {
    table("[time]");
    key("end", in_.number("times.tend"));
    if (!in_.flag("deltt.adapt_dt", true)) key("step", positive("deltt.dt_max"));
    if (!nonlinear_ || !in_.has("times.dtout_eng")) return;
    table("[output]");
    key("history_every", positive("times.dtout_eng"));
  }

  const Namelist& in_;
  GkvGrid grid_;
  bool nonlinear_ = choice("calct.calc_type", {"linear", "lin_freq", "nonlinear"}) == "nonlinear";
  std::vector<Species> species_;
  std::string text_;
};

}  // namespace

std::string import_gkv(const std::filesystem::path& namelist, const GkvGrid& grid) {
  const std::string name = printable(namelist.string(), 400);
  std::string text = Importer(Namelist(read_input_text(namelist, "namelist", "check the path"), name), grid).text();
  CaseFile file(text, name + ", as a case");
  std::vector<std::string> keys = common_keys();
  const SolverKind solver = solver_kind();
  keys.insert(keys.end(), solver.keys.begin(), solver.keys.end());
  file.allow_keys(keys);
  solver.plan(file, read_run_settings(file), 1);
  return text;
}

}  // namespace tacit::flux_tube
