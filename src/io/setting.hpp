#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/vec3.hpp"
#include "io/formula.hpp"
#include "io/toml_reader.hpp"

namespace tacit {

/// Of the contents of files, by the names that a case gives them.
using FileHashes = std::map<std::string, std::uint64_t>;

struct CaseContents {
  std::string file_name;
  std::filesystem::path folder;                              ///< Where its paths start.
  std::map<std::string, std::filesystem::path> moved_files;  ///< Those that lie elsewhere, by their names.
  CaseTree tree;
  Constants constants;
  std::vector<std::string> keys;  ///< All that may be read; see CaseFile::allow_keys.
  mutable FileHashes files_read;
};

/// One key of a case, whether it was given or not. Reading it checks it: a reader without a fallback refuses a
/// key that is missing. A Setting stays valid by itself, so that later checks can still blame it.
class Setting {
 public:
  Setting() = default;
  explicit Setting(std::shared_ptr<const CaseContents> contents);

  explicit operator bool() const { return node_ != nullptr; }
  bool is_list() const { return node_ != nullptr && node_->kind == CaseNode::Kind::list; }

  Setting operator[](std::string_view key) const;
  /// The entries of a list; none if it is absent.
  std::vector<Setting> items() const;
  /// The entries of a list that must have so many.
  std::vector<Setting> items(int count) const;
  /// The values of a table, whatever their keys.
  std::vector<Setting> members() const;

  /// Finite. Wherever a number may stand, so may a formula of the constants.
  double number(std::optional<double> fallback = {}) const;
  double positive(std::optional<double> fallback = {}) const;
  double not_negative(std::optional<double> fallback = {}) const;
  Index integer(Index least, Index most, std::optional<Index> fallback = {}) const;
  bool flag(bool fallback) const;
  std::string text(const std::optional<std::string>& fallback = {}) const;
  /// Text that can serve as a file's name and head a column.
  std::string name() const;
  /// Of a file that the case names, which it does from its own folder.
  std::filesystem::path path() const;
  /// Of that file, which is to hold a `kind` of thing and may be gzipped. Refuses one that is unreadable or too large.
  std::string file_contents(std::string_view kind, std::uintmax_t most_bytes) const;
  /// Of what file_contents() gave.
  std::uint64_t file_hash() const { return contents_->files_read.at(text()); }
  /// Counts the file as read, where an earlier reading serves in its place.
  void note_file(std::uint64_t hash) const { contents_->files_read[text()] = hash; }
  /// The components beyond `dimensions` are 0.
  Point point(int dimensions) const;
  Formula formula(const std::vector<std::string>& variables) const;

  /// The value that goes with the word given, in any letter case.
  template <class T>
  T choice(const std::vector<std::pair<std::string, T>>& options, std::optional<T> fallback = {}) const {
    if (!*this && fallback) return *fallback;
    std::vector<std::string> words;
    words.reserve(options.size());
    for (const auto& option : options) words.push_back(option.first);
    return options[choose(words)].second;
  }
  std::size_t choose(const std::vector<std::string>& words) const;

  /// "pipe.toml:14: lattice.velocity = 0.5 " followed by the problem, a semicolon and the remedy.
  std::string remark(std::string_view problem_and_remedy) const;
  /// Throws that as an InputError.
  [[noreturn]] void refuse(std::string_view problem_and_remedy) const;

  const std::string& key() const { return node_->key; }
  /// The dotted path, with the entries of lists left out: the key as the reference lists it.
  const std::string& pattern() const { return pattern_; }
  const CaseNode* node() const { return node_; }

 private:
  Setting child(const CaseNode* node, const std::string& path, const std::string& pattern) const;
  Setting member(std::string_view key) const;
  const CaseNode& require(CaseNode::Kind kind, std::string_view wanted) const;

  std::shared_ptr<const CaseContents> contents_;
  const CaseNode* node_ = nullptr;
  std::string path_;
  std::string pattern_;
  int parent_line_ = 0;
};

}  // namespace tacit
