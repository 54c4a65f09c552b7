#include "solvers/lbm/case/turbulence.hpp"

#include <fmt/format.h>

#include <numbers>

#include "solvers/lbm/case/sample.hpp"

namespace tacit::lbm {
namespace {

/// Up to this, y⁺ at half a cell stays below 5 even where the top speed is lost within one cell.
constexpr double sublayer_cell_reynolds = 100.0001;
/// Of a cell, which is the QR model's constant.
constexpr double poincare_constant = std::numbers::inv_pi * std::numbers::inv_pi;
/// About that of developed flow in a duct.
constexpr double duct_intensity = 0.05;

/// `scale` turns the intensity into the field's root mean square. Absent if the table asks for none.
std::optional<SyntheticTurbulence> read_field(const Setting& table, const FlowCase& flow, double usual_intensity,
                                              double scale) {
  const Setting intensity = table["turbulence_intensity"];
  const Setting length = table["turbulence_length"];
  const double share = intensity.not_negative(usual_intensity);
  if (share > 0.5) intensity.refuse("is a share of the speed, and at most 0.5; write 0.05 for 5 %");
  if (length && !intensity && share == 0) length.refuse("has no effect alone; add turbulence_intensity, such as 0.05");
  const double cell = flow.units.length;
  const double cells = length.positive(std::max(flow.reference_length / 5, cell)) / cell;
  if (share == 0) return std::nullopt;
  if (cells < 1 - 1e-9)
    length.refuse(fmt::format("is below domain.cell_size, {:.6g}, so no cell could hold such eddies; raise it", cell));
  if (length && cells * cell > flow.longest_side()) length.refuse("is longer than the box; check its unit");
  Point period;
  for (int axis = 0; axis < flow.dimensions(); ++axis)
    period[axis] = flow.grid.periodic[axis] ? static_cast<double>(flow.grid.size[axis]) : 0;
  return SyntheticTurbulence(share * scale, cells, flow.dimensions(), period);
}

/// The speed into the fluid, at the times when any ramp or pulse has had its say. They do not depend on the run's end.
template <class Speed>
double usual_inflow(const FlowCase& flow, Speed speed_at) {
  constexpr int samples = 7;
  double sum = 0;
  for (int n = 0; n < samples; ++n) {
    const double speed = speed_at(std::pow(1.9, n) * flow.passage_time());
    sum += std::isfinite(speed) ? std::max(speed, 0.0) : 0;
  }
  return sum / samples;
}

std::shared_ptr<const TurbulentInflow> carry_in(SyntheticTurbulence field, std::span<const Point> places,
                                                std::span<const double> speeds, Point direction, const FlowCase& flow) {
  double sum = 0;
  double squares = 0;
  for (const double speed : speeds) {
    sum += speed;
    squares += speed * speed;
  }
  if (sum == 0) return nullptr;
  field.average_over(places, speeds);
  return std::make_shared<TurbulentInflow>(
      TurbulentInflow{std::move(field), direction, squares / sum / flow.units.length});
}

void require_inflow(const Setting& table, bool has_inflow) {
  if (const Setting intensity = table["turbulence_intensity"]; intensity && !has_inflow)
    intensity.refuse("has no effect, since no fluid enters here; remove it");
}

void read_face_turbulence(int number, FlowCase& flow) {
  Face& face = flow.faces[number];
  std::optional<SyntheticTurbulence> field = read_field(face.setting, flow, 0, 1);
  if (!field) return;
  const Point outward = to_point(outward_of(number));
  std::vector<Point> places = Sample(flow.grid.box().border(outward_of(number)), 512, flow.geometry()).points;
  std::vector<double> speeds;
  for (Point& place : places) {
    place = place + 0.5 * outward;
    speeds.push_back(usual_inflow(flow, [&](double time) {
      return -outward[number / 2] * face.velocity[number / 2].at(flow.units.to_case(place), time);
    }));
  }
  face.turbulence = carry_in(std::move(*field), places, speeds, -outward, flow);
  require_inflow(face.setting, face.turbulence != nullptr);
}

void read_opening_turbulence(Opening& opening, const FlowCase& flow, double usual_intensity) {
  std::optional<SyntheticTurbulence> field = read_field(opening.setting, flow, usual_intensity, 1);
  if (!field) return;
  const CrossSection& section = *opening.section;
  const double mean_speed =
      usual_inflow(flow, [&](double time) { return opening.drive({time}); }) / (section.area() * flow.units.area());
  std::vector<double> speeds;
  for (const Point& place : section.wetted_points()) speeds.push_back(mean_speed * section.speed_at(place));
  opening.turbulence = carry_in(std::move(*field), section.wetted_points(), speeds, section.axis(), flow);
  require_inflow(opening.setting, opening.turbulence != nullptr);
}

}  // namespace

bool has_room_for_eddies(const FlowCase& flow) {
  const Index3 size = flow.grid.size;
  return static_cast<double>(std::min({size.x, size.y, size.z})) >= SyntheticTurbulence::shortest_wave;
}

void read_turbulence_model(const Setting& lattice, FlowCase& flow) {
  // The reference velocity may be far below the drive's, whose peak is up to 2.5 times its mean. The length may be a
  // thin plate's thickness.
  const double speed = std::max(flow.reference_velocity, flow.scales.top_drive_speed / 2.5);
  const double length = std::max(flow.reference_length, std::ldexp(flow.units.length, -flow.finest_level()));
  const double reynolds = speed * length / flow.viscosity;
  // The layers of natural convection follow no wall law.
  if (lattice["wall_model"].choice<bool>({{"auto", true}, {"none", false}}, true) && reynolds > laminar_reynolds &&
      !flow.scales.is_natural_convection) {
    while (flow.modelled_levels <= flow.finest_level() &&
           flow.cell_reynolds(flow.modelled_levels) > sublayer_cell_reynolds)
      ++flow.modelled_levels;
  }
  Relaxation& relaxation = flow.relaxation;
  // Third cumulants that relax at once damp eddies of up to eight cells, and the more the shorter the step. Those that
  // last until the flow has crossed a whole cell let sound grow at a curved wall that slips.
  constexpr double relaxations_per_cell = 2;
  if (flow.is_large_eddy_simulation()) relaxation.least_kept_skew = 1 - relaxations_per_cell * flow.top_lattice_speed();
  if (const Setting given = lattice["smagorinsky"]) {
    relaxation.subgrid_constant = given.not_negative();
    if (relaxation.subgrid_constant > 1) given.refuse("is far too large; 0.1 to 0.17 is usual");
    if (relaxation.subgrid_constant > 0) relaxation.subgrid = SubgridModel::smagorinsky;
  } else if (flow.is_large_eddy_simulation() && flow.dimensions() == 3 && !flow.thinning) {
    relaxation.subgrid = SubgridModel::qr;
    relaxation.subgrid_constant = poincare_constant;
  }
}

void read_synthetic_turbulence(const Setting& initial, FlowCase& flow) {
  const bool is_turbulent = flow.is_large_eddy_simulation() && has_room_for_eddies(flow);
  // A duct's flow that nothing disturbs would stay as smooth as it starts, at any Reynolds number.
  const bool is_sheared =
      flow.scales.is_pushed || std::ranges::count(flow.faces, FaceKind::moving_wall, &Face::kind) > 0;
  const bool needs_seed =
      is_turbulent && is_sheared && !flow.is_buoyant() && !flow.scales.has_inlet && !flow.starts_from_potential;
  if (auto field = read_field(initial, flow, needs_seed ? duct_intensity : 0, flow.lattice_velocity))
    flow.initial_turbulence = std::make_shared<const SyntheticTurbulence>(std::move(*field));
  for (int face = 0; face < 6; ++face) {
    if (flow.faces[face].kind == FaceKind::velocity) read_face_turbulence(face, flow);
  }
  const bool ducts_are_turbulent = is_turbulent && flow.reynolds() > turbulent_duct_reynolds;
  for (Opening& opening : flow.openings) {
    if (opening.kind == OpeningKind::flow)
      read_opening_turbulence(opening, flow, ducts_are_turbulent ? duct_intensity : 0);
  }
}

}  // namespace tacit::lbm
