// Text files. A failure is a std::runtime_error that names the file and the cause.
#pragma once

#include <filesystem>
#include <fstream>
#include <functional>
#include <string>
#include <string_view>

namespace tacit {

/// A file that grows as a run goes on. What is appended is in the file when the call returns.
class TextFile {
 public:
  explicit TextFile(std::filesystem::path path, std::ios::openmode mode = std::ios::trunc);

  void append(std::string_view text);
  /// Writes over the last bytes with no fewer, in one piece. The file must not have been opened with std::ios::app.
  void replace_end(std::size_t bytes, std::string_view text);

 private:
  void check() const;

  std::filesystem::path path_;
  std::ofstream stream_;
};

/// Throws unless `error` is 0 or says that there is no such file, so that a passing fault is not taken for that.
void require_read_or_absent(const std::filesystem::path& path, int error);

/// Whether anything bears this name, even a link that leads nowhere.
bool is_taken(const std::filesystem::path& path);

/// All but the last have the same length. There are none if there is no such file.
void read_in_chunks(const std::filesystem::path& path, const std::function<void(std::string_view)>& take);
/// Empty if there is none.
std::string read_file(const std::filesystem::path& path);

/// Returns once a file, or a folder's list of names, is on the disk.
void synchronise(const std::filesystem::path& path);

/// Where a file is built up before it gets its name.
std::filesystem::path unfinished(const std::filesystem::path& path);

/// Readers see the old contents or the new, never a part.
void replace_file(const std::filesystem::path& path, std::string_view text);
/// Likewise, from another file.
void copy_whole(const std::filesystem::path& from, const std::filesystem::path& to);

/// Before a file is changed in place, so that a copy of its folder that was made of hard links stays as it is.
/// Returns whether it had another name.
bool break_hard_link(const std::filesystem::path& path);

}  // namespace tacit
