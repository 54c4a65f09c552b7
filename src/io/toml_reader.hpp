// From the text of a case, and the overrides of the command line, to a tree.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace tacit {

inline constexpr std::size_t max_case_bytes = 1 << 20;
inline constexpr int max_case_nesting = 16;
/// In any table, this is the key that names an input.
inline constexpr std::string_view file_key = "file";

struct CaseNode {
  enum class Kind { table, list, text, number, flag, date };

  Kind kind = Kind::table;
  std::string key;  ///< Within its table.
  int line = 0;     ///< 0 if the command line gave it.
  std::string text;
  double number = 0;  ///< A flag is 0 or 1.
  std::vector<CaseNode> children;
  bool assumed = false;  ///< See CaseFile::assume.
  mutable bool read = false;

  const CaseNode* find(std::string_view child_key) const;
  /// As it would be written in the file.
  std::string spelling() const;
};

struct CaseTree {
  CaseNode root;
  std::string text;  ///< With the overrides applied.
};

/// Each override is KEY=VALUE. Throws an InputError.
CaseTree read_toml(const std::string& text, const std::string& file_name, const std::vector<std::string>& overrides);

/// The text of a case whose files have these other names.
std::string rename_files(const std::string& text, const std::map<std::string, std::string>& new_names);

}  // namespace tacit
