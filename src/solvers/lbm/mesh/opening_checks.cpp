#include "solvers/lbm/mesh/opening_checks.hpp"

#include <fmt/format.h>

#include "core/text.hpp"
#include "solvers/lbm/case/opening_reader.hpp"
#include "solvers/lbm/case/sample.hpp"
#include "solvers/lbm/case/wetting.hpp"

namespace tacit::lbm {
namespace {

/// Into the box, and in the case's units.
FaceFlow flow_through_faces(const FlowCase& flow, std::span<const Sample> samples, double time) {
  FaceFlow total;
  for (int number = 0; number < 6; ++number) {
    std::array<CaseFormula, 3> velocity = flow.faces[number].velocity;
    const double area = samples[number].cells_per_point * flow.units.area();
    for (const Point& point : samples[number].points) {
      const double inflow = -area * dot(velocity_at(velocity, flow.units, point, time), to_point(outward_of(number)));
      total.net_inflow += inflow;
      total.gross_flux += std::abs(inflow);
    }
  }
  return total;
}

}  // namespace

void warn_of_unnamed_holes(const FlowCase& flow, std::vector<std::string>& warnings) {
  for (int number = 0; number < std::ssize(flow.bodies); ++number) {
    const Body& body = flow.bodies[number];
    const auto* mesh = std::get_if<Faceted>(&body.shape);
    if (mesh == nullptr || !body.holds_fluid) continue;
    std::vector<surface::Hole> holes;
    std::ranges::copy_if(mesh->original().holes(), std::back_inserter(holes), [&](const surface::Hole& hole) {
      const auto is_at_hole = [&](const Opening& opening) {
        return hole.distance(opening.section->centre()) < opening.section->diameter();
      };
      return hole.is_gap && norm(hole.area) >= 1 && std::ranges::none_of(flow.openings, is_at_hole);
    });
    if (holes.empty()) continue;
    const surface::Hole largest =
        std::ranges::max(holes, {}, [](const surface::Hole& hole) { return norm(hole.area); });
    warnings.push_back(body.setting.remark(fmt::format(
        "has {} that no opening names, and {}: {}; if fluid is to pass there, add an [[opening]] with near = its "
        "centre",
        counted(std::ssize(holes), "hole"), holes.size() == 1 ? "it is a wall" : "they are walls. The largest",
        describe_hole(largest, flow.units))));
  }
}

void check_side_of_vessel(const FlowCase& flow) {
  const auto passes_fluid = [](const Face& face) { return is_open(face.kind) || face.kind == FaceKind::velocity; };
  if (flow.openings.size() < 2 || std::ranges::any_of(flow.faces, passes_fluid)) return;
  const std::optional<int> body = flow.openings.front().body;
  if (!body || flow.bodies[*body].holds_fluid) return;
  if (std::ranges::count(flow.openings, body, &Opening::body) < std::ssize(flow.openings)) return;
  if (!flow.bodies[*body].setting["inside"]) {
    flow.bodies[*body].setting["inside"].refuse(
        "is missing, and all openings lie on this body; give true if the flow goes through it, or false if it goes "
        "round it");
  }
}

void check_balance_of_flow_rates(const FlowCase& flow, const Geometry& geometry) {
  if (flow.openings.empty() || flow.has_outlet()) return;
  std::vector<Sample> samples;
  for (int number = 0; number < 6; ++number) {
    Sample& sample = samples.emplace_back(sample_face(flow, number, geometry));
    if (flow.faces[number].kind != FaceKind::velocity) sample.points.clear();
  }
  std::vector<Opening> openings = flow.openings;
  constexpr int times = 97;
  for (int n = 0; n <= times; ++n) {
    const double time = flow.timetable.time_at(flow.timetable.last_step) * n / times;
    const FaceFlow faces = flow_through_faces(flow, samples, time);
    double net_inflow = faces.net_inflow;
    double tolerance = 0.04 * faces.gross_flux;  // which is sampled
    for (Opening& opening : openings) {
      net_inflow += opening.checked_drive(time);
      tolerance += 1e-4 * flow.reference_velocity * opening.section->area() * flow.units.area();
    }
    if (std::abs(net_inflow) <= tolerance) continue;
    openings.back().drive_setting().refuse(fmt::format(
        "leaves a net inflow of {:.4g} at t = {:.4g}, and no opening or face has a pressure; give one outlet type = "
        "\"pressure\", or make the flow rates add up to 0, with those of the outlets negative",
        net_inflow, time));
  }
}

std::vector<bool> check_paths_of_openings(const FlowCase& flow, const Geometry& geometry,
                                          std::span<const bodies::FluidComponent> components, std::bitset<6> open_faces,
                                          bool has_finer_levels, std::vector<std::string>& warnings) {
  std::vector<std::set<std::size_t>> touched;
  std::vector<int> openings_at(components.size());
  for (const Opening& opening : flow.openings) {
    touched.push_back(components_at(opening.section->aperture(), components, flow.dimensions(), geometry));
    for (const std::size_t component : touched.back()) ++openings_at[component];
  }
  const auto leads_on = [&](std::size_t n) { return openings_at[n] > 1 || (components[n].faces & open_faces).any(); };
  for (std::size_t n = 0; n < touched.size(); ++n) {
    const Opening& opening = flow.openings[n];
    const bool is_only_way = flow.openings.size() == 1 && open_faces.none();
    if (std::ranges::any_of(touched[n], leads_on) || (is_only_way && opening.takes_any_flow())) continue;
    const std::string problem = fmt::format(
        "has no path to another opening or face from {}; look at the cells with `tacit check --voxels FILE`, and lower "
        "domain.cell_size to open a narrow gap",
        flow.units.describe(opening.section->centre()));
    if (!has_finer_levels) opening.setting.refuse(problem);
    warnings.push_back(opening.setting.remark(problem));
  }
  return {openings_at.begin(), openings_at.end()};
}

}  // namespace tacit::lbm
