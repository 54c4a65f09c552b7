#include "run/checkpoints.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/errors.hpp"
#include "io/checkpoint_file.hpp"
#include "run/stored_choices.hpp"

namespace tacit {
namespace {

Timetable continued(Timetable timetable, const Json& notes) {
  const Index first_averaged = notes.at("first_averaged_step");
  if (!timetable.history_setting) timetable.history.steps = notes.at("history_steps");
  if (!timetable.average_setting) timetable.first_averaged_step = first_averaged;
  const double first_sample = std::min<double>(timetable.time_at(first_averaged), notes.at("time"));
  if (timetable.time_at(timetable.first_averaged_step) < first_sample) {
    timetable.average_setting.refuse(fmt::format(
        "lies before the samples that the checkpoint holds; give {:.10g} or more, or start afresh with --force",
        first_sample));
  }
  return timetable;
}

}  // namespace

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
  candidates_ = Json::parse(world_.broadcast(world_.is_root() ? Json(checkpoint_names(output_.path())).dump() : ""))
                    .get<std::vector<std::string>>();
  if (candidates_.empty()) return plan_.solver.timetable;
  Json notes;
  while (!survives([&] { notes = Json::parse(CheckpointFile(newest()).notes()); })) {
  }
  world_.agree_on_input([&] {
    plan_.require_same_files_as(notes.at("input_files").get<FileHashes>(), newest().string());
    plan_.require_same_state_as(notes.at("case"), notes, newest().string());
  });
  return continued(plan_.solver.timetable, notes);
}

bool Checkpoints::load(const std::vector<GlobalArray>& arrays) {
  std::vector<std::uint64_t> errors(arrays.size());
  const auto read = [&] {
    const CheckpointFile file(newest());
    for (std::size_t n = 0; n < arrays.size(); ++n) {
      if (arrays[n].auxiliary && !file.holds(arrays[n])) continue;
      errors[n] = file.read(arrays[n], true) - (world_.is_root() ? file.checksum(arrays[n]) : 0);
    }
  };
  if (!survives(read)) return false;
  for (std::uint64_t& error : errors) error = world_.sum(error);
  return survives([&] {
    for (std::size_t n = 0; n < arrays.size(); ++n) {
      if (errors[n] != 0) throw std::runtime_error(arrays[n].name + " fails its checksum");
    }
  });
}

std::optional<RunRecord> Checkpoints::restore(Solver& solver) {
  while (!candidates_.empty()) {
    Json notes;
    if (!survives([&] { notes = Json::parse(CheckpointFile(newest()).notes()); })) continue;
    solver.expect(notes.at("solver"));
    if (!load(solver.state(notes.at("step")))) continue;
    if (!notes.contains("choices")) mark_as_from_first_release(notes.at("solver"));
    warnings_.recall(notes.value("warnings", std::vector<std::string>{}));
    solver.resume(notes.at("step"), notes.at("solver"), plan_.has_same_physics_as(notes.at("case")));
    kept_ = candidates_;
    return RunRecord{.steps = notes.at("step"), .seconds = notes.at("seconds").get<RunRecord::Seconds>()};
  }
  return std::nullopt;
}

void Checkpoints::save(Solver& solver, const RunRecord& record, const Timetable& timetable) {
  const Json notes{{"version", TACIT_VERSION},
                   {"step", record.steps},
                   {"time", instant_of(solver, record.steps, timetable).time},
                   {"case", plan_.text},
                   {"choices", choices_to_json(plan_.solver.choices)},
                   {"warnings", warnings_.texts()},
                   {"input_files", plan_.input_files},
                   {"history_steps", timetable.history.steps},
                   {"first_averaged_step", timetable.first_averaged_step},
                   {"seconds", slowest(record.seconds, world_)},
                   {"solver", solver.notes(record.steps)}};
  const std::string name = fmt::format("{}{:013}.hdf", checkpoint_name_start, record.steps);
  output_.synchronise_history();
  // A warning may quote a path that is not UTF-8.
  const std::string text = world_.is_root() ? notes.dump(-1, ' ', false, Json::error_handler_t::replace) : "";
  write_checkpoint_file(output_.claim(name), record.steps, text, solver.state(record.steps), world_.handle());

  std::erase(kept_, name);
  kept_.push_back(name);
  kept_.erase(kept_.begin(), kept_.end() - std::min<std::ptrdiff_t>(2, std::ssize(kept_)));
  output_.remove_files([&](const std::string& file) {
    return file.starts_with(checkpoint_name_start) && std::count(kept_.begin(), kept_.end(), file) == 0;
  });
}

}  // namespace tacit
