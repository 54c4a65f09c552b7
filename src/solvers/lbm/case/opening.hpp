// A place on a wall, or a disc anywhere, through which fluid enters or leaves.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "io/setting.hpp"
#include "solvers/lbm/case/cross_section.hpp"
#include "solvers/lbm/case/shear_thinning.hpp"
#include "solvers/lbm/case/synthetic_turbulence.hpp"

namespace tacit::lbm {

enum class OpeningKind { flow, pressure, windkessel };

/// A resistance, and behind it a capacitance beside a second resistance (Westerhof et al. 1971).
struct Windkessel {
  double resistance = 0;
  double capacitance = 0;
  double distal_resistance = 0;
  double distal_pressure = 0;
  double start_pressure = 0;  ///< At the capacitance.

  double total_resistance() const { return resistance + distal_resistance; }
};

/// In the case's units, but for its cross-section.
struct Opening {
  std::string name;
  Setting setting;
  Setting mesh;             ///< The table of the body that it is a part of, unless it is a disc.
  std::optional<int> body;  ///< Whose wall ends at it.
  std::shared_ptr<const CrossSection> section;
  Point centre;  ///< In cells. Under gravity its pressure is that at this height, which for a disc is the given one.

  OpeningKind kind = OpeningKind::pressure;
  Formula drive;  ///< Of t: the flow rate into the fluid, or the pressure.
  Windkessel windkessel;
  double start_pressure = 0;  ///< Unless it is given a flow rate.

  std::shared_ptr<const TurbulentInflow> turbulence;
  std::shared_ptr<const ThinningDuct> duct;  ///< If the fluid thins, and the profile is not flat.
  double typical_speed = 0;                  ///< The mean speed whose profile the duct then gives.

  bool takes_any_flow() const { return kind != OpeningKind::flow; }
  Setting drive_setting() const { return setting[kind == OpeningKind::flow ? "flow_rate" : "pressure"]; }
  /// Refuses a value that is not finite.
  double checked_drive(double time);
};

}  // namespace tacit::lbm
