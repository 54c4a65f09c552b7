// The keys that every case has.
#pragma once

#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "graph/engine.hpp"
#include "io/case_file.hpp"

namespace tacit {

inline constexpr Index never = std::numeric_limits<Index>::max();

/// The first step that reaches each multiple of an interval.
struct Cadence {
  double steps = 0;  ///< Between occasions; need not be whole. 0 is never.

  bool due(Index step) const { return steps > 0 && (step == 0 || next_after(step - 1) == step); }
  Index next_after(Index step) const;
};

/// The bits in which the state is stored.
enum class Precision { f16 = 16, f32 = 32, f64 = 64 };

struct RunSettings {
  std::string title;
  Precision precision = Precision::f64;
  EngineOptions engine;
  Setting gpu_aware_mpi;
  double wall_limit = 0;
  double checkpoint_seconds = 0;  ///< 0 is never.
  Cadence checkpoint_steps;
  bool checkpoint_at_end = true;
};

RunSettings read_run_settings(const CaseFile& file);

std::vector<std::string> common_keys();

/// The times of a case, in steps.
struct Timetable {
  double time_step;
  Index last_step;
  Index first_averaged_step;
  Cadence history;  ///< The first and last steps get a row in any case.
  Cadence fields;
  bool fields_at_end;
  // Where these are absent, the default derives from the end of the run as it was at the first start.
  Setting history_setting;
  Setting average_setting;

  double time_at(Index step) const { return static_cast<double>(step) * time_step; }
};

Timetable read_timetable(const CaseFile& file, double time_step);

}  // namespace tacit
