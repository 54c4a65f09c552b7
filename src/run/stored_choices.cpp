#include "run/stored_choices.hpp"

#include <nlohmann/json.hpp>

#include "io/checkpoint_file.hpp"
#include "run/run_output.hpp"

namespace tacit {
namespace {

/// The notes of the newest legible checkpoint, or else the summary of a finished run. Null if there is neither.
Json latest_record(const std::filesystem::path& folder) {
  for (std::vector<std::string> names = checkpoint_names(folder); !names.empty(); names.pop_back()) {
    try {
      return Json::parse(CheckpointFile(folder / names.back()).notes());
    } catch (const std::exception&) {  // the resume itself says what is wrong with it
    }
  }
  Json summary = Json::parse(read_file(folder / "summary.json"), nullptr, false);
  return summary.is_object() && summary["status"] == "finished" ? summary : Json();
}

}  // namespace

Json choices_to_json(const std::vector<Choice>& choices) {
  Json json = Json::object();
  for (const Choice& choice : choices) json[choice.key] = choice.value;
  return json;
}

std::vector<Choice> choices_in(const Json& record, const SolverKind& kind, const CaseFile& file) {
  std::vector<Choice> choices;
  if (!record.contains("choices"))
    return kind.former_defaults != nullptr ? kind.former_defaults(record, file) : choices;
  for (const auto& entry : record["choices"].items()) {
    if (entry.value().is_string()) choices.push_back({entry.key(), entry.value()});
  }
  return choices;
}

std::vector<Choice> stored_choices(const std::filesystem::path& folder, const SolverKind& kind, const CaseFile& file,
                                   const Communicator& world) {
  const Json record = Json::parse(world.broadcast(world.is_root() ? latest_record(folder).dump() : ""));
  return record.is_null() ? std::vector<Choice>{} : choices_in(record, kind, file);
}

std::vector<Choice> assume(const std::vector<Choice>& choices, CaseFile& file) {
  std::vector<Choice> taken;
  for (const Choice& choice : choices) {
    if (file.assume(choice.key, choice.value)) taken.push_back(choice);
  }
  return taken;
}

}  // namespace tacit
