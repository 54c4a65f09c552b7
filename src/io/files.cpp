#include "io/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <sstream>
#include <stdexcept>
#include <utility>

namespace tacit {

TextFile::TextFile(std::filesystem::path path, std::ios::openmode mode)
    : path_(std::move(path)), stream_(path_, mode | std::ios::binary) {
  check();
}

void TextFile::append(std::string_view text) {
  stream_.write(text.data(), std::ssize(text)).flush();
  check();
}

void TextFile::check() const {
  if (stream_) return;
  throw std::runtime_error(fmt::format("{}: cannot write ({}); check the folder's permissions and free space",
                                       path_.string(), std::strerror(errno)));
}

std::string read_file(const std::filesystem::path& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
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

}  // namespace tacit
