#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "io/setting.hpp"

namespace tacit {

/// Refuses a file that is missing, unreadable or larger than max_case_bytes.
std::string read_input_text(const std::filesystem::path& path, std::string_view what, std::string_view remedy);
std::string read_case_text(const std::filesystem::path& path);

/// A parsed case with its constants worked out. All its errors are InputErrors that name file, line and key.
class CaseFile {
 public:
  CaseFile(const std::string& text, const std::string& file_name, const std::vector<std::string>& overrides = {});

  /// For a stored case. Its paths start from `folder`, apart from those that have `moved`.
  void locate_files(const std::filesystem::path& folder, const std::map<std::string, std::filesystem::path>& moved) {
    contents_->folder = folder;
    contents_->moved_files = moved;
  }

  /// As if this key of this table had not been given. Call it before any is read.
  void forget(std::string_view table, std::string_view key);

  /// Gives a dotted key this value, in TOML, if the case leaves it out, and returns whether it did. The key then reads
  /// like a given one, but is not in text() and need not be read. Call it before any Setting is kept.
  bool assume(std::string_view key, const std::string& value);

  Setting root() const { return Setting(contents_); }
  Setting operator[](std::string_view key) const { return root()[key]; }

  /// The case with its overrides applied.
  const std::string& text() const { return contents_->tree.text; }

  /// Those that keys have named so far.
  const FileHashes& files_read() const { return contents_->files_read; }

  /// Refuses any key but these, suggesting the nearest. They are dotted paths in which the entries of a [[list]]
  /// take no place ("body.radius"), and NAME stands for any key. Call it first: a misspelt key is also a missing one.
  void allow_keys(std::vector<std::string> keys);

  /// Refuses a key that nobody has read, such as the radius of a box. Call it last.
  void refuse_unread_keys() const;

 private:
  void work_out_constants();

  std::shared_ptr<CaseContents> contents_;
};

}  // namespace tacit
