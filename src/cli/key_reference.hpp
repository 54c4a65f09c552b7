// The keys of a case as docs/case-keys.md describes them. That page is compiled in, so a key is described only once.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tacit {

/// What a key may be given. The head of the page says which of a row's words decide that.
struct KeyType {
  bool flag = false;
  bool number = false;  ///< Or a formula.
  bool text = false;
  bool list = false;
  std::vector<std::string> words;  ///< The choices; of the entries, if `words_are_entries`.
  bool words_are_entries = false;
};

struct KeyRow {
  std::string key;       ///< Dotted. NAME stands for any key.
  std::string solver;    ///< Empty unless the row's section names one.
  std::string fallback;  ///< This and the meaning are Markdown, without links.
  std::string meaning;
  bool required = false;
  KeyType type;
};

/// In the page's order, with a row for each FACE.
const std::vector<KeyRow>& key_rows();

/// The row of one of this solver's keys. A key of another program's solver has none, and may be given anything.
KeyRow key_row(std::string_view solver, std::string_view key);

/// Whether the table at this dotted path is written [[so]].
bool is_list_of_tables(std::string_view path);

/// The page itself.
std::string_view case_keys_page();

}  // namespace tacit
