#include "run/progress.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "core/text.hpp"

namespace tacit {
namespace {
constexpr const char* erase_line = "\r\x1b[K";
}

Progress::Progress(const Timetable& timetable, Index points, Index first_step)
    : timetable_(timetable),
      points_(static_cast<double>(points)),
      on_terminal_(isatty(STDERR_FILENO) != 0),
      next_report_(on_terminal_ ? 0.2 : 1),
      first_step_(first_step) {}

Progress::~Progress() {
  if (on_terminal_) std::fputs(erase_line, stderr);
}

void Progress::update(Index step) {
  const double now = clock_.seconds();
  if (now < next_report_ && step < timetable_.last_step) return;
  const double done = static_cast<double>(step) / static_cast<double>(timetable_.last_step);
  const double updates_per_second = points_ * static_cast<double>(step - last_step_) / (now - last_report_);
  const std::string line = fmt::format("{:3.0f} %  step {} of {}  t = {:.4g}  {:.1f} M updates/s  {} left", 100 * done,
                                       step, timetable_.last_step, timetable_.time_at(step), updates_per_second / 1e6,
                                       format_duration(now * static_cast<double>(timetable_.last_step - step) /
                                                       static_cast<double>(step - first_step_)));
  fmt::print(stderr, "{}", on_terminal_ ? erase_line + line : line + "\n");
  next_report_ = now + (on_terminal_ ? 0.2 : std::clamp(now / 2, 2.0, 60.0));
  last_report_ = now;
  last_step_ = step;
}

}  // namespace tacit
