#include "run/progress.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "core/text.hpp"

namespace tacit {
namespace {

constexpr const char* erase_line = "\r\x1b[K";

bool lines_are_asked_for() {
  const char* style = std::getenv("TACIT_PROGRESS");
  return style != nullptr && std::string_view(style) == "lines";
}

}  // namespace

Progress::Progress(const Timetable& timetable, const Instant& start, double updates)
    : timetable_(timetable),
      on_terminal_(isatty(STDERR_FILENO) != 0 && !lines_are_asked_for()),
      is_watched_(on_terminal_ || lines_are_asked_for()),
      next_report_(is_watched_ ? 0.2 : 1),
      done_at_start_(timetable.share_done(start)),
      last_updates_(updates) {}

Progress::~Progress() { erase(); }

void Progress::erase() const {
  if (on_terminal_) std::fputs(erase_line, stderr);
}

void Progress::update(const Instant& now, double updates) {
  const double seconds = clock_.seconds();
  if (seconds < next_report_ && !timetable_.is_over(now)) return;
  const double done = timetable_.share_done(now);
  // A share that the solver gives says little of the time.
  const std::string left = done > done_at_start_ + 1e-6 && now.share_done == 0
                               ? format_duration(seconds * (1 - done) / (done - done_at_start_)) + " left"
                               : "";
  std::string line = fmt::format("{:3.0f} %", 100 * done);
  if (updates > 0) {
    line += fmt::format("  step {}{}  t = {:.4g}  {:.1f} M updates/s  {}", now.step,
                        timetable_.adaptive ? "" : fmt::format(" of {}", timetable_.last_step), now.time,
                        (updates - last_updates_) / (seconds - last_report_) / 1e6, left);
  }
  fmt::print(stderr, "{}", on_terminal_ ? erase_line + line : line + "\n");
  next_report_ = seconds + (is_watched_ ? 0.2 : std::clamp(seconds / 2, 2.0, 60.0));
  last_report_ = seconds;
  last_updates_ = updates;
}

}  // namespace tacit
