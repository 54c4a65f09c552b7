#pragma once

#include "core/stopwatch.hpp"
#include "run/run_settings.hpp"

namespace tacit {

/// Tells on standard error how far a run has come: in one line that is redrawn on a terminal,
/// and in plain lines, ever more seldom, in a log.
class Progress {
 public:
  Progress(const Timetable& timetable, Index points, Index first_step);
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  void update(Index step);

 private:
  const Timetable& timetable_;
  double points_;
  bool on_terminal_;
  Stopwatch clock_;
  double next_report_ = 0;
  double last_report_ = 0;
  Index first_step_;
  Index last_step_ = first_step_;
};

}  // namespace tacit
