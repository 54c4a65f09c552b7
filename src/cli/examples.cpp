#include "cli/examples.hpp"

#include <fmt/format.h>

#include <map>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "io/case_file.hpp"
#include "io/files.hpp"

namespace tacit {
namespace {

std::map<std::string, std::string> examples() {
  return {
#include "examples.inc"
  };
}

}  // namespace

std::string list_examples() {
  std::string lines;
  for (const auto& [name, text] : examples())
    lines += fmt::format("{:<14} {}\n", name, CaseFile(text, name)["title"].text());
  return lines + "\nCopy one out with `tacit init NAME [DIR]`.\n";
}

std::filesystem::path copy_example(const std::string& name, const std::filesystem::path& folder) {
  const auto all = examples();
  const auto example = all.find(lower_case(name.ends_with(".toml") ? name.substr(0, name.rfind('.')) : name));
  if (example == all.end()) {
    std::vector<std::string> names;
    names.reserve(all.size());
    for (const auto& entry : all) names.push_back(entry.first);
    throw InputError(fmt::format("there is no example called {}; use {}", printable(name),
                                 nearest_word(name, names).value_or(one_of(names))));
  }
  std::filesystem::path path = folder / (example->first + ".toml");
  std::error_code error;
  if (std::filesystem::exists(path, error))
    throw InputError(fmt::format("{}: the file exists already; move it, or name another folder", path.string()));
  if (!folder.empty()) std::filesystem::create_directories(folder, error);
  try {
    TextFile(path).append(example->second);
  } catch (const std::runtime_error& failure) {
    throw InputError(failure.what());
  }
  return path;
}

}  // namespace tacit
