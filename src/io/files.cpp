#include "io/files.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <cstring>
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

std::filesystem::path unfinished(const std::filesystem::path& path) { return path.string() + ".tmp"; }

void replace_file(const std::filesystem::path& path, std::string_view text) {
  TextFile(unfinished(path)).append(text);
  std::filesystem::rename(unfinished(path), path);
}

}  // namespace tacit
