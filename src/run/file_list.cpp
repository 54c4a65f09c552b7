#include "run/file_list.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <sstream>

#include "core/errors.hpp"
#include "core/text.hpp"

namespace tacit {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view first_line = "tacit file list 1";
constexpr char removal_mark = '-';

std::string line_of(const std::string& name, const std::string& checksum) {
  return checksum.empty() ? name + "\n" : fmt::format("{}\t{}\n", name, checksum);
}

}  // namespace

void refuse_folder(const fs::path& folder, const std::string& problem, const std::string& remedy) {
  throw InputError(fmt::format("{}: the output folder {}; {}{}choose another folder with --output",
                               printable(folder.string(), 400), problem, remedy, remedy.empty() ? "" : ", or "));
}

FileList::FileList(const fs::path& folder) : path_(folder / ".tacit-files") {
  if (is_taken(path_)) lock(0);
}

FileList::~FileList() {
  for (const int descriptor : locks_) close(descriptor);
}

// Unlike flock, fcntl's locks hold across the nodes of a parallel file system. The system releases them however the
// process ends. On a file system without locks, the run goes without.
void FileList::lock(int flags) {
  const int descriptor = ::open(path_.c_str(), O_RDWR | O_CLOEXEC | flags, 0666);
  if (descriptor < 0 && errno != EEXIST)
    refuse_folder(path_.parent_path(), fmt::format("cannot be written ({})", std::strerror(errno)));
  const flock whole_file{.l_type = F_WRLCK, .l_whence = SEEK_SET};
  if (descriptor < 0 || (fcntl(descriptor, F_OFD_SETLK, &whole_file) != 0 && (errno == EAGAIN || errno == EACCES))) {
    if (descriptor >= 0) close(descriptor);
    refuse_folder(path_.parent_path(), "is in use by another run", "wait for that to end");
  }
  locks_.push_back(descriptor);
}

std::optional<FileList::Entries> FileList::read() const {
  std::istringstream lines(read_file(path_));
  std::string line;
  if (!std::getline(lines, line) || lines.eof()) return std::nullopt;
  if (line.starts_with("tacit file list ") && line != first_line)
    refuse_folder(path_.parent_path(), "was written by a newer Tacit", "upgrade this one");
  Entries entries;
  while (std::getline(lines, line) && !lines.eof()) {  // a full disk may have cut the last line short
    const std::size_t tab = line.find('\t');
    if (line.starts_with(removal_mark)) {
      entries.erase(line.substr(1));
    } else {
      entries[line.substr(0, tab)] = tab == std::string::npos ? "" : line.substr(tab + 1);
    }
  }
  return entries;
}

void FileList::open(const Entries& entries) {
  if (locks_.empty()) lock(O_CREAT | O_EXCL);
  if (break_hard_link(path_)) lock(0);
  const std::size_t whole_lines = read_file(path_).rfind('\n') + 1;
  fs::resize_file(path_, whole_lines);
  log_.emplace(path_, std::ios::app);
  if (whole_lines > 0) return;
  std::string text = fmt::format("{}\n", first_line);
  for (const auto& [name, checksum] : entries) text += line_of(name, checksum);
  log_->append(text);
}

void FileList::add(const std::string& name, const std::string& checksum) { log_->append(line_of(name, checksum)); }

void FileList::remove(const std::string& name) { log_->append(removal_mark + name + "\n"); }

}  // namespace tacit
