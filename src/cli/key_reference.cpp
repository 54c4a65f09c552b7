#include "cli/key_reference.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <sstream>

namespace tacit {
namespace {

constexpr std::size_t nowhere = std::string::npos;

/// Each text that lies between these two marks, once.
std::vector<std::string> all_between(const std::string& text, std::string_view opening, std::string_view closing) {
  std::vector<std::string> all;
  for (std::size_t start = text.find(opening); start != nowhere; start = text.find(opening, start + closing.size())) {
    start += opening.size();
    const std::string inner = text.substr(start, text.find(closing, start) - start);
    if (std::ranges::count(all, inner) == 0) all.push_back(inner);
    start += inner.size();
  }
  return all;
}

/// "[the box](geometry.md)" becomes "the box".
std::string without_links(std::string text) {
  for (std::size_t middle = text.find("]("); middle != nowhere; middle = text.find("](")) {
    text.erase(middle, text.find(')', middle) + 1 - middle);
    text.erase(text.rfind('[', middle - 1), 1);
  }
  return text;
}

std::vector<std::string> cells_of(const std::string& line) {
  std::vector<std::string> cells;
  std::istringstream row(without_links(line).substr(1));
  for (std::string cell; std::getline(row, cell, '|');) {
    cell.erase(0, cell.find_first_not_of(' '));
    cells.push_back(cell.erase(cell.find_last_not_of(' ') + 1));
  }
  return cells;
}

/// As whole words.
bool mentions(std::string text, const std::vector<std::string>& phrases) {
  std::ranges::replace_if(
      text, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '_'; }, ' ');
  return std::ranges::any_of(
      phrases, [&](const std::string& phrase) { return (" " + text + " ").find(" " + phrase + " ") != nowhere; });
}

KeyType type_of(const KeyRow& row) {
  const auto begins_with = [&](std::string_view start) {
    return row.fallback.starts_with(start) || row.meaning.starts_with(start);
  };
  if (begins_with("`true`") || begins_with("`false`")) return {.flag = true};
  const std::string name = row.key.substr(row.key.rfind('.') + 1);
  if (mentions(name, {"name", "file", "title"}) || row.meaning.starts_with("the name of")) return {.text = true};
  const std::vector<std::string> words = all_between(row.fallback + " " + row.meaning, "`\"", "\"`");
  if (begins_with("which of")) return {.list = true, .words = words, .words_are_entries = true};
  if (begins_with("`[") || name == "center" ||
      mentions(row.meaning, {"list", "vector", "point", "corner", "centre", "one for each"})) {
    return {.number = mentions(row.meaning, {"number", "value", "coordinate", "one or", "one for all"}),
            .list = true,
            .words = words};
  }
  if (begins_with("`\"")) return {.number = words.size() == 1, .words = words};
  return {.number = true};
}

std::vector<KeyRow> for_each_face(const KeyRow& row) {
  const std::size_t face = row.key.find("FACE");
  if (face == nowhere) return {row};
  std::vector<KeyRow> rows;
  for (const char* name : {"x_min", "x_max", "y_min", "y_max", "z_min", "z_max"})
    rows.emplace_back(row).key.replace(face, 4, name);
  return rows;
}

std::vector<KeyRow> read_rows() {
  std::vector<KeyRow> rows;
  std::string solver;
  std::istringstream page{std::string(case_keys_page())};
  for (std::string line; std::getline(page, line);) {
    if (line.starts_with("## ")) solver.clear();
    if (line.starts_with("`solver = ")) solver = all_between(line, "\"", "\"").front();
    if (!line.starts_with("| `")) continue;
    const std::vector<std::string> cells = cells_of(line);
    KeyRow row{all_between(cells.at(0), "`", "`").front(), solver, cells.at(1), cells.at(2), cells[0].ends_with('*')};
    row.type = row.meaning.starts_with("likewise") ? rows.back().type : type_of(row);
    std::ranges::move(for_each_face(row), std::back_inserter(rows));
  }
  return rows;
}

}  // namespace

const std::vector<KeyRow>& key_rows() {
  static const std::vector<KeyRow> rows = read_rows();
  return rows;
}

KeyRow key_row(std::string_view solver, std::string_view key) {
  const auto found = std::ranges::find_if(
      key_rows(), [&](const KeyRow& row) { return row.key == key && (row.solver.empty() || row.solver == solver); });
  if (found != key_rows().end()) return *found;
  return {.key = std::string(key), .type = {.flag = true, .number = true, .list = true}};
}

bool is_list_of_tables(std::string_view path) {
  return case_keys_page().find(fmt::format("`[[{}]]`", path)) != nowhere;
}

}  // namespace tacit
