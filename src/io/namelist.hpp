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
  Namelist(std::string_view text, std::string file_name);

  bool has(const std::string& key) const { return entries_.contains(key); }
  std::vector<std::string> keys() const;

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

  const std::vector<std::string>& values_of(const std::string& key) const;
  [[noreturn]] void refuse_line(int line, std::string_view problem_and_remedy) const;

  std::string file_name_;
  std::map<std::string, Entry> entries_;
};

}  // namespace tacit
