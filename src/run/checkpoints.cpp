#include "run/checkpoints.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/errors.hpp"
#include "io/checkpoint_file.hpp"
#include "run/continuation.hpp"
#include "run/stored_choices.hpp"
#include "run/stored_run.hpp"

namespace tacit {

Checkpoints::Checkpoints(RunOutput& output, const CasePlan& plan, Warnings& warnings, const Communicator& world)
    : output_(output), plan_(plan), warnings_(warnings), world_(world) {}

bool Checkpoints::survives(const std::function<void()>& read) {
  std::string symptom;
  world_.agree_on_input([&] {
    try {
      read();
    } catch (const InputError&) {
      throw;
    } catch (const gpu::DeviceError&) {
      throw;
    } catch (const std::runtime_error& error) {
      symptom = error.what();
    }
  });
  symptom = world_.first_text(symptom);
  if (symptom.empty()) return true;
  const std::string damage = fmt::format("{}: the checkpoint is damaged ({})", newest().string(), symptom);
  candidates_.pop_back();
  if (candidates_.empty())
    throw InputError(damage + ", and there is none before it; put back a copy, or start afresh with --force");
  warnings_.add(damage + "; using the one before");
  return false;
}

Timetable Checkpoints::look_for_earlier() {
  from_root(world_, [&] { return Json(checkpoint_files().found_in(output_.path())); }).get_to(candidates_);
  if (candidates_.empty()) return plan_.solver.timetable;
  Json notes;
  while (!survives([&] { notes = Json::parse(CheckpointFile(newest()).notes()); })) {
  }
  const Json summary = from_root(world_, [&] { return stored_summary(output_.path()); });
  world_.agree_on_input([&] { require_same_state(plan_, notes, summary, output_.path(), newest().string()); });
  return continued_timetable(plan_, notes, newest().string());
}

bool Checkpoints::load(const std::vector<GlobalArray>& arrays) {
  return survives([&] { read_checkpoint_file(newest(), arrays, world_.handle()); });
}

std::optional<RunRecord> Checkpoints::restore(Solver& solver, const Timetable& timetable) {
  while (!candidates_.empty()) {
    Json notes;
    if (!survives([&] { notes = Json::parse(CheckpointFile(newest()).notes()); })) continue;
    const Index step = notes.at("step");
    if (step < timetable.restart_step) {
      throw InputError(
          fmt::format("{}: the new time step was to start from a later checkpoint, which is damaged; move "
                      "that away, and resume again",
                      newest().string()));
    }
    solver.expect(notes.at("solver"));
    if (!load(solver.state(step))) continue;
    if (!notes.contains("choices")) mark_as_from_first_release(notes.at("solver"));
    warnings_.recall(notes.value("warnings", std::vector<std::string>{}));
    const CaseChanges changes(CaseIdentity::in(notes), plan_.identity);
    solver.resume(step, notes.at("solver"), !changes.bear_on(Bearing::physics) && !timetable.restarts_at(step));
    kept_ = candidates_;
    return RunRecord{.steps = step, .seconds = notes.at("seconds").get<RunRecord::Seconds>()};
  }
  return std::nullopt;
}

void Checkpoints::save(Solver& solver, const RunRecord& record, const Timetable& timetable) {
  const std::string name = checkpoint_files().name(record.steps);
  if (!kept_.empty() && kept_.back() == name && !output_.owns(name)) return;  // resumed from a copy, and still there
  Json notes{{"version", TACIT_VERSION},
             {"step", record.steps},
             {"time", instant_of(solver, record.steps, timetable).time},
             {"choices", choices_to_json(plan_.solver.choices)},
             {"warnings", warnings_.texts()},
             {"seconds", slowest(record.seconds, world_)},
             {"solver", solver.notes(record.steps)}};
  plan_.identity.store_in(notes);
  notes.update(timetable_notes(timetable));
  output_.synchronise_history();
  write_checkpoint_file(output_.claim(name), record.steps, world_.is_root() ? to_line(notes) : "",
                        solver.state(record.steps), world_.handle());

  std::erase(kept_, name);
  kept_.push_back(name);
  kept_.erase(kept_.begin(), kept_.end() - std::min<std::ptrdiff_t>(2, std::ssize(kept_)));
  output_.remove_checkpoints_but(kept_);
}

}  // namespace tacit
