#pragma once

#include <filesystem>
#include <functional>
#include <set>
#include <string>

namespace tacit {

/// The folder of a run or a scan, as its root rank sees it. A list in the folder says which files are Tacit's, so that
/// nothing else is ever removed. A lock on that list keeps a second process out.
class OutputFolder {
 public:
  /// Changes nothing. Throws an InputError if the folder cannot be written, is in use, holds results that it may not,
  /// or holds somebody else's file under a name that a run needs.
  OutputFolder(std::filesystem::path path, bool may_hold_results);
  ~OutputFolder();
  OutputFolder(const OutputFolder&) = delete;
  OutputFolder& operator=(const OutputFolder&) = delete;

  /// Makes the folder if need be, before the first change. Throws an InputError.
  void open();

  /// Lists a file as Tacit's, makes the folders on the way to it, and returns its path.
  std::filesystem::path claim(const std::string& name);

  /// Of the files on the list.
  void remove(const std::function<bool(const std::string& name)>& unwanted);

 private:
  void check_writable() const;
  void lock(int flags);
  [[noreturn]] void refuse(const std::string& problem_and_remedy) const;

  std::filesystem::path path_;
  std::set<std::string> claimed_;
  int lock_ = -1;
};

}  // namespace tacit
