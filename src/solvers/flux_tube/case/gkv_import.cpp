#include "solvers/flux_tube/case/gkv_import.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/text.hpp"
#include "io/case_file.hpp"
#include "solvers/flux_tube/case/gkv_namelist.hpp"
#include "solvers/flux_tube/case/gkv_plasma.hpp"
#include "solvers/flux_tube/case/tube_case.hpp"

namespace tacit::flux_tube {
namespace {

/// The coefficients of GKV's helical field, at the values that leave a tokamak.
const std::vector<std::pair<std::string, double>> helical_coefficients{
    {"confp.eps_hor", 0},   {"confp.eps_mor", 0},   {"confp.eps_por", 0},  {"confp.rdeps00", 0}, {"confp.rdeps1_10", 0},
    {"confp.rdeps2_10", 0}, {"confp.rdeps3_10", 0}, {"confp.eps_rnew", 1}, {"confp.rdeps1_0", 1}};

/// GKV's kymin, m_j and del_c.
struct GkvBox {
  double ky_min;
  double multiple;
  double phase;
  std::string multiple_key;  ///< the key to blame for the multiple
};

/// Before f0.48 the box followed from a toroidal mode number, the minor radius in gyroradii and half the range of q.
GkvBox read_box_of_mode_number(GkvNamelist& in) {
  const auto find = [&](const std::string& name) { return (in.has("nperi." + name) ? "nperi." : "confp.") + name; };
  for (const char* key : {"nperi.kymin", "nperi.m_j", "nperi.del_c"}) {
    if (in.has(key))
      in.refuse(key, "stands beside the older n_alp; keep kymin, m_j and del_c, or n_alp, r_minor and q_d");
  }
  const double mode_number = in.positive(find("n_alp"));
  const double windings = std::abs(in.number("confp.q_0")) * mode_number;
  const double multiple = 2 * mode_number * in.number(find("q_d"));
  if (std::abs(multiple - std::round(multiple)) > 1e-4)
    in.refuse(find("q_d"), fmt::format("does not close the box; make 2 n_alp q_d, now {:g}, a whole number", multiple));
  in.note("n_alp, r_minor and q_d give kymin = q_0 n_alp/r_minor, m_j = 2 n_alp q_d, and del_c = q_0 n_alp mod 1.");
  return {windings / in.positive(find("r_minor")), std::round(multiple), std::fmod(windings, 1), find("q_d")};
}

GkvBox read_box(GkvNamelist& in) {
  if (in.has("nperi.n_alp") || in.has("confp.n_alp")) return read_box_of_mode_number(in);
  return {in.positive("nperi.kymin"), in.whole("nperi.m_j", 1), in.number("nperi.del_c", 0), "nperi.m_j"};
}

double read_shear(GkvNamelist& in) {
  const double shear = in.number("confp.s_hat");
  if (std::abs(shear) >= 1e-10) return shear;
  in.note("Below a shear of 1e-10 GKV ignores m_j: the field line is periodic, and the least kx is kymin.");
  return 0;
}

class Importer {
 public:
  Importer(GkvNamelist namelist, const GkvGrid& grid) : in_(std::move(namelist)), grid_(grid) {
    check_unmodelled_keys();
    write_geometry();
    write_species();
    write_fields();
    write_rotation();
    write_dissipation();
    write_grid();
    if (shear_ != 0 && box_.multiple == 0)
      in_.refuse(box_.multiple_key, "makes a sheared field line periodic, which is not supported; give another than 0");
    calculation_ == "nonlinear" ? write_box() : write_modes();
    write_times();
  }

  std::string text() const {
    std::string head = "# From a GKV namelist. Here beta is twice GKV's, and frequencies have the opposite sign.\n";
    for (const std::string& note : in_.notes()) head += fmt::format("# {}\n", note);
    return head + "solver = \"flux-tube\"\n" + tables_;
  }

 private:
  void table(std::string_view header) { tables_ += fmt::format("\n{}\n", header); }
  void literal(std::string_view name, std::string_view value) { tables_ += fmt::format("{} = {}\n", name, value); }
  void key(std::string_view name, double value) { literal(name, fmt::format("{:.15g}", value)); }
  void key(std::string_view name, std::string_view word) { literal(name, fmt::format("\"{}\"", word)); }
  void size(std::string_view name, Index count) {
    if (count > 0) literal(name, std::to_string(count));
  }

  void check_unmodelled_keys() {
    in_.choice("calct.z_filt", {"off"}, "off");
    in_.ignore("rotat.mach", 0, "in every run");
    in_.ignore("physp.ibprime", 0, "outside VMEC and EQDSK geometry");
    const std::string run = in_.word("run_n.inum", "1");  // a template has %%% here
    if ((run != "1" && !run.starts_with('%')) || in_.flag("run_n.ch_res", false))
      in_.note("GKV would continue an earlier run, by inum or ch_res; this case starts at t = 0.");
  }

  void write_geometry() {
    const std::string model = in_.choice("equib.equib_type", {"analytic", "s-alpha", "s-alpha-shift", "circ-mhd"});
    for (const auto& [name, value] : helical_coefficients) {
      model == "analytic" ? in_.require(name, value, "a helical field")
                          : in_.ignore(name, value, "outside the analytic geometry");
    }
    const double q = in_.number("confp.q_0");
    if (q == 0) in_.refuse("confp.q_0", "is no safety factor; give one such as 1.4");
    const double radius = model == "circ-mhd" ? in_.positive("confp.eps_r") : in_.not_negative("confp.eps_r");
    if (radius >= 1) in_.refuse("confp.eps_r", "reaches the torus's axis; it is r/R0, so give a value below 1");
    table("[geometry]");
    key("model", model == "circ-mhd" ? "circular" : "s-alpha");
    key("safety_factor", q);
    key("shear", shear_);
    key("inverse_aspect_ratio", radius);
    if (model == "s-alpha-shift") write_alpha(q);
    if (plasma_.beta > 0) key("pressure_gradient", 0.0);
  }

  void write_alpha(double q) {
    if (plasma_.beta == 0) return in_.note("Without beta, s-alpha-shift has alpha = 0.");
    double gradient = 0;
    for (const Species& one : plasma_.species)
      gradient += one.density * one.temperature * (one.density_gradient + one.temperature_gradient);
    key("alpha", 2 * q * q * plasma_.beta * gradient);
  }

  void write_species() {
    for (const Species& one : plasma_.species) {
      table("[[species]]");
      key("name", one.name);
      key("charge", one.charge);
      key("mass", one.mass);
      key("density", one.density);
      key("temperature", one.temperature);
      key("density_gradient", one.density_gradient);
      key("temperature_gradient", one.temperature_gradient);
      key("collision_frequency", one.collision_frequency);
    }
    if (plasma_.adiabatic_temperature) {
      table("[adiabatic]");
      key("species", plasma_.species.front().charge > 0 ? "electrons" : "ions");
      key("temperature", *plasma_.adiabatic_temperature);
    }
    table("[collisions]");
    key("model", plasma_.collision_model);
    if (plasma_.z_eff) key("z_eff", *plasma_.z_eff);
  }

  void write_fields() {
    if (plasma_.beta == 0 && plasma_.debye_length_squared == 0) return;
    table("[fields]");
    key("beta", 2 * plasma_.beta);
    if (plasma_.beta > 0) {
      in_.note(
          "GKV has no parallel magnetic perturbation, and no pressure gradient in the drift. To have them, remove "
          "fields.compression and geometry.pressure_gradient.");
      literal("compression", "false");
    }
    key("debye_length_squared", plasma_.debye_length_squared);
  }

  /// GKV reads uprime, and uses it nowhere. Its gamma_e has our sign and unit.
  /// Source: GKV code, gkvp_shearflow.f90 and gkvp_geom.f90.
  void write_rotation() {
    in_.ignore("rotat.uprime", 0, "in every run");
    if (in_.number("rotat.uprime", 0) != 0)
      in_.note("To have a gradient of the parallel flow, give rotation.parallel_shear.");
    const double rate = in_.number("rotat.gamma_e", 0);
    if (rate == 0) return;
    if (shear_ == 0)
      in_.refuse("rotat.gamma_e",
                 "is divided by s_hat in GKV's rotating flux tube, and so has no meaning without it; give an s_hat, or "
                 "set it to 0");
    in_.note("GKV lets the tube rotate with the E x B shear, and Tacit moves kx instead. The physics is the same.");
    table("[rotation]");
    key("shear", rate);
  }

  /// Both keys or neither, so that no default adds to the scheme that the namelist names.
  void write_dissipation() {
    const bool upwind = in_.choice("calct.z_calc", {"cf4", "up5"}, "cf4") == "up5";
    if (!upwind && !in_.has("calct.art_diff"))
      return in_.note("art_diff is not given, so Tacit chooses the dissipation.");
    if (upwind) in_.ignore("calct.art_diff", 0, "with up5");
    table("[dissipation]  # GKV has none along v or across the field; Tacit's defaults apply there");
    literal("upwind", upwind ? "true" : "false");
    key("parallel", upwind ? 0 : in_.not_negative("calct.art_diff"));
  }

  void write_grid() {
    const std::string ends = in_.choice("calct.z_bound", {"outflow", "zerofixed", "mixed"}, "outflow");
    in_.positive("nperi.n_tht", 1);
    const double turns = in_.whole("nperi.n_tht", 1);
    if (turns > most_turns) in_.refuse("nperi.n_tht", fmt::format("is too many turns; give up to {}", most_turns));
    table("[grid]");
    key("turns", turns);
    if (grid_.z_points > 0) size("z_points", fitting_z_points(std::llround(turns)));
    size("vpar_points", grid_.vpar_points);
    size("mu_points", grid_.mu_points);
    if (in_.has("physp.vmax")) key("v_max", in_.positive("physp.vmax"));
    if (ends != "outflow") key("chain_ends", ends == "zerofixed" ? "zero" : ends);
  }

  Index fitting_z_points(Index turns) {
    const bool shifts_by_turns = calculation_ != "nonlinear" && in_.number("rotat.gamma_e", 0) != 0;
    const Index least = least_points_in_a_turn * turns;
    const Index points = round_up(std::max(grid_.z_points, least), shifts_by_turns ? turns : 1);
    if (points != grid_.z_points)
      in_.note(fmt::format("--z-points is raised from {} to {}, as {}.", grid_.z_points, points,
                           grid_.z_points < least ? fmt::format("a turn needs {} points", least_points_in_a_turn)
                                                  : "E x B shear moves a linear mode by whole turns"));
    return points;
  }

  void write_modes() {
    if (grid_.kx_modes > 1)
      in_.refuse("calct.calc_type",
                 "is linear, where each ky is one chain; leave out --kx-modes, and raise n_tht for a longer one");
    if (shear_ == 0 && box_.phase != 0)
      in_.refuse("nperi.del_c", "asks for a phase at the ends of a linear mode, which is not supported; set it to 0");
    if (box_.phase != 0) in_.note("del_c has no effect: a linear mode has one kx, so its ends are linked to nothing.");
    std::vector<double> ky;
    for (Index j = 1; j < grid_.ky_modes; ++j) ky.push_back(static_cast<double>(j) * box_.ky_min);
    table("[linear]");
    literal("ky", fmt::format("[{:.12g}]", fmt::join(ky, ", ")));
    if (calculation_ == "linear") key("tolerance", 0);
  }

  void write_box() {
    if (grid_.kx_modes < 3)
      in_.refuse("calct.calc_type",
                 "needs the number of kx, which the namelist lacks; give --kx-modes, GKV's 2 nx + 1, of 3 or more");
    if (box_.multiple * shear_ < 0)
      in_.refuse(box_.multiple_key,
                 "does not twist the box as the shear does, which is not supported; give it the sign of s_hat");
    table("[nonlinear]");
    key("ky_min", box_.ky_min);
    size("ky_modes", grid_.ky_modes);
    size("kx_modes", grid_.kx_modes);
    if (shear_ != 0) key("box_multiple", std::abs(box_.multiple));
    if (box_.phase != 0) key("twist_phase", box_.phase);
    if (in_.has("physp.dns1")) write_amplitude();
  }

  void write_amplitude() {
    double amplitude = 0;
    for (const double value : in_.numbers("physp.dns1")) amplitude = std::max(amplitude, std::abs(value));
    if (amplitude == 0) return in_.note("dns1 = 0 would perturb nothing, so Tacit chooses the initial amplitude.");
    table("[initial]");
    key("amplitude", amplitude);
  }

  void write_times() {
    if (!in_.has("times.tend")) in_.note("tend is not given, so GKV's default of 10 applies.");
    table("[time]");
    key("end", in_.positive("times.tend", 10));
    if (in_.has("deltt.dt_max") && !in_.flag("deltt.adapt_dt", false)) write_fixed_step(in_.positive("deltt.dt_max"));
    if (calculation_ != "nonlinear" || !in_.has("times.dtout_eng")) return;
    table("[output]");
    key("history_every", in_.positive("times.dtout_eng"));
  }

  void write_fixed_step(double step) {
    if (grid_.z_points > 0 && grid_.vpar_points > 0 && grid_.mu_points > 0) return key("step", step);
    in_.note(
        fmt::format("The fixed step of {:g} is left out, as it may be unstable on the grid that Tacit chooses.", step));
  }

  GkvNamelist in_;
  GkvGrid grid_;
  std::string calculation_ = in_.choice("calct.calc_type", {"linear", "lin_freq", "nonlinear"});
  GkvPlasma plasma_ = read_gkv_plasma(in_);
  double shear_ = read_shear(in_);
  GkvBox box_ = read_box(in_);
  std::string tables_;
};

}  // namespace

std::string import_gkv(const std::filesystem::path& namelist, const GkvGrid& grid) {
  const std::string text = read_input_text(namelist, "namelist", "check the path");
  return Importer(GkvNamelist(text, printable(namelist.string(), 400)), grid).text();
}

}  // namespace tacit::flux_tube
