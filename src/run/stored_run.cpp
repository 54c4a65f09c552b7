#include "run/stored_run.hpp"

#include <nlohmann/json.hpp>

#include "core/errors.hpp"
#include "io/checkpoint_file.hpp"
#include "io/files.hpp"
#include "run/output_names.hpp"

namespace tacit {
namespace {

Json read_object(const std::filesystem::path& path) {
  Json json = Json::parse(read_file(path), nullptr, false);
  return json.is_object() ? json : Json::object();
}

/// It kept the case only in checkpoints, and in case.toml, which may have been edited.
Json case_of_first_release(const std::filesystem::path& folder, const Json& summary) {
  const Json notes = stored_notes(folder);
  const bool is_last = notes.value("step", Index{-1}) == summary.value("steps", Index{-2});
  return {{"case", is_last ? notes.value("case", "") : read_file(folder / "case.toml")},
          {"input_files", notes.value("input_files", Json::object())}};
}

}  // namespace

Json read_own_json(const std::filesystem::path& folder, const std::string& format) {
  Json json = read_object(folder / (format + ".json"));
  return json.value("tacit_format", Json()) == format ? json : Json::object();
}

Json stored_summary(const std::filesystem::path& folder) {
  Json summary = read_object(folder / "summary.json");
  const Json plots = read_own_json(folder, "plots");
  const Json started = plots.contains("case") ? plots : case_of_first_release(folder, summary);
  if (started["case"].get<std::string>().empty()) return Json::object();
  for (const char* key : {"case", "input_files"}) summary[key] = started.at(key);
  summary["has_checkpoint"] = !checkpoint_files().found_in(folder).empty();
  return summary;
}

Json stored_notes(const std::filesystem::path& folder) {
  for (std::vector<std::string> names = checkpoint_files().found_in(folder); !names.empty(); names.pop_back()) {
    try {
      return Json::parse(CheckpointFile(folder / names.back()).notes());
    } catch (const InputError&) {
      throw;
    } catch (const std::exception&) {  // the resume itself says what is wrong with it
    }
  }
  return Json::object();
}

Json from_root(const Communicator& world, const std::function<Json()>& read) {
  std::string text;
  world.agree_on_input([&] {
    if (world.is_root()) text = to_line(read());
  });
  return Json::parse(world.broadcast(text));
}

}  // namespace tacit
