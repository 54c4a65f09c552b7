#include "io/namelist.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <utility>

#include "core/errors.hpp"
#include "core/text.hpp"

namespace tacit {
namespace {

struct Token {
  /// A word, which starts with & if it opens or closes a group; = or /; or a quoted text with its opening quote.
  std::string text;
  int line;
};

bool is_quote(char c) { return c == '"' || c == '\''; }
bool marks_group(const std::string& word) { return word[0] == '&' || word[0] == '$'; }
bool closes_group(const std::string& word) {
  return word == "/" || (marks_group(word) && (word.size() == 1 || word.substr(1) == "end"));
}

/// Fortran passes over whatever stands between groups.
std::vector<Token> split_into_tokens(std::string_view text) {
  constexpr std::string_view gaps = " \t\r\n,;";
  std::vector<Token> tokens;
  int line = 1;
  bool in_group = false;
  for (std::size_t at = 0, end = 0; at < text.size(); at = std::min(end, text.size())) {
    const char first = text[at];
    end = at + 1;
    line += first == '\n' || (first == '\r' && !text.substr(end).starts_with('\n')) ? 1 : 0;
    if (first == '!') end = text.find_first_of("\r\n", at);
    if (first == '!' || gaps.find(first) != std::string_view::npos || !(in_group || first == '&' || first == '$'))
      continue;
    if (is_quote(first)) {
      end = text.find_first_of(std::string{first, '\n'}, end);
    } else if (first != '=' && first != '/') {
      end = text.find_first_of(std::string(gaps) + "=/!&", end);
    }
    tokens.push_back({lower_case(text.substr(at, end - at)), line});
    if (is_quote(first) && end < text.size() && text[end] == first) ++end;
    in_group = !closes_group(tokens.back().text);
  }
  return tokens;
}

template <class Number>
std::optional<Number> parse_whole(std::string_view text) {
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc{} && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

/// 3*1.0 stands for three values.
void append_value(std::vector<std::string>& values, const std::string& word) {
  constexpr int most_repeats = 100;
  const std::size_t star = word.find('*');
  const int count = star == std::string::npos ? 0 : parse_whole<int>(word.substr(0, star)).value_or(0);
  if (count < 1 || count > most_repeats) return values.push_back(word);
  values.insert(values.end(), count, word.substr(star + 1));
}

}  // namespace

Namelist::Namelist(std::string_view text, std::string file_name) : file_name_(std::move(file_name)) {
  const std::vector<Token> tokens = split_into_tokens(text);
  if (tokens.empty()) refuse_line(1, "there is no group such as &physp; check that the file is a Fortran namelist");
  const Token* group = nullptr;
  Entry* entry = nullptr;
  for (auto token = tokens.begin(); token != tokens.end(); ++token) {
    if (closes_group(token->text)) {
      group = nullptr;
      entry = nullptr;
    } else if (marks_group(token->text)) {
      if (group != nullptr) break;
      group = &*token;
    } else if (group != nullptr && token + 1 != tokens.end() && token[1].text == "=") {
      entry = &(entries_[group->text.substr(1) + "." + token->text] = {token->line});
      ++token;
    } else if (entry == nullptr || token->text == "=") {
      refuse_line(token->line, printable(token->text) + " belongs to no key; write name = value");
    } else {
      append_value(entry->values, token->text);
    }
  }
  if (group != nullptr) refuse_line(group->line, printable(group->text) + " is never closed; end it with / or &end");
}

std::vector<std::string> Namelist::keys() const {
  std::vector<std::string> all;
  all.reserve(entries_.size());
  for (const auto& entry : entries_) all.push_back(entry.first);
  return all;
}

const std::vector<std::string>& Namelist::values_of(const std::string& key) const {
  if (!has(key) || entries_.at(key).values.empty()) refuse(key, "is missing; give it a value");
  return entries_.at(key).values;
}

std::vector<double> Namelist::numbers(const std::string& key) const {
  std::vector<double> all;
  for (std::string text : values_of(key)) {
    std::replace(text.begin(), text.end(), 'd', 'e');
    const std::optional<double> value = parse_whole<double>(text.substr(text.starts_with('+') ? 1 : 0));
    if (!value || !std::isfinite(*value)) refuse(key, "is not a number; write one such as 1.4d0");
    all.push_back(*value);
  }
  return all;
}

double Namelist::number(const std::string& key, std::optional<double> fallback) const {
  if (!has(key) && fallback) return *fallback;
  const std::vector<double> all = numbers(key);
  if (all.size() > 1) refuse(key, "has several values; give one, with a decimal point");
  return all.front();
}

bool Namelist::flag(const std::string& key, bool fallback) const {
  if (!has(key)) return fallback;
  const std::string& text = values_of(key).front();
  const char letter = text[text.starts_with('.') ? 1 : 0];
  if (letter != 't' && letter != 'f') refuse(key, "is not a logical; write .true. or .false.");
  return letter == 't';
}

std::string Namelist::word(const std::string& key, const std::optional<std::string>& fallback) const {
  if (!has(key) && fallback) return *fallback;
  const std::string& text = values_of(key).front();
  return text.substr(0, text.find_last_not_of(' ') + 1).substr(is_quote(text[0]) ? 1 : 0);
}

void Namelist::refuse(const std::string& key, std::string_view problem_and_remedy) const {
  std::string name = "&" + key;
  name[name.find('.')] = ' ';
  if (!has(key)) throw InputError(fmt::format("{}: {} {}", file_name_, printable(name), problem_and_remedy));
  std::vector<std::string> values = entries_.at(key).values;
  for (std::string& value : values) value += is_quote(value[0]) ? value.substr(0, 1) : "";
  refuse_line(entries_.at(key).line,
              fmt::format("{} = {} {}", printable(name), printable(fmt::format("{}", fmt::join(values, ", "))),
                          problem_and_remedy));
}

void Namelist::refuse_line(int line, std::string_view problem_and_remedy) const {
  throw InputError(fmt::format("{}:{}: {}", file_name_, line, problem_and_remedy));
}

}  // namespace tacit
