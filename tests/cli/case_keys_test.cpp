#include <gmock/gmock.h>

#include <fstream>
#include <set>

#include "cli/solvers.hpp"

namespace tacit {
namespace {

/// The keys in the first column of the reference's tables. FACE stands for each of the six.
std::set<std::string> documented_keys() {
  std::set<std::string> keys;
  std::ifstream page(TACIT_SOURCE_DIR "/docs/case-keys.md");
  for (std::string line; std::getline(page, line);) {
    if (!line.starts_with("| `")) continue;
    const std::string key = line.substr(3, line.find('`', 3) - 3);
    const std::size_t face = key.find("FACE");
    for (const char* name : {"x_min", "x_max", "y_min", "y_max", "z_min", "z_max"}) {
      keys.insert(face == std::string::npos ? key : std::string(key).replace(face, 4, name));
    }
  }
  return keys;
}

// The reader refuses any key that is not declared, and cannot read one either.
TEST(CaseKeys, TheReferenceListsExactlyThoseThatTheReaderTakes) {
  std::vector<std::string> declared = common_keys();
  for (const SolverKind& solver : solvers()) declared.insert(declared.end(), solver.keys.begin(), solver.keys.end());
  EXPECT_THAT(documented_keys(), testing::UnorderedElementsAreArray(std::set(declared.begin(), declared.end())));
}

}  // namespace
}  // namespace tacit
