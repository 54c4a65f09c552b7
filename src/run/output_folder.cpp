#include "run/output_folder.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <fstream>
#include <utility>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "io/files.hpp"

namespace tacit {
namespace {

namespace fs = std::filesystem;

constexpr const char* list_name = ".tacit-files";
constexpr const char* list_heading = "tacit file list 1";
constexpr char removal_mark = '-';  // the list is only ever appended to, so that no kill can spoil it
constexpr const char* choose_another = "choose another folder with --output";

bool stays_inside(const fs::path& name) {
  return name.is_relative() && name.has_filename() && name == name.lexically_normal() && *name.begin() != "..";
}

}  // namespace

OutputFolder::OutputFolder(fs::path path, bool may_hold_results) : path_(std::move(path)) {
  check_writable();
  lock(0);
  std::error_code ignored;
  std::ifstream list(path_ / list_name);
  for (std::string name; std::getline(list, name);) {
    if (name.starts_with("tacit file list ") && name != list_heading) {
      refuse(fmt::format("was written by a newer Tacit; upgrade this one, or {}", choose_another));
    } else if (name.starts_with(removal_mark)) {
      claimed_.erase(name.substr(1));
    } else if (name != list_heading && stays_inside(name)) {
      claimed_.insert(name);
    }
  }
  for (const char* name : {"case.toml", "summary.json", "history.csv", "trace.json", "timeline.json", "plots.json",
                           "scan.json", "report.html", "scan.csv"}) {
    if (fs::exists(path_ / name, ignored) && !claimed_.contains(name)) {
      refuse(fmt::format("holds a {} that Tacit did not write, and that not even --force replaces; move it, or {}",
                         name, choose_another));
    }
  }
  for (const std::string& name : claimed_) {
    if (!may_hold_results && fs::exists(path_ / name, ignored)) {
      refuse(
          fmt::format("holds results already; go on with --resume, replace them with --force, or {}", choose_another));
    }
  }
}

OutputFolder::~OutputFolder() {
  if (lock_ >= 0) close(lock_);
}

// The system releases the lock however the process ends. On a file system without locks, the run goes without.
void OutputFolder::lock(int flags) {
  lock_ = ::open((path_ / list_name).c_str(), O_RDWR | O_CLOEXEC | flags, 0666);
  const bool taken = lock_ < 0 ? errno == EEXIST : flock(lock_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  if (taken) refuse(fmt::format("is in use by another run; wait for that to end, or {}", choose_another));
}

void OutputFolder::check_writable() const {
  std::error_code ignored;
  fs::path existing = fs::absolute(path_);
  while (!fs::exists(existing, ignored) && existing.has_relative_path()) existing = existing.parent_path();
  if (!fs::is_directory(existing, ignored)) {
    refuse(fmt::format("cannot be written, since {} is a file; {}", printable(existing.string(), 400), choose_another));
  }
  // Permissions do not tell about read-only file systems, or about what the superuser cannot do.
  std::string probe = (existing / ".tacit-XXXXXX").string();
  const int descriptor = mkstemp(probe.data());
  if (descriptor < 0) refuse(fmt::format("cannot be written ({}); {}", std::strerror(errno), choose_another));
  close(descriptor);
  fs::remove(probe, ignored);
}

void OutputFolder::open() {
  if (lock_ >= 0) return;
  std::error_code error;
  fs::create_directories(path_, error);
  if (error) refuse(fmt::format("cannot be made ({}); {}", error.message(), choose_another));
  lock(O_CREAT | O_EXCL);
  if (lock_ < 0) refuse(fmt::format("cannot be written ({}); {}", std::strerror(errno), choose_another));
  TextFile(path_ / list_name).append(fmt::format("{}\n", list_heading));
}

void OutputFolder::remove(const std::function<bool(const std::string&)>& unwanted) {
  std::string removals;
  std::erase_if(claimed_, [&](const std::string& name) {
    if (!unwanted(name)) return false;
    std::error_code ignored;
    fs::remove(path_ / name, ignored);
    fs::remove(unfinished(path_ / name), ignored);
    const fs::path folder = fs::path(name).parent_path();
    if (!folder.empty()) rmdir((path_ / folder).c_str());  // if that was its last file
    removals += fmt::format("{}{}\n", removal_mark, name);
    return true;
  });
  TextFile(path_ / list_name, std::ios::app).append(removals);
}

fs::path OutputFolder::claim(const std::string& name) {
  if (claimed_.insert(name).second) {
    TextFile(path_ / list_name, std::ios::app).append(name + "\n");
  }
  fs::create_directories((path_ / name).parent_path());
  return path_ / name;
}

void OutputFolder::refuse(const std::string& problem_and_remedy) const {
  throw InputError(fmt::format("{}: the output folder {}", printable(path_.string(), 400), problem_and_remedy));
}

}  // namespace tacit
