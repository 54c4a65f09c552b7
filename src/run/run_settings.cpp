#include "run/run_settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace tacit {
namespace {

constexpr Index most_steps = 1'000'000'000'000;

/// The first whole step at or after `steps`, forgiving the round-off in a quotient of times.
Index step_reaching(double steps) {
  return steps < static_cast<double>(most_steps) ? static_cast<Index>(std::ceil(steps * (1 - 1e-13) - 1e-9)) : never;
}

}  // namespace

std::vector<std::string> common_keys() {
  return {"solver",
          "title",
          "constants.NAME",
          "time.end",
          "time.steps",
          "time.wall_limit",
          "output.history_every",
          "output.fields_every",
          "output.average_from",
          "checkpoint.every_seconds",
          "checkpoint.every_steps",
          "checkpoint.at_end",
          "execution.precision",
          "execution.overlap",
          "execution.graphs",
          "execution.gpu_aware_mpi",
          "execution.cache_bytes",
          "execution.order",
          "execution.seed"};
}

RunSettings read_run_settings(const CaseFile& file) {
  const Setting execution = file["execution"];
  RunSettings settings;
  settings.title = file["title"].text("");
  settings.precision = execution["precision"].choice<Precision>(
      {{"f64", Precision::f64}, {"f32", Precision::f32}, {"f16", Precision::f16}}, Precision::f64);
  settings.engine.overlap = execution["overlap"].flag(true);
  settings.engine.order = execution["order"].choice<ReplayOrder>(
      {{"threaded", ReplayOrder::threaded}, {"serial", ReplayOrder::serial}, {"shuffled", ReplayOrder::shuffled}},
      ReplayOrder::threaded);
  settings.engine.seed = execution["seed"].integer(0, most_steps, 1);
  if (execution["cache_bytes"]) settings.engine.cache_bytes = execution["cache_bytes"].positive();

  settings.engine.device_graphs = execution["graphs"].flag(true);
  settings.gpu_aware_mpi = execution["gpu_aware_mpi"];
  settings.gpu_aware_mpi.flag(false);

  settings.wall_limit = file["time"]["wall_limit"].positive(std::numeric_limits<double>::infinity());
  settings.checkpoint_seconds = file["checkpoint"]["every_seconds"].not_negative(1800);
  settings.checkpoint_steps = {static_cast<double>(file["checkpoint"]["every_steps"].integer(0, most_steps, 0))};
  settings.checkpoint_at_end = file["checkpoint"]["at_end"].flag(true);
  return settings;
}

Index Cadence::next_after(Index step) const {
  if (steps <= 0) return never;
  if (steps <= 1) return step + 1;
  double multiple = std::floor(static_cast<double>(step) / steps) + 1;
  while (step_reaching(multiple * steps) <= step) ++multiple;
  return step_reaching(multiple * steps);
}

Timetable read_timetable(const CaseFile& file, double time_step) {
  const Setting end = file["time"]["end"];
  const Setting steps = file["time"]["steps"];
  if (!end && !steps) end.refuse("is missing; give time.end or time.steps, to say when the run stops");
  const Index last_step =
      std::min(end ? step_reaching(end.not_negative() / time_step) : never, steps.integer(0, most_steps, never));
  if (last_step == never) {
    end.refuse(fmt::format("is more than {:.0e} steps of {:.3g} away; check its unit", static_cast<double>(most_steps),
                           time_step));
  }

  const Setting history = file["output"]["history_every"];
  const Setting fields = file["output"]["fields_every"];
  const Setting average = file["output"]["average_from"];
  constexpr double default_rows = 1000;
  return {.time_step = time_step,
          .last_step = last_step,
          .first_averaged_step = average ? step_reaching(average.not_negative() / time_step) : last_step / 2,
          .history = {history ? std::min(history.not_negative() / time_step, 1e15)
                              : std::max(1.0, std::round(static_cast<double>(last_step) / default_rows))},
          .fields = {fields.not_negative(0) / time_step},
          .fields_at_end = !fields || fields.number() > 0,
          .history_setting = history,
          .average_setting = average};
}

}  // namespace tacit
