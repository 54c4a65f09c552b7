#include "io/checkpoint_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <map>
#include <stdexcept>

#include "core/errors.hpp"
#include "io/files.hpp"
#include "io/hdf5.hpp"
#include "io/parallel_writing.hpp"

namespace tacit {
namespace {

using hdf5::Object;

constexpr int major_version = 1;

hdf5::Shape in_file_order(Index3 index, hsize_t components) {
  return {static_cast<hsize_t>(index.z), static_cast<hsize_t>(index.y), static_cast<hsize_t>(index.x), components};
}

hdf5::Shape shape_of(const GlobalArray& array) {
  return array.patchwork ? hdf5::listed_shape(array) : in_file_order(array.size, array.components);
}

hdf5::Selection selection_of(const Box& slab, const GlobalArray& array) {
  if (array.patchwork) return hdf5::listed_cells(slab, array);
  return slab.empty() ? hdf5::Selection{}
                      : hdf5::Selection{in_file_order(slab.lo, 0), in_file_order(slab.size(), array.components)};
}

GlobalArray notes_array(std::string& notes, bool is_owner) {
  GlobalArray array{
      .name = "notes", .long_name = "JSON text", .type = NumberType::u8, .size = {std::ssize(notes), 1, 1}};
  if (is_owner) array.owned = {{{}, array.size}};
  array.read = [&notes](const Box& cells, std::span<double> values) {
    std::copy_n(reinterpret_cast<const unsigned char*>(&notes[cells.lo.x]), values.size(), values.begin());
  };
  array.write = [&notes](const Box& cells, std::span<const double> values) {
    std::copy(values.begin(), values.end(), reinterpret_cast<unsigned char*>(&notes[cells.lo.x]));
  };
  return array;
}

std::uint64_t sum_over(std::uint64_t part, MPI_Comm ranks) {
  MPI_Allreduce(MPI_IN_PLACE, &part, 1, MPI_UINT64_T, MPI_SUM, ranks);
  return part;
}

void write_arrays(const std::filesystem::path& path, Index step, const std::vector<GlobalArray>& arrays,
                  MPI_Comm ranks) {
  const Object file = Object::create_file(path, ranks);
  file.set("tacit_format", "checkpoint");
  file.set("format_version", std::vector{major_version, 0});
  file.set("step", step);
  int rank = 0;
  MPI_Comm_rank(ranks, &rank);
  std::map<const Patchwork*, std::string> box_lists;
  for (const GlobalArray& array : arrays) {
    const Object dataset = file.create_dataset(array.name, hdf5::stored_type(array.type), shape_of(array));
    std::uint64_t checksum = 0;
    for_each_slab_together(array, ranks, [&](const Box& slab, std::span<const double> values) {
      checksum += array.hash(slab, values);
      dataset.write(selection_of(slab, array), values);
    });
    if (array.patchwork) {
      const auto [list, is_new] =
          box_lists.try_emplace(array.patchwork.get(), fmt::format("boxes_{}", box_lists.size()));
      if (is_new) hdf5::write_boxes(file, list->second, array.patchwork->boxes.boxes(), rank == 0);
      dataset.set("boxes", list->second);
    }
    dataset.set("long_name", array.long_name);
    dataset.set("checksum", std::bit_cast<Index>(sum_over(checksum, ranks)));
  }
  file.flush();
}

}  // namespace

void write_checkpoint_file(const std::filesystem::path& path, Index step, const std::string& notes,
                           const std::vector<GlobalArray>& arrays, MPI_Comm ranks) {
  int rank = 0;
  MPI_Comm_rank(ranks, &rank);
  std::string text = notes;
  std::vector<GlobalArray> all = arrays;
  all.push_back(notes_array(text, rank == 0));
  MPI_Bcast(&all.back().size.x, 1, MPI_INT64_T, 0, ranks);
  write_together(path, all, ranks, "the checkpoints before it are whole, so free some space and resume",
                 [&](const std::filesystem::path& temporary) {
                   write_arrays(temporary, step, all, ranks);
                   synchronise(temporary);  // on every node, since each may hold back its own part
                   MPI_Barrier(ranks);
                   // Some MPI libraries lose the error of a failed write.
                   const CheckpointFile written(temporary);
                   for (const GlobalArray& array : all) {
                     if (sum_over(written.read(array, false), ranks) != written.checksum(array) && rank == 0)
                       throw std::runtime_error("it reads back wrong");
                   }
                 });
  if (rank == 0) synchronise(path.parent_path());
}

CheckpointFile::CheckpointFile(const std::filesystem::path& path)
    : file_(std::make_shared<Object>(Object::open_file(path))) {
  const Index version = file_->integer("format_version");
  if (version > major_version) {
    throw InputError(fmt::format("{}: the checkpoint has format {}, which is newer than this program; upgrade Tacit",
                                 path.string(), version));
  }
}

std::string CheckpointFile::notes() const {
  std::string text(file_->open("notes").shape().at(2), ' ');
  const GlobalArray array = notes_array(text, true);
  if (read(array, true) != checksum(array)) throw std::runtime_error("its notes fail their checksum");
  return text;
}

bool CheckpointFile::holds(const GlobalArray& array) const { return file_->has(array.name); }

std::uint64_t CheckpointFile::read(const GlobalArray& array, bool restore) const {
  const Object dataset = file_->open(array.name);
  if (dataset.shape() != shape_of(array)) throw std::runtime_error(array.name + " has the wrong shape");
  std::uint64_t sum = 0;
  std::vector<double> values;
  for (const Box& slab : array.owned_slabs()) {
    values.resize(slab.volume() * array.components);
    dataset.read(selection_of(slab, array), values);
    sum += array.hash(slab, values);
    if (restore) array.write(slab, values);
  }
  return sum;
}

std::uint64_t CheckpointFile::checksum(const GlobalArray& array) const {
  return std::bit_cast<std::uint64_t>(file_->open(array.name).integer("checksum"));
}

}  // namespace tacit
