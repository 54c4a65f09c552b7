// What a flow carries: its temperature, and passive scalars. All is in the case's units.
#pragma once

#include "solvers/lbm/case/flow_case.hpp"

namespace tacit::lbm {

/// At a face, an opening or a body. With neither formula, a wall is insulated.
struct ScalarBoundary {
  std::optional<CaseFormula> value;
  std::optional<CaseFormula> flux;  ///< For each area, and inwards.
};

/// A body that conducts heat.
struct Conductor {
  double conductivity;
  double capacity;  ///< ρ c
  double source;    ///< Power for each volume.
};

/// Boundaries are numbered: the six faces, then the openings, then the bodies.
inline int boundary_of_opening(int opening) { return 6 + opening; }
inline int boundary_of_body(const FlowCase& flow, int body) {
  return 6 + static_cast<int>(flow.openings.size()) + body;
}

struct Scalar {
  std::string name;
  bool is_temperature = false;
  double capacity = 1;  ///< ρ c, which turns a temperature into heat for each volume.
  double diffusivity = 0;
  double turbulent_prandtl = 0;  ///< Or Schmidt number.
  double zero = 0;               ///< From which the heat that a stream carries is counted.
  CaseFormula initial;
  std::vector<ScalarBoundary> boundaries;
  std::vector<std::optional<Conductor>> conductors;  ///< By body.

  /// What flows, and what the names of results begin with.
  std::string amount() const { return is_temperature ? "heat" : name; }
  bool conducts(int body) const { return body < std::ssize(conductors) && conductors[body]; }
  bool has_conductors() const {
    return std::ranges::count(conductors, false, &std::optional<Conductor>::has_value) < std::ssize(conductors);
  }
};

/// Boussinesq's: the acceleration is g [1 − β (T − T_ref)]. The pressure's datum bears the weight of fluid at a neutral
/// temperature, which may change with the height, so that the lattice is left with what moves the fluid.
struct Buoyancy {
  Point per_degree;  ///< −β g
  int axis = 0;      ///< Of the height.
  std::vector<double>
      neutral;       ///< For each half of a cell of the finest level, from one end of that axis to the other.
  double speed = 0;  ///< The highest that it is expected to cause.
};

struct Scalars {
  std::vector<Scalar> all;  ///< The temperature comes first.
  std::optional<Buoyancy> buoyancy;
};

inline std::span<const Scalar> scalars_of(const FlowCase& flow) {
  return flow.scalars ? flow.scalars->all : std::span<const Scalar>();
}

inline const Scalar* temperature_of(const FlowCase& flow) {
  return flow.scalars && flow.scalars->all.front().is_temperature ? flow.scalars->all.data() : nullptr;
}

/// Whether fluid may cross a boundary.
inline bool passes_fluid(const FlowCase& flow, int boundary) {
  if (boundary >= 6) return boundary < boundary_of_body(flow, 0);
  return is_open(flow.faces[boundary].kind) || flow.faces[boundary].kind == FaceKind::velocity;
}

}  // namespace tacit::lbm
