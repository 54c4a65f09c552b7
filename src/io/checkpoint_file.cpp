#include "io/checkpoint_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <map>
#include <optional>
#include <stdexcept>
#include <system_error>

#include "collectives/agreement.hpp"
#include "core/errors.hpp"
#include "io/file_pieces.hpp"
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

hdf5::Selection selection_of(const FilePiece& piece, const GlobalArray& array) {
  if (array.patchwork || piece.cells.empty()) return hdf5::listed_cells(piece.cells, array);
  const Box& box = piece.boxes.front();
  return {in_file_order(box.lo, 0), in_file_order(box.size(), array.components)};
}

std::uint64_t hash_of(const FilePiece& piece, std::span<const double> values, const GlobalArray& array) {
  std::uint64_t sum = 0;
  for (const Box& box : piece.boxes) {
    sum += array.hash(box, values.first(box.volume() * array.components));
    values = values.subspan(box.volume() * array.components);
  }
  return sum;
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

void write_arrays(const Object& file, const std::vector<GlobalArray>& arrays, const Communicator& ranks) {
  std::map<const Patchwork*, std::string> box_lists;
  for (const GlobalArray& array : arrays) {
    const Object dataset = file.create_dataset(array.name, hdf5::stored_type(array.type), shape_of(array));
    std::uint64_t checksum = 0;
    gather_pieces(array, ranks, [&](const FilePiece& piece, std::span<const double> values) {
      checksum += hash_of(piece, values, array);
      dataset.write(selection_of(piece, array), values);
    });
    if (array.patchwork) {
      const auto [list, is_new] =
          box_lists.try_emplace(array.patchwork.get(), fmt::format("boxes_{}", box_lists.size()));
      if (is_new) hdf5::write_boxes(file, list->second, array.patchwork->boxes.boxes(), ranks.is_root());
      dataset.set("boxes", list->second);
    }
    dataset.set("long_name", array.long_name);
    dataset.set("checksum", std::bit_cast<Index>(ranks.sum(checksum)));
  }
}

/// An array's dataset, as one rank reads it.
class CheckedReader {
 public:
  CheckedReader(const Object& file, const GlobalArray& array)
      : array_(array),
        dataset_(file.open(array.name)),
        checksum_(std::bit_cast<std::uint64_t>(dataset_.integer("checksum"))) {
    if (dataset_.shape() != shape_of(array)) throw std::runtime_error(array.name + " has the wrong shape");
  }

  void read(const FilePiece& piece, std::span<double> values) {
    if (piece.cells.empty()) return;
    dataset_.read(selection_of(piece, array_), values);
    hash_ += hash_of(piece, values, array_);
  }

  /// Of what it has read.
  std::uint64_t hash() const { return hash_; }
  std::uint64_t checksum() const { return checksum_; }

 private:
  const GlobalArray& array_;
  Object dataset_;
  std::uint64_t checksum_;
  std::uint64_t hash_ = 0;
};

/// Some MPI libraries lose the error of a failed write.
void read_back(const std::filesystem::path& path, const std::vector<GlobalArray>& arrays, const Communicator& ranks) {
  const Object file = Object::open_file(path);
  std::vector<double> values;
  for (const GlobalArray& array : arrays) {
    CheckedReader reader(file, array);
    for (const FilePiece& piece : own_pieces(array, ranks)) {
      values.resize(piece.cells.size() * array.components);
      reader.read(piece, values);
    }
    if (ranks.sum(reader.hash()) != reader.checksum() && ranks.is_root())
      throw std::runtime_error("it reads back wrong");
  }
}

/// Tells a file that cannot be read now from one that is damaged.
template <class Read>
auto reading(const std::filesystem::path& path, Read read) {
  try {
    return read();
  } catch (const std::system_error& error) {
    throw InputError(
        fmt::format("{}: {}; resume when the file can be read, or move it away to go on from the checkpoint before",
                    path.string(), collectives::system_complaint("cannot read the checkpoint", error.code().value())));
  }
}

/// If `read` fails on any rank, all throw. A rank that cannot read counts for more than one that finds damage.
void reading_together(const std::filesystem::path& path, const Communicator& ranks, const std::function<void()>& read) {
  std::string symptom;
  ranks.agree_on_input([&] {
    try {
      reading(path, read);
    } catch (const InputError&) {
      throw;
    } catch (const std::runtime_error& error) {
      symptom = error.what();
    }
  });
  symptom = ranks.first_text(symptom);
  if (!symptom.empty()) throw std::runtime_error(symptom);
}

Object open_checkpoint(const std::filesystem::path& path) {
  Object file = Object::open_file(path);
  const Index version = file.integer("format_version");
  if (version > major_version) {
    throw InputError(fmt::format("{}: the checkpoint has format {}, which is newer than this program; upgrade Tacit",
                                 path.string(), version));
  }
  return file;
}

std::string read_notes(const Object& file) {
  std::string text(file.open("notes").shape().at(2), ' ');
  const GlobalArray array = notes_array(text, true);
  CheckedReader reader(file, array);
  for (const Box& slab : array.owned_slabs()) {
    std::vector<double> values(slab.volume());
    reader.read({{slab.lo.x, slab.hi.x}, {slab}}, values);
    array.write(slab, values);
  }
  if (reader.hash() != reader.checksum()) throw std::runtime_error("its notes fail their checksum");
  return text;
}

}  // namespace

void write_checkpoint_file(const std::filesystem::path& path, Index step, const std::string& notes,
                           const std::vector<GlobalArray>& arrays, MPI_Comm ranks) {
  const Communicator writers = Communicator::copy_of(ranks);
  std::string text = notes;
  std::vector<GlobalArray> all = arrays;
  all.push_back(notes_array(text, writers.is_root()));
  MPI_Bcast(&all.back().size.x, 1, MPI_INT64_T, 0, writers.handle());
  write_together(path, all, writers, "the checkpoints before it are whole, so free some space and resume",
                 [&](const std::filesystem::path& temporary) {
                   Object file = Object::create_file(temporary, ranks);
                   file.set("tacit_format", "checkpoint");
                   file.set("format_version", std::vector{major_version, 0});
                   file.set("step", step);
                   write_arrays(file, all, writers);
                   file.close();
                   synchronise_together(temporary, writers);
                   read_back(temporary, all, writers);
                 });
  if (writers.is_root()) synchronise(path.parent_path());
}

void read_checkpoint_file(const std::filesystem::path& path, const std::vector<GlobalArray>& arrays, MPI_Comm ranks) {
  const Communicator readers = Communicator::copy_of(ranks);
  std::optional<Object> file;
  reading_together(path, readers, [&] { file = open_checkpoint(path); });
  for (const GlobalArray& array : arrays) {
    std::optional<CheckedReader> reader;
    reading_together(path, readers, [&] {
      if (!array.auxiliary || file->has(array.name)) reader.emplace(*file, array);
    });
    if (!reader) continue;
    scatter_pieces(array, readers, [&](const FilePiece& piece, std::span<double> values) {
      reading_together(path, readers, [&] { reader->read(piece, values); });
    });
    if (readers.sum(reader->hash()) != reader->checksum()) throw std::runtime_error(array.name + " fails its checksum");
  }
}

CheckpointFile::CheckpointFile(std::filesystem::path path) : path_(std::move(path)) {}

std::string CheckpointFile::notes() const {
  return reading(path_, [&] { return read_notes(open_checkpoint(path_)); });
}

}  // namespace tacit
