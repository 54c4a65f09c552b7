#include "io/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <stdexcept>
#include <utility>

namespace tacit {
namespace {

[[noreturn]] void fail_to_write(const std::filesystem::path& path, std::string_view cause) {
  throw std::runtime_error(
      fmt::format("{}: cannot write ({}); check the folder's permissions and free space", path.string(), cause));
}

}  // namespace

TextFile::TextFile(std::filesystem::path path, std::ios::openmode mode)
    : path_(std::move(path)), stream_(path_, mode | std::ios::binary) {
  check();
}

void TextFile::append(std::string_view text) {
  stream_.write(text.data(), std::ssize(text)).flush();
  check();
}

void TextFile::replace_end(std::size_t bytes, std::string_view text) {
  stream_.seekp(-static_cast<std::streamoff>(bytes), std::ios::end);
  append(text);
}

void TextFile::check() const {
  if (!stream_) fail_to_write(path_, std::strerror(errno));
}

void require_read_or_absent(const std::filesystem::path& path, int error) {
  if (error == 0 || error == ENOENT || error == ENOTDIR || error == EISDIR) return;
  throw std::runtime_error(fmt::format("{}: cannot read ({}); nothing is lost, so try again once it can be read",
                                       path.string(), std::strerror(error)));
}

bool is_taken(const std::filesystem::path& path) {
  std::error_code error;
  const bool exists = std::filesystem::exists(std::filesystem::symlink_status(path, error));
  if (error != std::errc::permission_denied) require_read_or_absent(path, error.value());
  return exists;
}

void read_in_chunks(const std::filesystem::path& path, const std::function<void(std::string_view)>& take) {
  std::ifstream file(path, std::ios::binary);
  for (std::string chunk(1 << 16, ' '); file.read(chunk.data(), std::ssize(chunk)).gcount() > 0;)
    take(std::string_view(chunk).substr(0, file.gcount()));
  if (!file.eof()) require_read_or_absent(path, errno);
}

std::string read_file(const std::filesystem::path& path) {
  std::string text;
  read_in_chunks(path, [&](std::string_view chunk) { text += chunk; });
  return text;
}

void synchronise(const std::filesystem::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const int error = descriptor < 0 || fsync(descriptor) != 0 ? errno : 0;
  if (descriptor >= 0) close(descriptor);
  // Some file systems cannot do this for a folder.
  if (error != 0 && error != EINVAL)
    throw std::runtime_error(fmt::format("{}: {}", path.string(), std::strerror(error)));
}

std::filesystem::path unfinished(const std::filesystem::path& path) { return path.string() + ".tmp"; }

void replace_file(const std::filesystem::path& path, std::string_view text) {
  TextFile(unfinished(path)).append(text);
  std::filesystem::rename(unfinished(path), path);
}

void copy_whole(const std::filesystem::path& from, const std::filesystem::path& to) {
  std::error_code error;
  std::filesystem::remove(unfinished(to), error);
  if (!std::filesystem::copy_file(from, unfinished(to), error)) fail_to_write(to, error.message());
  synchronise(unfinished(to));
  std::filesystem::rename(unfinished(to), to);
}

bool break_hard_link(const std::filesystem::path& path) {
  const bool is_linked = std::filesystem::hard_link_count(path) > 1;
  if (is_linked) copy_whole(path, path);
  return is_linked;
}

}  // namespace tacit
