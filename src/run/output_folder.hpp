#pragma once

#include <filesystem>
#include <set>
#include <string>

namespace tacit {

/// A run's folder, as its root rank sees it. A list in the folder says which files are Tacit's, so that
/// starting afresh removes those and nothing else.
class OutputFolder {
 public:
  /// Changes nothing. Throws an InputError if the folder cannot be written, holds results and `force` is not set,
  /// or holds somebody else's file under a name that a run needs.
  OutputFolder(std::filesystem::path path, bool force);

  /// Makes the folder, or empties it of an earlier run's files. Throws an InputError.
  void start_afresh();

  /// Lists a file as Tacit's, makes the folders on the way to it, and returns its path.
  std::filesystem::path claim(const std::string& name);

 private:
  void check_writable() const;
  [[noreturn]] void refuse(const std::string& problem_and_remedy) const;

  std::filesystem::path path_;
  std::set<std::string> claimed_;
};

}  // namespace tacit
