#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "io/files.hpp"
#include "run/solver.hpp"

namespace tacit {

/// A table that grows by rows, each of which starts with its step and time. A column keeps its place for good: a new
/// one is added at the right, and a row has nan where it lacks one.
class HistoryFile {
 public:
  /// Keeps the rows before `step`, if the file exists.
  HistoryFile(std::filesystem::path path, Index step);

  void append(const Instant& now, const Table& rows);
  void synchronise() const { tacit::synchronise(path_); }

 private:
  void add_columns(const std::vector<std::string>& names);

  std::filesystem::path path_;
  std::vector<std::string> columns_;
  std::optional<TextFile> file_;
};

}  // namespace tacit
