#pragma once

#include "core/stopwatch.hpp"
#include "run/run_settings.hpp"

namespace tacit {

/// Tells on standard error how far a run has come: in one line that is redrawn on a terminal,
/// and in plain lines, ever more seldom, in a log. With TACIT_PROGRESS=lines, the plain lines come as often as
/// on a terminal, for a program that draws a bar from them.
class Progress {
 public:
  Progress(const Timetable& timetable, const Instant& start, double updates);
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  void update(const Instant& now, double updates);
  /// Makes way for other text.
  void erase() const;

 private:
  const Timetable& timetable_;
  bool on_terminal_;
  bool is_watched_;
  Stopwatch clock_;
  double next_report_ = 0;
  double last_report_ = 0;
  double done_at_start_;
  double last_updates_;
};

}  // namespace tacit
