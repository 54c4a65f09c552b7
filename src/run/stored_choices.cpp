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
  Json record = world.is_root() ? stored_notes(folder) : Json();
  if (world.is_root() && record.empty()) {
    if (const Json summary = stored_summary(folder); summary.value("status", "") == "finished") record = summary;
  }
  record = broadcast(record, world);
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
