#include "run/stored_choices.hpp"

#include <nlohmann/json.hpp>

#include "run/stored_run.hpp"

namespace tacit {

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
  const Json record = from_root(world, [&] {
    if (Json notes = stored_notes(folder); !notes.empty()) return notes;
    const Json summary = stored_summary(folder);
    return summary.value("status", "") == "finished" ? summary : Json::object();
  });
  return record.empty() ? std::vector<Choice>{} : choices_in(record, kind, file);
}

std::vector<Choice> assume(const std::vector<Choice>& choices, CaseFile& file) {
  std::vector<Choice> taken;
  for (const Choice& choice : choices) {
    if (file.assume(choice.key, choice.value)) taken.push_back(choice);
  }
  return taken;
}

}  // namespace tacit
