#include <gmock/gmock.h>

#include <set>

#include "cli/key_reference.hpp"
#include "cli/solvers.hpp"
#include "core/errors.hpp"

namespace tacit {
namespace {

// The reader refuses any key that is not declared, and cannot read one either.
TEST(CaseKeys, TheReferenceListsExactlyThoseThatTheReaderTakes) {
  std::vector<std::string> declared = common_keys();
  for (const SolverKind& solver : solvers()) declared.insert(declared.end(), solver.keys.begin(), solver.keys.end());
  std::set<std::string> documented;
  for (const KeyRow& row : key_rows()) documented.insert(row.key);
  EXPECT_THAT(documented, testing::UnorderedElementsAreArray(std::set(declared.begin(), declared.end())));
}

/// As --set names the key, for each entry if it is of a [[list]].
std::vector<std::string> places_of(const std::string& key, const CaseFile& file) {
  const std::string table = key.substr(0, key.find('.'));
  if (!is_list_of_tables(table)) return {key};
  std::vector<std::string> places;
  for (const Setting& entry : file[table].items()) {
    if (entry["name"]) places.push_back(table + "." + entry["name"].text() + key.substr(table.size()));
  }
  return places;
}

/// What the reader asks for when it finds a table in this place; nothing if it does not look there.
std::string wanted_at(const std::string& place, const std::string& path, const SolverKind& solver) {
  const std::string lead = "has the wrong type; give ";
  try {
    const CaseFile file(read_case_text(path), path, {place + "={}"});
    solver.plan(file, read_run_settings(file), 1);
  } catch (const InputError& error) {
    const std::string message = error.what();
    if (message.find(lead) != std::string::npos) return message.substr(message.find(lead) + lead.size());
  }
  return "";
}

bool allows(const KeyType& type, const std::string& wanted) {
  if (wanted.starts_with("true")) return type.flag;
  if (wanted.starts_with("a number")) return type.number;
  if (wanted.starts_with("text")) return type.text || type.number || !type.words.empty();
  if (!wanted.starts_with('"')) return type.list;
  const auto is_wanted = [&](const std::string& word) { return wanted.find('"' + word + '"') != std::string::npos; };
  return std::ranges::all_of(type.words, is_wanted) && std::ranges::count(wanted, '"') == 2 * std::ssize(type.words);
}

class KeyTypes : public testing::TestWithParam<const char*> {};

TEST_P(KeyTypes, TheReferenceWordsEachRowForTheTypeThatTheReaderAsksFor) {
  const std::string path = std::string(TACIT_SOURCE_DIR "/") + GetParam();
  const CaseFile file(read_case_text(path), path);
  const std::vector<SolverKind> all = solvers();
  const SolverKind& solver = *std::ranges::find(all, file["solver"].text(), &SolverKind::name);
  int answers = 0;
  for (const std::vector<std::string>& keys : {common_keys(), solver.keys}) {
    for (const std::string& key : keys) {
      for (const std::string& place : places_of(key, file)) {
        const std::string wanted = wanted_at(place, path, solver);
        if (wanted.empty()) continue;
        ++answers;
        EXPECT_TRUE(allows(key_row(solver.name, key).type, wanted))
            << key << " takes " << wanted << "; the head of docs/case-keys.md says how its row tells that";
      }
    }
  }
  EXPECT_GT(answers, 40);
}

INSTANTIATE_TEST_SUITE_P(CaseKeys, KeyTypes,
                         testing::Values("tests/cases/awkward-3d.toml", "tests/cases/awkward-flux-tube.toml",
                                         "tests/cases/awkward-torus.toml", "examples/cyclone-linear.toml"));

}  // namespace
}  // namespace tacit
