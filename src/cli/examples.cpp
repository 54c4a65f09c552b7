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

/// By the paths that the examples give them.
std::map<std::string, std::string_view> meshes() {
  using std::string_view_literals::operator""sv;
  return {
#include "meshes.inc"
  };
}

/// Examples may share a mesh, so one that is there already will do.
bool holds_already(const std::filesystem::path& path, std::string_view contents, bool may_be_shared) {
  std::error_code error;
  if (!std::filesystem::exists(path, error)) return false;
  if (may_be_shared && read_file(path) == contents) return true;
  throw InputError(fmt::format("{}: the file exists already; move it, or name another folder", path.string()));
}

void write_new_file(const std::filesystem::path& path, std::string_view contents) {
  std::error_code error;
  if (path.has_parent_path()) std::filesystem::create_directories(path.parent_path(), error);
  try {
    TextFile(path).append(contents);
  } catch (const std::runtime_error& failure) {
    throw InputError(failure.what());
  }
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
  std::map<std::filesystem::path, std::string_view> missing;
  if (!holds_already(path, example->second, false)) missing[path] = example->second;
  for (const auto& [mesh, bytes] : meshes()) {
    const bool is_used = example->second.find('"' + mesh + '"') != std::string::npos;
    if (is_used && !holds_already(folder / mesh, bytes, true)) missing[folder / mesh] = bytes;
  }
  for (const auto& [file, contents] : missing) write_new_file(file, contents);
  return path;
}

}  // namespace tacit
