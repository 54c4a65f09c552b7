#include "io/column_names.hpp"

#include <algorithm>
#include <cctype>

#include "core/text.hpp"

namespace tacit {
namespace {

/// Shorter names, such as gxx and gxy, differ by a letter on purpose.
constexpr std::size_t shortest_word = 4;

std::string letters_and_digits(const std::string& name) {
  std::string kept = lower_case(name);
  std::erase_if(kept, [](unsigned char letter) { return letter < 128 && std::isalnum(letter) == 0; });
  return kept;
}

/// Whether so many letters, changed, added, dropped or swapped with the next, make the two alike.
bool differ_by_slips(std::string_view a, std::string_view b, std::size_t slips) {
  while (!a.empty() && !b.empty() && a.front() == b.front()) {
    a.remove_prefix(1);
    b.remove_prefix(1);
  }
  if (a.empty() || b.empty()) return a.size() + b.size() <= slips;
  if (slips == 0) return false;
  const auto after = [&](std::size_t in_a, std::size_t in_b) {
    return differ_by_slips(a.substr(in_a), b.substr(in_b), slips - 1);
  };
  const bool are_swapped = a.size() > 1 && b.size() > 1 && a[0] == b[1] && a[1] == b[0];
  return after(1, 1) || after(1, 0) || after(0, 1) || (are_swapped && after(2, 2));
}

bool is_misspelling(const std::string& heading, const TableColumn& column) {
  const std::string name = letters_and_digits(column.name);
  return differ_by_slips(letters_and_digits(heading), name, std::min<std::size_t>(name.size() / shortest_word, 3));
}

/// Such as "safety", "safety_factor_profile" or "q_profile".
bool is_variation(const std::string& heading, const TableColumn& column) {
  const std::string given = letters_and_digits(heading);
  const std::string name = letters_and_digits(column.name);
  const auto holds = [](const std::string& whole, const std::string& part) {
    return part.size() >= shortest_word && whole.find(part) != std::string::npos;
  };
  const std::string symbol = lower_case(column.symbol);
  return holds(given, name) || holds(name, given) ||
         (!symbol.empty() && (given == symbol || heading.starts_with(symbol + '_')));
}

}  // namespace

const TableColumn* resembled_column(const std::string& heading, const std::vector<std::string>& headings,
                                    const std::vector<TableColumn>& known) {
  const auto is_named = [&](const TableColumn& column) { return lower_case(column.name) == heading; };
  if (std::ranges::any_of(known, is_named)) return nullptr;
  const auto found = std::ranges::find_if(known, [&](const TableColumn& column) {
    const bool is_missing = std::ranges::count(headings, lower_case(column.name)) == 0;
    return is_misspelling(heading, column) || (is_missing && is_variation(heading, column));
  });
  return found == known.end() ? nullptr : &*found;
}

}  // namespace tacit
