#include "cli/bench_cases.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "cli/solvers.hpp"

namespace tacit {
namespace {

/// The nearest multiple of `grain`, which suits SIMD lanes and transforms.
Index grid_points(double wanted, Index grain) {
  return std::max<Index>(1, std::llround(wanted / static_cast<double>(grain))) * grain;
}

std::string lid_driven_cavity(double points, int /*ranks*/) {
  return fmt::format(R"(
    domain = {{min = [0, 0, 0], max = [{0}, {0}, {0}], cell_size = 1}}
    fluid.viscosity = 0.02
    reference = {{velocity = 0.05, length = {0}}}
    lattice = {{stencil = "D3Q19", collision = "trt"}}
    boundary.y_max.velocity = [0.05, 0, 0]
    time.steps = 1000000)",
                     grid_points(std::cbrt(points), 16));
}

/// The modes are those of speed-flux-tube.toml, so that a point costs the same at any size.
std::string cyclone_box(double points, int /*ranks*/) {
  const double per_mode = points / (31 * 16);
  const Index mu_points = std::min<Index>(32, grid_points(std::cbrt(per_mode / 6), 4));
  const Index vpar_points = std::min<Index>(128, grid_points(3 * std::cbrt(per_mode / 6), 8));
  return fmt::format(R"(
    geometry = {{model = "s-alpha", safety_factor = 1.4, shear = 0.8, inverse_aspect_ratio = 0.18}}
    species = [{{name = "ion", density_gradient = 2.2, temperature_gradient = 6.9}}]
    adiabatic.species = "electrons"
    grid = {{z_points = {}, vpar_points = {}, mu_points = {}}}
    nonlinear = {{ky_min = 0.05, ky_modes = 16, kx_modes = 31, box_multiple = 4}}
    time = {{step = 1e-6, steps = 1000000}})",
                     grid_points(per_mode / static_cast<double>(mu_points * vpar_points), 8), vpar_points, mu_points);
}

/// A drift-kinetic run has only r to deal to the ranks.
std::string screw_pinch(double points, int ranks) {
  constexpr Index vpar_points = 48;
  const double in_space = points / vpar_points;
  const Index r_points = std::max<Index>(4 * Index{ranks}, grid_points(2.5 * std::cbrt(in_space), 8));
  const double on_a_surface = in_space / static_cast<double>(r_points);
  const Index theta_points = Index{1} << std::max(4L, std::lround(std::log2(2 * std::sqrt(on_a_surface))));
  return fmt::format(R"toml(
    geometry = {{model = "cylinder", major_radius = 240, r_min = 0.1, r_max = 14.5}}
    profiles.ion_temperature = "exp(-0.4*tanh((r - 7.3)/1.45))"
    model.gyroaverage = "none"
    grid = {{r_points = {}, theta_points = {}, phi_points = {}, vpar_points = {}, v_max = 7.32}}
    initial.perturbation = "1e-9*exp(-(r - 7.3)^2/8)*cos(5*theta + phi)"
    time = {{step = 0.1, steps = 1000000}})toml",
                     r_points, theta_points, grid_points(on_a_surface / static_cast<double>(theta_points), 4),
                     vpar_points);
}

}  // namespace

std::vector<bench::SolverBench> solver_benches() {
  std::vector<bench::SolverBench> benches;
  for (const SolverKind& kind : solvers()) {
    // 19 populations, updated in place.
    if (kind.name == "lbm") benches.push_back({kind, 19 * 8, 2 * 19 * 8, max_host_steps, lid_driven_cavity});
    // Three complex arrays. Each of four stages reads and writes two of them.
    if (kind.name == "flux-tube") benches.push_back({kind, 3 * 16, 4 * 4 * 16, 1, cyclone_box});
    // Two real arrays, and the floor of docs/performance.md.
    if (kind.name == "global") benches.push_back({kind, 2 * 8, 190, 1, screw_pinch});
  }
  return benches;
}

}  // namespace tacit
