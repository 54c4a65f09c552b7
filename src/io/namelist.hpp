// Fortran namelists, in any letter case: groups from &name to &end or /, with lists, repeat counts and comments.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tacit {

/// Keys are asked for as "group.key", in lower case. All its errors are InputErrors that name file, line and key.
class Namelist {
 public:
  /// Refuses a key or a group that is given twice, except `repeatable_group`, of which the last counts.
  Namelist(std::string_view text, std::string file_name, std::string_view repeatable_group = {});

  bool has(const std::string& key) const { return entries_.contains(key); }
  std::vector<std::string> keys() const;

  void require_one_value(const std::string& key) const;
  /// A reader without a fallback refuses a key that is missing.
  std::vector<double> numbers(const std::string& key) const;
  double number(const std::string& key, std::optional<double> fallback = {}) const;
  bool flag(const std::string& key, bool fallback) const;
  /// In lower case, without quotes.
  std::string word(const std::string& key, const std::optional<std::string>& fallback = {}) const;

  /// "gkvp_namelist:12: &rotat gamma_e = 0.1 " followed by the problem, a semicolon and the remedy.
  [[noreturn]] void refuse(const std::string& key, std::string_view problem_and_remedy) const;

 private:
  struct Entry {
    int line;
    std::vector<std::string> values;
  };

  void open_group(const std::string& name, int line, bool repeatable);
  Entry& add_entry(const std::string& key, int line);
  const std::vector<std::string>& values_of(const std::string& key) const;
  [[noreturn]] void refuse_line(int line, std::string_view problem_and_remedy) const;

  std::string file_name_;
  std::map<std::string, int> group_lines_;
  std::map<std::string, Entry> entries_;
};

}  // namespace tacit
