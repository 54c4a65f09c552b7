#include "run/run.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "run/continuation.hpp"
#include "run/stored_run.hpp"
#include "run/time_loop.hpp"
#include "run/verdict.hpp"

namespace tacit {
namespace {

EarlierResults earlier_results(const RunOptions& options) {
  if (options.resume) return EarlierResults::resumed;
  return options.force ? EarlierResults::replaced : EarlierResults::refused;
}

/// The summary of the run in the folder, if that has finished and is not to go on.
std::optional<Json> finished_run(const std::filesystem::path& folder, const CasePlan& plan, const Communicator& world) {
  const Json summary = from_root(world, [&] { return stored_summary(folder); });
  if (summary.value("status", "") != "finished") return std::nullopt;
  world.agree_on_input([&] { require_same_state(plan, summary, summary, folder, folder.string()); });
  if (end_was_raised(plan.identity, plan.solver.timetable, summary, folder.string())) return std::nullopt;
  return summary;
}

void recall_finished_run(const Json& summary, const RunOptions& options) {
  fmt::print("The run in {} has finished already. To go further, raise time.end or time.steps.\n{}",
             options.output.string(), describe_verdict(summary));
  if (!std::filesystem::exists(options.output / "report.html")) options.write_report(options.output);
}

Json list_of_plots(const CasePlan& plan, const Timetable& timetable) {
  Json plots{{"tacit_format", "plots"},
             {"format_version", {1, 0}},
             {"solver", plan.kind.name},
             {"title", plan.settings.title},
             {"average_from", timetable.time_at(timetable.first_averaged_step)},
             {"facts", Json::array()}};
  const Index last_step = timetable.adaptive ? timetable.most_steps : timetable.last_step;
  if (last_step != never) plots["last_step"] = last_step;
  if (timetable.last_step != never) plots["end_time"] = timetable.time_at(timetable.last_step);
  for (const auto& [heading, fact] : plan.solver.facts) plots["facts"].push_back(Json::array({heading, fact}));
  if (plan.solver.plots) plots.update(plan.solver.plots());
  return plots;
}

void start(Solver& solver, std::filesystem::path from, const CasePlan& plan, const Communicator& world) {
  if (from.empty()) return solver.start();
  world.agree_on_input([&] {
    if (std::error_code unseen; std::filesystem::is_regular_file(from, unseen)) return;
    const std::vector<std::string> found = snapshot_files(plan.solver.snapshots).found_in(from);
    if (found.empty()) {
      throw InputError(
          fmt::format("--start-from {}: there is no snapshot; name a run's folder, or a file in its fields/",
                      printable(from.string(), 400)));
    }
    from /= found.back();
  });
  solver.start_from(from);
}

}  // namespace

RunEnd run_case(const CasePlan& plan, const RunOptions& options, Hardware& hardware) {
  const Stopwatch setup_clock;
  const Communicator& world = hardware.ranks;
  const bool talks = world.is_root() && !options.quiet;
  RunOutput output(options.output, earlier_results(options), plan, world);
  if (!options.force && output.owns("scan.json")) refuse_folder(options.output, "holds a scan");
  if (const std::optional<Json> summary = options.resume ? finished_run(options.output, plan, world) : std::nullopt) {
    if (world.is_root()) recall_finished_run(*summary, options);
    return RunEnd::finished;
  }
  Warnings warnings = hardware.warnings;
  Checkpoints checkpoints(output, plan, warnings, world);
  const Timetable timetable = options.resume ? checkpoints.look_for_earlier() : plan.solver.timetable;
  if (talks) fmt::print(stderr, "{}", plan.description());
  warnings.add_all(plan.solver.warnings);

  std::unique_ptr<Solver> solver = plan.solver.make_solver(hardware, timetable);
  const std::optional<RunRecord> restored = checkpoints.restore(*solver, timetable);
  if (!restored) start(*solver, options.start_from, plan, world);
  if (options.resume && !restored && world.is_root() && std::filesystem::exists(options.output / "history.csv"))
    warnings.add(options.output.string() + " has no checkpoint, so the run starts from the beginning");
  if (restored && talks)
    fmt::print(stderr, "Resuming at step {}, t = {:.6g}\n", restored->steps,
               instant_of(*solver, restored->steps, timetable).time);
  EngineOptions replaying = plan.settings.engine;
  replaying.slowest = [&](double seconds) { return world.max(seconds); };
  auto engine = std::make_unique<Engine>([&](Recorder& step) { solver->record_step(step); }, hardware.pool,
                                         hardware.gpu.get(), replaying);

  // Only now is the folder changed, so that a case that is refused during set-up costs no earlier results.
  output.keep_inputs(options.sibling);
  output.start(restored ? std::optional(restored->steps) : std::nullopt, list_of_plots(plan, timetable));
  RunRecord record = restored.value_or(RunRecord{});
  record.seconds["setup"] += setup_clock.seconds();
  world.barrier();
  constexpr std::size_t traced_tasks = 50'000;  // a few megabytes of JSON for each rank
  engine->start_trace(options.trace ? traced_tasks : 0);
  record =
      TimeLoop({*solver, *engine, output, checkpoints, warnings}, plan.settings, timetable, world).run(record, talks);

  output.write_traces(*engine->trace(), options.trace);
  const Json summary = summarise(record, plan, timetable, *solver, hardware, warnings);
  output.write_summary(summary);
  // The report needs memory of its own.
  engine.reset();
  solver.reset();
  if (world.is_root()) options.write_report(options.output);
  if (record.failure) throw RunError(*record.failure);
  if (world.is_root())
    fmt::print("{}Results are in {}; open its report.html\n", closing_words(summary), options.output.string());
  return record.reason_to_stop ? RunEnd::stopped : RunEnd::finished;
}

}  // namespace tacit
