#include "io/parallel_writing.hpp"

#include <fmt/format.h>

#include <stdexcept>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "io/files.hpp"

namespace tacit {
namespace {

/// Asked beforehand, since MPI libraries report a full disk badly or not at all.
void require_space(const std::filesystem::path& path, const std::vector<GlobalArray>& arrays, MPI_Comm ranks,
                   std::string_view remedy) {
  double needed = 0;
  for (const GlobalArray& array : arrays)
    needed += static_cast<double>(array.cell_count() * array.components * bytes_of(array.type));
  std::error_code unknown;
  const std::filesystem::space_info space = std::filesystem::space(path.parent_path(), unknown);
  double available = unknown || space.capacity == 0 ? needed : static_cast<double>(space.available);
  MPI_Allreduce(MPI_IN_PLACE, &available, 1, MPI_DOUBLE, MPI_MIN, ranks);
  if (needed <= available) return;
  throw WriteError(fmt::format("{}: cannot write (the disk is full: it needs {} and has {} of space); {}",
                               path.string(), format_bytes(needed), format_bytes(available), remedy));
}

}  // namespace

void write_together(const std::filesystem::path& path, const std::vector<GlobalArray>& arrays, MPI_Comm ranks,
                    std::string_view remedy, const std::function<void(const std::filesystem::path&)>& write) {
  int rank = 0;
  MPI_Comm_rank(ranks, &rank);
  std::error_code ignored;
  if (rank == 0) std::filesystem::remove(unfinished(path), ignored);
  require_space(path, arrays, ranks, remedy);
  try {
    write(unfinished(path));
  } catch (const std::runtime_error& error) {
    std::filesystem::remove(unfinished(path), ignored);
    throw std::runtime_error(fmt::format("{}: cannot write ({}); {}", path.string(), error.what(), remedy));
  }
  MPI_Barrier(ranks);
  if (rank == 0) std::filesystem::rename(unfinished(path), path);
}

void for_each_slab_together(const GlobalArray& array, MPI_Comm ranks,
                            const std::function<void(const Box&, std::span<const double>)>& visit) {
  std::vector<Box> slabs = array.owned_slabs();
  int rounds = static_cast<int>(slabs.size());
  MPI_Allreduce(MPI_IN_PLACE, &rounds, 1, MPI_INT, MPI_MAX, ranks);
  slabs.resize(rounds);
  std::vector<double> values;
  for (const Box& slab : slabs) {
    values.resize(slab.volume() * array.components);
    if (!slab.empty()) array.read(slab, values);
    visit(slab, values);
  }
}

}  // namespace tacit
