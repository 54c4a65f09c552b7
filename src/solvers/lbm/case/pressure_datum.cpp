#include "solvers/lbm/case/pressure_datum.hpp"

#include "solvers/lbm/case/sample.hpp"

namespace tacit::lbm {
namespace {

/// A pressure that stays is preferred, and then the far end of the box, where outlets tend to be.
std::optional<int> leading_face(const FlowCase& flow, const PressureDatum& datum) {
  std::optional<int> chosen;
  for (int face = 0; face < 6; ++face) {
    if (datum.open_faces[face] && (!chosen || !flow.faces[face].changes() || flow.faces[*chosen].changes()))
      chosen = face;
  }
  return chosen;
}

/// Openings that the grid cannot tell apart in height count as level, or gravity would drive a flow between them.
void level_open_faces(PressureDatum& datum) {
  for (int face = 0; face < 6; ++face) {
    for (int axis = 0; datum.open_faces[face] && axis < 3; ++axis) {
      double& height = (*datum.open_faces[face])[axis];
      if (axis != face / 2 && std::abs(height - datum.anchor[axis]) <= 1) height = datum.anchor[axis];
    }
  }
}

double pressure_in_middle(const FlowCase& flow, const PressureDatum& datum, int face) {
  return CaseFormula(flow.faces[face].pressure).checked_at(flow.units, *datum.open_faces[face], 0);
}

/// Along an axis with two open ends, a pressure bears only as much of the weight as those ends allow.
double hydrostatic_gradient(const FlowCase& flow, const PressureDatum& datum, int axis, double weight) {
  if (flow.grid.periodic[axis]) return 0;
  const int low = face_number(axis, false);
  const int high = face_number(axis, true);
  if (!datum.open_faces[low] || !datum.open_faces[high]) return weight;
  const double rise = pressure_in_middle(flow, datum, high) - pressure_in_middle(flow, datum, low);
  return std::clamp(rise / static_cast<double>(flow.grid.size[axis]), std::min(weight, 0.0), std::max(weight, 0.0));
}

/// The middle of the initial pressure's range, unless the datum is near enough.
double initial_level(const FlowCase& flow, const PressureDatum& datum, const Geometry& geometry) {
  CaseFormula pressure = flow.initial_pressure;
  if (const std::optional<double> constant = pressure.formula.constant()) return *constant;
  std::vector<double> values;
  for (const Point& point : sample_box(flow, geometry).points)
    values.push_back(pressure.checked_at(flow.units, point, 0) - datum.hydrostatic_in(pressure, datum.anchor, point));
  if (values.empty()) return 0;
  const auto [lowest, highest] = std::minmax_element(values.begin(), values.end());
  // A formula may fade towards the level without reaching it.
  const double margin = *highest - *lowest;
  return datum.level > *lowest - margin && datum.level < *highest + margin ? datum.level : (*lowest + *highest) / 2;
}

}  // namespace

double PressureDatum::Layers::at(Point place) const {
  const double height = place[axis] / spacing;
  const auto below = std::clamp<Index>(static_cast<Index>(height), 0, std::ssize(pressures) - 2);
  return std::lerp(pressures[below], pressures[below + 1], height - static_cast<double>(below));
}

double PressureDatum::most_hydrostatic(Index3 size) const {
  const std::vector<double>& layered = layers.pressures;
  return norm(gradient) * norm(to_point(size)) +
         (layered.empty() ? 0 : std::ranges::max(layered) - std::ranges::min(layered));
}

double PressureDatum::hydrostatic_in(const CaseFormula& pressure, Point middle, Point place) const {
  for (int axis = 0; axis < 3; ++axis) {
    if (!pressure.formula.uses(std::string(1, "xyz"[axis]))) place[axis] = middle[axis];
  }
  return hydrostatic(place);
}

PressureDatum choose_datum(const FlowCase& flow, Point acceleration, const Geometry& geometry) {
  PressureDatum datum{.anchor = 0.5 * to_point(flow.grid.size)};
  for (int face = 0; face < 6; ++face) {
    if (!is_open(flow.faces[face].kind)) continue;
    const Sample sample = sample_face(flow, face, geometry);
    if (!sample.points.empty()) datum.open_faces[face] = sample.centroid();
  }
  datum.face = leading_face(flow, datum);
  if (datum.face) {
    datum.anchor = *datum.open_faces[*datum.face];
    level_open_faces(datum);
    datum.level = pressure_in_middle(flow, datum, *datum.face);
  }
  for (int axis = 0; axis < flow.dimensions(); ++axis)
    datum.gradient[axis] =
        hydrostatic_gradient(flow, datum, axis, flow.units.density * acceleration[axis] * flow.units.length);
  datum.initial_level = initial_level(flow, datum, geometry);
  if (!datum.face) datum.level = datum.initial_level;
  return datum;
}

double rise_of_level(const FlowCase& flow, double time) {
  const PressureDatum& datum = flow.datum;
  if (!datum.face || !flow.faces[*datum.face].changes()) return 0;
  return CaseFormula(flow.faces[*datum.face].pressure).at(flow.units.to_case(datum.anchor), time) - datum.level;
}

double face_pressure(FlowCase& flow, int face, double time) {
  const PressureDatum& datum = flow.datum;
  const auto given = [&](int at) {
    return flow.faces[at].pressure.at(flow.units.to_case(*datum.open_faces[at]), time);
  };
  return given(face) - given(*datum.face) - datum.hydrostatic(*datum.open_faces[face]);
}

}  // namespace tacit::lbm
