#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "io/files.hpp"

namespace tacit {

/// The file in an output folder that says which of the others Tacit wrote. A lock on it keeps a second process out.
class FileList {
 public:
  /// Names within the folder, each with the checksum of its text, or with none.
  using Entries = std::map<std::string, std::string>;

  /// Locks the list, if there is one. Throws an InputError if it is in use.
  explicit FileList(const std::filesystem::path& folder);
  ~FileList();
  FileList(const FileList&) = delete;
  FileList& operator=(const FileList&) = delete;

  /// None if the folder has no list.
  std::optional<Entries> read() const;

  bool is_open() const { return log_.has_value(); }
  /// Starts it with these entries, if there is none. It is only ever appended to, so that no kill can spoil it.
  void open(const Entries& entries);
  void add(const std::string& name, const std::string& checksum = "");
  void remove(const std::string& name);

 private:
  void lock(int flags);

  std::filesystem::path path_;
  std::vector<int> locks_;
  std::optional<TextFile> log_;
};

/// Throws an InputError that names the folder.
[[noreturn]] void refuse_folder(const std::filesystem::path& folder, const std::string& problem,
                                const std::string& remedy = "");

}  // namespace tacit
