#include "run/continuation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "run/stored_choices.hpp"

namespace tacit {
namespace {

namespace fs = std::filesystem;

constexpr const char* start_afresh = "start afresh with --force or another --output";

[[noreturn]] void refuse_changed_file(const fs::path& file, const std::string& place) {
  throw InputError(fmt::format(
      "{}: the file has changed since the run in {}, and its state cannot bear that; put the earlier file back, or {}",
      printable(file.string(), 400), place, start_afresh));
}

/// Where each file of the stored case is to be read: in the present case, if that has the same contents, or else in
/// the run's own copy. The first release made no copies, and its paths start from the case's folder.
std::map<std::string, fs::path> locate_files(const FileHashes& earlier, const CasePlan& plan,
                                             const fs::path& run_folder, const std::string& place) {
  std::map<std::string, fs::path> paths;
  for (const auto& [name, hash] : earlier) {
    const auto same = std::ranges::find(plan.inputs, hash, &InputFile::hash);
    const auto namesake = std::ranges::find(plan.inputs, fs::path(name).filename(),
                                            [](const InputFile& input) { return input.path.filename(); });
    if (same != plan.inputs.end()) {
      paths[name] = same->path;
    } else if (namesake != plan.inputs.end()) {
      refuse_changed_file(namesake->path, place);
    } else {
      paths[name] = (name == name_of_copy(name, hash) ? run_folder : plan.path.parent_path()) / name;
    }
  }
  return paths;
}

/// Also where the run has been started with this case since, and was killed before its next checkpoint.
bool may_change_step(const CasePlan& plan, const Json& summary) {
  if (summary.empty()) return false;
  const CaseChanges changes(CaseIdentity::in(summary), plan.identity);
  return summary.value("status", "") == "failed" ||
         !(changes.bear_on(Bearing::accuracy) || changes.bear_on(Bearing::physics));
}

/// Refuses an end that was lowered to before the checkpoint, whose results would pass for those of that end.
void require_room(const Timetable& timetable, const Instant& stored, const std::string& place) {
  const bool is_past_the_time = timetable.adaptive ? stored.time > timetable.end_time * (1 + 1e-9)
                                                   : stored.step > timetable.step_at(timetable.end_time);
  if (stored.step <= timetable.most_steps && !is_past_the_time) return;
  throw InputError(fmt::format(
      "{}: the run is past {} already; give {} or more, or {}", place, is_past_the_time ? "time.end" : "time.steps",
      is_past_the_time ? fmt::format("{:.10g}", stored.time) : std::to_string(stored.step), start_afresh));
}

void keep_defaults(Timetable& timetable, const Json& notes, const Instant& stored) {
  if (!timetable.history_setting) timetable.history.steps = notes.at("history_steps");
  const Index first_averaged = notes.at("first_averaged_step");
  const double first_sample = std::min(timetable.time_at(first_averaged), stored.time);
  if (!timetable.average_setting) {
    // A run that was shortened takes its means from its own half, as far as there can be samples.
    timetable.first_averaged_step =
        std::min(first_averaged, std::max(timetable.first_averaged_step, timetable.step_at(first_sample)));
  } else if (timetable.time_at(timetable.first_averaged_step) < first_sample) {
    timetable.average_setting.refuse(fmt::format(
        "lies before the samples that the checkpoint holds; give {:.10g} or more, or start afresh with --force",
        first_sample));
  }
}

}  // namespace

void require_same_state(const CasePlan& plan, const Json& record, const Json& summary, const fs::path& run_folder,
                        const std::string& place) {
  const CaseIdentity stored = CaseIdentity::in(record);
  if (CaseChanges(stored, plan.identity).empty()) return;
  CaseFile earlier(stored.text, place);
  if (lower_case(earlier["solver"].text()) != plan.kind.name)
    throw InputError(fmt::format("{}: the run had another solver; change it back, or {}", place, start_afresh));
  const std::map<std::string, fs::path> paths = locate_files(stored.files, plan, run_folder, place);
  earlier.locate_files(plan.path.parent_path(), paths);
  earlier.forget("execution", "split");  // it is planned for one rank
  assume(choices_in(record, plan.kind, earlier), earlier);
  const RunSettings settings = read_run_settings(earlier);
  const std::vector<StateKey> theirs = plan.kind.state_keys != nullptr
                                           ? plan.kind.state_keys(earlier, settings)
                                           : plan.kind.plan(earlier, settings, 1).state_keys;
  for (const auto& [name, hash] : earlier.files_read()) {
    if (stored.files.contains(name) && stored.files.at(name) != hash) refuse_changed_file(paths.at(name), place);
  }
  const std::vector<StateKey>& ours = plan.solver.state_keys;
  for (std::size_t n = 0; n < std::min(theirs.size(), ours.size()); ++n) {
    if (ours[n].value == theirs[n].value || (ours[n].sets_step && may_change_step(plan, summary))) continue;
    ours[n].setting.refuse(
        fmt::format("differs from the run in {}, which had {}, and its state cannot bear that; change it back, or {}",
                    place, printable(theirs[n].value, 200), start_afresh));
  }
}

bool end_was_raised(const CaseIdentity& identity, const Timetable& timetable, const Json& summary,
                    const std::string& place) {
  const CaseChanges changes(CaseIdentity::in(summary), identity);
  if (changes.empty()) return false;
  const Instant end{summary.value("steps", Index{0}), summary.value("time", 0.0)};
  const bool has_room = !(timetable.passes(end) ? timetable : timetable.restarted_at(end)).is_over(end);
  const auto refuse = [&](std::string_view remedy) {
    throw InputError(fmt::format("{}: the run has finished with {}; {} {}", printable(place, 400),
                                 changes.description(), remedy, start_afresh));
  };
  if (!has_room || !changes.bear_on(Bearing::end)) refuse("raise time.end or time.steps to go on from there, or");
  // Starting again replaces its results, which loses nothing only if they all come back.
  const bool has_other_results =
      changes.bear_on(Bearing::output) || changes.bear_on(Bearing::accuracy) || changes.bear_on(Bearing::physics);
  if (has_other_results && !summary.at("has_checkpoint")) refuse("it has no checkpoint to go on from, so");
  return true;
}

Json timetable_notes(const Timetable& timetable) {
  return {{"history_steps", timetable.history.steps},
          {"first_averaged_step", timetable.first_averaged_step},
          {"restart", {timetable.restart_step, timetable.restart_time}}};
}

Timetable continued_timetable(const CasePlan& plan, const Json& notes, const std::string& place) {
  const CaseChanges changes(CaseIdentity::in(notes), plan.identity);
  const Instant stored{notes.at("step"), notes.at("time")};
  const auto [step, time] = notes.value("restart", std::pair<Index, double>());
  Timetable timetable = plan.solver.timetable.restarted_at({step, time});
  // Neither steps that adapt nor a run that has taken none can show by their time that time.step has changed.
  if (timetable.adaptive || stored.step == step ? changes.has("time.step") : !timetable.passes(stored)) {
    timetable = plan.solver.timetable.restarted_at(stored);
  } else {
    keep_defaults(timetable, notes, stored);
  }
  if (changes.bear_on(Bearing::end)) require_room(timetable, stored, place);
  return timetable;
}

}  // namespace tacit
