#include "run/row_spacing.hpp"

#include <algorithm>
#include <cmath>

namespace tacit {

void space_default_rows(Timetable& timetable, Index multiple, double step, double updates_per_step) {
  const double nominal_steps = step / timetable.time_step;  // 1 unless steps adapt
  const double steps =
      std::min(static_cast<double>(timetable.last_step) / nominal_steps, static_cast<double>(timetable.most_steps));
  if (timetable.history_setting || steps * updates_per_step < negligible_updates) return;
  const double unit = static_cast<double>(multiple) * nominal_steps;
  timetable.history.steps = unit * std::max(1.0, std::round(timetable.history.steps / unit));
}

}  // namespace tacit
