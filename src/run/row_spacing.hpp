// How often a history gets a row by default. It follows from the case alone, and never from a clock.
#pragma once

#include "run/run_settings.hpp"

namespace tacit {

/// So many updates take about a tenth of a second, which is less than starting up. What is measured in them is free.
inline constexpr double negligible_updates = 2e7;

/// Unless the case gives output.history_every or the whole run is negligible, puts rows a multiple of so many steps
/// apart. `step` is the longest that is taken.
void space_default_rows(Timetable& timetable, Index multiple, double step, double updates_per_step);

}  // namespace tacit
