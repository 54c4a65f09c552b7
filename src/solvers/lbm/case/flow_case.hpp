// A flow case as it was read and checked. Positions and shapes are in cells from the box's corner;
// formulas stay in the case's units.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <vector>

#include "core/global_array.hpp"
#include "geometry/bodies/geometry.hpp"
#include "io/setting.hpp"
#include "run/run_settings.hpp"
#include "solvers/lbm/case/flow_scales.hpp"
#include "solvers/lbm/case/lattice_model.hpp"
#include "solvers/lbm/case/opening.hpp"
#include "solvers/lbm/case/pressure_datum.hpp"

namespace tacit::lbm {

using bodies::centre_of;
using bodies::Cuboid;
using bodies::Faceted;
using bodies::Geometry;
using bodies::Hit;
using bodies::Round;
using bodies::RowPart;
using bodies::Shape;
using bodies::Voxels;

/// What one lattice unit of each quantity is in the case's units.
struct Units {
  int dimensions;
  Point min;
  Point max;
  double length;
  double time;
  double density;
  double time_origin = 0;  ///< Of step 0, had all steps been of the present size.

  double time_at(double step) const { return time_origin + step * time; }
  double steps_until(double instant) const { return (instant - time_origin) / time; }
  double velocity() const { return length / time; }
  double pressure() const { return density * velocity() * velocity(); }
  double volume() const { return std::pow(length, dimensions); }
  /// In two dimensions, per unit of depth, as is the next.
  double area() const { return volume() / length; }
  double force() const { return pressure() * volume() / length; }

  /// Never outside the box, not even by round-off: a formula may have no value there.
  Point to_case(Point cells) const {
    Point position = min + length * cells;
    for (int axis = 0; axis < 3; ++axis) position[axis] = std::clamp(position[axis], min[axis], max[axis]);
    return position;
  }

  /// "(0.2, 0.15)", in the case's units.
  std::string describe(Point cells) const;
};

/// A formula of x, y, z and t, with the key to blame for its values.
struct CaseFormula {
  Formula formula;
  Setting setting;

  double at(Point position, double time) { return formula({position.x, position.y, position.z, time}); }
  /// Refuses a value that is not finite.
  double checked_at(const Units& units, Point cells, double time);
};

/// In rising order of precedence: a link through the edge between two faces belongs to the later kind.
enum class FaceKind { periodic, slip, outflow, pressure, moving_wall, velocity, wall };

constexpr bool is_open(FaceKind kind) { return kind == FaceKind::outflow || kind == FaceKind::pressure; }

constexpr bool is_wall(FaceKind kind) { return kind == FaceKind::wall || kind == FaceKind::moving_wall; }

struct Face {
  FaceKind kind = FaceKind::periodic;
  std::array<CaseFormula, 3> velocity;
  CaseFormula pressure;
  double sponge = 0;  ///< Its thickness.
  std::shared_ptr<const TurbulentInflow> turbulence;
  Setting setting;

  bool changes() const {
    const auto uses_time = [](const CaseFormula& source) { return source.formula.uses("t"); };
    return uses_time(pressure) || std::ranges::any_of(velocity, uses_time);
  }
};

/// Faces are numbered x_min, x_max, y_min, …
constexpr int face_number(int axis, bool high) { return 2 * axis + (high ? 1 : 0); }

constexpr Index3 outward_of(int face) {
  Index3 outward;
  outward[face / 2] = face % 2 == 0 ? -1 : 1;
  return outward;
}

class Motion;

struct Body : bodies::Solid {
  std::string name;
  Setting setting;
  Point pivot;                     ///< Torque is taken about it, and the body spins about it.
  Point spin;                      ///< Its angular velocity, in radians per unit of time.
  std::shared_ptr<Motion> motion;  ///< Of one that changes the cells it covers. It then has no `spin`.
};

inline bool is_image(const Body& body) { return std::holds_alternative<Voxels>(body.shape); }

/// Asks for a level in a box, or within a distance of a body.
struct Refinement {
  int level;
  std::optional<int> body;
  double distance;
  Cuboid box;
  Setting setting;
};

struct Probe {
  std::string name;
  Point at;
  Setting setting;
};

struct Line {
  std::string name;
  Point from;
  Point to;
  Index points;

  std::string table() const { return "lines/" + name + ".csv"; }
  std::vector<Point> places() const {
    std::vector<Point> all(points);
    for (Index n = 0; n < points; ++n)
      all[n] = from + static_cast<double>(n) / static_cast<double>(points - 1) * (to - from);
    return all;
  }
};

struct Scalars;

struct FlowCase {
  Units units;
  Grid grid;
  std::optional<Index3> block_cells;
  std::vector<std::string> box_notes;  ///< Where the box is not simply the one that the case gives.

  int q;
  RunSettings execution;
  Relaxation relaxation;    ///< On the coarsest level.
  double lattice_velocity;  ///< The reference velocity in cells per step.
  std::string step_set_by;
  int modelled_levels = 0;  ///< So many, from the coarsest on, have a wall model.

  double viscosity;  ///< If the fluid thins, at the shear rate U/L of the reference values.
  std::optional<ShearThinning> thinning;
  Point driving_acceleration;                ///< What the datum's gradient does not bear.
  std::array<CaseFormula, 3> varying_force;  ///< Adds to that: the components of the acceleration that are formulas.
  std::vector<int> forced_axes;              ///< Of those.
  bool starts_from_potential = false;        ///< The initial pressure bears that force.
  std::shared_ptr<const Scalars> scalars;    ///< Null without a temperature or a passive scalar.
  Point buoyancy_axis;                       ///< Along which warmer fluid is pushed, if it is.
  PressureDatum datum;
  FlowScales scales;
  double reference_velocity;
  double reference_length;
  double reference_area;
  Point drag_axis;
  Point lift_axis;

  std::array<CaseFormula, 3> initial_velocity;
  CaseFormula initial_pressure;
  std::shared_ptr<const SyntheticTurbulence> initial_turbulence;  ///< In lattice units.
  std::array<Face, 6> faces;
  std::vector<Body> bodies;
  std::vector<Opening> openings;
  std::vector<bodies::Solid> plugs;  ///< Behind the openings that are discs.
  std::vector<Refinement> refinements;
  std::vector<Probe> probes;
  std::vector<Line> lines;

  Timetable timetable;
  std::optional<double> steady_distance;
  bool mean_fields;

  int dimensions() const { return units.dimensions; }
  std::vector<bodies::Solid> solids() const {
    std::vector<bodies::Solid> all(bodies.begin(), bodies.end());
    all.insert(all.end(), plugs.begin(), plugs.end());
    return all;
  }
  bool has_moving_bodies() const { return !std::ranges::all_of(bodies, &Body::is_fixed); }
  /// A face or an opening that takes whatever flow arrives.
  bool has_outlet() const { return datum.face || level_floats(); }
  /// Whether openings alone set the level of pressure.
  bool level_floats() const { return !datum.face && std::ranges::any_of(openings, &Opening::takes_any_flow); }
  Geometry geometry(int level = 0) const { return {solids(), grid, level}; }
  Index value_bytes() const { return static_cast<Index>(execution.precision) / 8; }
  /// What the populations collide in.
  NumberType number_type() const { return execution.precision == Precision::f64 ? NumberType::f64 : NumberType::f32; }
  /// In which the reference velocity covers the reference length.
  double passage_time() const { return reference_length / reference_velocity; }
  double passage_steps() const { return passage_time() / units.time; }
  double longest_side() const {
    return units.length * static_cast<double>(std::max({grid.size.x, grid.size.y, grid.size.z}));
  }
  /// The place of an axis among the forced ones.
  int number_of_forced(int axis) const {
    return static_cast<int>(std::ranges::find(forced_axes, axis) - forced_axes.begin());
  }
  bool is_forced_along(int axis) const {
    return driving_acceleration[axis] != 0 || buoyancy_axis[axis] != 0 || std::ranges::count(forced_axes, axis) > 0;
  }
  bool is_buoyant() const { return buoyancy_axis != Point{}; }
  double viscosity_at(double shear_rate) const { return thinning ? thinning->viscosity(shear_rate) : viscosity; }
  /// Where the top speed is lost within one cell of a level.
  double least_viscosity(int level) const { return viscosity_at(std::ldexp(scales.top_speed / units.length, level)); }
  /// At the top speed.
  double cell_reynolds(int level = 0) const {
    return std::ldexp(scales.top_speed * units.length / least_viscosity(level), -level);
  }
  int finest_level() const {
    return refinements.empty() ? 0 : std::ranges::max(refinements, {}, &Refinement::level).level;
  }
  double reynolds() const { return reference_velocity * reference_length / viscosity; }
  double top_lattice_speed() const { return scales.top_speed / units.velocity(); }
  bool models_walls_on(int level) const { return level < modelled_levels; }
  bool is_large_eddy_simulation() const { return models_walls_on(finest_level()); }
  bool has_sponge() const {
    return std::ranges::any_of(faces, [](const Face& face) { return face.sponge > 0; });
  }
};

std::vector<std::string> case_keys();

/// Throws an InputError.
FlowCase read_flow_case(const CaseFile& file, const RunSettings& settings);

}  // namespace tacit::lbm
