// The format of a checkpoint: arrays by global index and a text of notes, each with a checksum.
#pragma once

#include <mpi.h>

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "core/global_array.hpp"

namespace tacit {

namespace hdf5 {
class Object;
}

/// All ranks write together. The file is read back and synchronised before it gets its name, so that whatever bears
/// such a name is whole. Throws a std::runtime_error, perhaps on one rank alone.
void write_checkpoint_file(const std::filesystem::path& path, Index step, const std::string& notes,
                           const std::vector<GlobalArray>& arrays, MPI_Comm ranks);

/// Each rank reads by itself. A file that is damaged throws a std::runtime_error with the symptom,
/// and one of a later format an InputError.
class CheckpointFile {
 public:
  explicit CheckpointFile(const std::filesystem::path& path);

  std::string notes() const;
  bool holds(const GlobalArray& array) const;

  /// Reads this rank's cells, and with `restore` hands them to the array. Over all ranks, the numbers returned
  /// sum to checksum() unless the file is damaged.
  std::uint64_t read(const GlobalArray& array, bool restore) const;
  std::uint64_t checksum(const GlobalArray& array) const;

 private:
  std::shared_ptr<hdf5::Object> file_;
};

}  // namespace tacit
