#include "run/run_settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/text.hpp"

namespace tacit {
namespace {

constexpr Index step_limit = 1'000'000'000'000;

}  // namespace

Index step_reaching(double steps) {
  return steps < static_cast<double>(step_limit) ? static_cast<Index>(std::ceil(steps * (1 - 1e-13) - 1e-9)) : never;
}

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
          "execution.pipeline_depth",
          "execution.collectives",
          "execution.gpu_aware_mpi",
          "execution.cache_bytes",
          "execution.order",
          "execution.seed"};
}

std::vector<std::string> dotted(const KeyTables& tables) {
  std::vector<std::string> keys;
  for (const auto& [table, names] : tables) {
    for (const std::string& name : names) keys.push_back(fmt::format("{}.{}", table, name));
  }
  return keys;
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
  settings.engine.seed = execution["seed"].integer(0, step_limit, 1);
  if (execution["cache_bytes"]) settings.engine.cache_bytes = execution["cache_bytes"].positive();
  const Setting depth = execution["pipeline_depth"];
  if (depth && (depth.node()->kind != CaseNode::Kind::text || lower_case(depth.text()) != "auto"))
    settings.engine.pipeline_depth = depth.integer(1, 1024);
  settings.collectives = execution["collectives"].choice<CollectiveLibrary>(
      {{"mpi", CollectiveLibrary::mpi}, {"tacit", CollectiveLibrary::tacit}}, CollectiveLibrary::mpi);

  settings.engine.device_graphs = execution["graphs"].flag(true);
  settings.gpu_aware_mpi = execution["gpu_aware_mpi"].flag(false);

  settings.wall_limit = file["time"]["wall_limit"].positive(std::numeric_limits<double>::infinity());
  settings.checkpoint_seconds = file["checkpoint"]["every_seconds"].not_negative(1800);
  settings.checkpoint_steps = {static_cast<double>(file["checkpoint"]["every_steps"].integer(0, step_limit, 0))};
  settings.checkpoint_at_end = file["checkpoint"]["at_end"].flag(true);
  return settings;
}

Index Cadence::next_after(Index step) const {
  if (steps <= 0) return never;
  if (steps <= 1) return step + 1;
  double multiple = std::floor((static_cast<double>(step) + offset) / steps) + 1;
  while (step_reaching(multiple * steps - offset) <= step) ++multiple;
  return step_reaching(multiple * steps - offset);
}

bool Timetable::passes(const Instant& now) const {
  return adaptive || std::abs(time_at(now.step) - now.time) <= 1e-9 * now.time;
}

Timetable Timetable::restarted_at(const Instant& now) const {
  Timetable table = *this;
  if (now.step == 0) return table;
  table.restart_step = now.step;
  table.restart_time = now.time;
  table.history.offset = table.fields.offset = table.offset();
  if (!adaptive) table.last_step = std::min(table.step_at(end_time), most_steps);
  const double average_from =
      average_setting.number(adaptive ? time_at(first_averaged_step) : table.time_at(table.last_step) / 2);
  table.first_averaged_step = table.step_at(std::max(average_from, now.time));
  return table;
}

double Timetable::share_done(const Instant& now) const {
  if (is_over(now)) return 1;
  return std::max({now.share_done, static_cast<double>(reached(now)) / static_cast<double>(last_step),
                   static_cast<double>(now.step) / static_cast<double>(most_steps)});
}

bool Timetable::due(const Cadence& cadence, const Instant& now) const {
  if (!adaptive || now.step == 0) return cadence.due(now.step);
  return cadence.next_after(static_cast<Index>(now.previous_time / time_step)) <= reached(now);
}

Index Timetable::steps_free(const Instant& now) const {
  const Index stop = std::min({last_step, history.next_after(reached(now)), fields.next_after(reached(now))});
  if (!adaptive) return stop - now.step;
  // n steps cover at most next_step · (growth^n − 1) / (growth − 1).
  const double ahead = (time_at(stop) - now.time) / now.next_step;
  const double steps = std::log1p(ahead * (step_growth - 1)) / std::log(step_growth);
  return std::clamp<Index>(static_cast<Index>(steps) + 1, 1, most_steps - now.step);
}

Timetable read_timetable(const CaseFile& file, double time_step) {
  const Setting end = file["time"]["end"];
  const Setting steps = file["time"]["steps"];
  if (!end && !steps) end.refuse("is missing; give time.end or time.steps, to say when the run stops");
  const double end_time = end.not_negative(std::numeric_limits<double>::infinity());
  const Index most_steps = steps.integer(0, step_limit, never);
  const Index last_step = std::min(step_reaching(end_time / time_step), most_steps);
  if (last_step == never) {
    end.refuse(fmt::format("is more than {:.0e} steps of {:.3g} away; check its unit", static_cast<double>(step_limit),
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
          .average_setting = average,
          .most_steps = most_steps,
          .end_time = end_time};
}

Timetable read_adaptive_timetable(const CaseFile& file, double longest_step) {
  constexpr double nominal_step = 0x1p-20;
  Timetable table = read_timetable(file, longest_step);  // for the defaults
  const double average_from = table.average_setting.number(table.time_at(table.first_averaged_step));
  const Setting end = file["time"]["end"];
  table.adaptive = true;
  table.time_step = nominal_step;
  table.last_step = table.step_at(table.end_time);
  if (table.last_step == never && table.most_steps == never)
    end.refuse("is beyond 9e5, the limit where steps adapt; check its unit");
  table.first_averaged_step = step_reaching(average_from / nominal_step);
  table.history.steps *= longest_step / nominal_step;
  table.fields.steps *= longest_step / nominal_step;
  return table;
}

}  // namespace tacit
