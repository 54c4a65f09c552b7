#include "io/parallel_writing.hpp"

#include <fmt/format.h>

#include <cmath>
#include <stdexcept>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "io/files.hpp"

namespace tacit {
namespace {

/// Infinite where the file system does not say.
double free_space(const std::filesystem::path& folder) {
  std::error_code unknown;
  const std::filesystem::space_info space = std::filesystem::space(folder, unknown);
  return unknown || space.capacity == 0 ? HUGE_VAL : static_cast<double>(space.available);
}

/// Asked beforehand, since MPI libraries report a full disk badly or not at all.
void require_space(const std::filesystem::path& path, const std::vector<GlobalArray>& arrays, const Communicator& ranks,
                   std::string_view remedy) {
  double needed = 0;
  for (const GlobalArray& array : arrays)
    needed += static_cast<double>(array.cell_count() * array.components * bytes_of(array.type));
  const double available = ranks.max(ranks.is_root() ? free_space(path.parent_path()) : 0);
  if (needed <= available) return;
  throw WriteError(fmt::format("{}: cannot write (the disk is full: it needs {} and has {} of space); {}",
                               path.string(), format_bytes(needed), format_bytes(available), remedy));
}

}  // namespace

void write_together(const std::filesystem::path& path, const std::vector<GlobalArray>& arrays,
                    const Communicator& ranks, std::string_view remedy,
                    const std::function<void(const std::filesystem::path&)>& write) {
  std::error_code ignored;
  if (ranks.is_root()) std::filesystem::remove(unfinished(path), ignored);
  require_space(path, arrays, ranks, remedy);
  try {
    write(unfinished(path));
  } catch (const std::runtime_error& error) {
    std::filesystem::remove(unfinished(path), ignored);
    throw std::runtime_error(fmt::format("{}: cannot write ({}); {}", path.string(), error.what(), remedy));
  }
  ranks.barrier();
  if (ranks.is_root()) std::filesystem::rename(unfinished(path), path);
}

void synchronise_together(const std::filesystem::path& path, const Communicator& ranks) {
  const Communicator node = ranks.node();
  node.barrier();
  if (node.is_root()) synchronise(path);  // a node holds back its ranks' writes in one cache
  ranks.barrier();
}

}  // namespace tacit
