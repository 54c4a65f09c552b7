// The format of a checkpoint: arrays by global index and a text of notes, each with a checksum.
#pragma once

#include <mpi.h>

#include <filesystem>
#include <string>
#include <vector>

#include "core/global_array.hpp"

namespace tacit {

/// All ranks write together. The file is read back and synchronised before it gets its name, so that whatever bears
/// such a name is whole. Throws a std::runtime_error, perhaps on one rank alone.
void write_checkpoint_file(const std::filesystem::path& path, Index step, const std::string& notes,
                           const std::vector<GlobalArray>& arrays, MPI_Comm ranks);

/// All ranks read together, and hand the values to the arrays. An auxiliary array may be missing. It fails as
/// CheckpointFile does, but on all ranks alike, and may then have changed the arrays in part.
void read_checkpoint_file(const std::filesystem::path& path, const std::vector<GlobalArray>& arrays, MPI_Comm ranks);

/// For one rank by itself. A file that is damaged throws a std::runtime_error with the symptom. One that the system
/// does not let us read may well be whole: that is an InputError, and so is a later format.
class CheckpointFile {
 public:
  explicit CheckpointFile(std::filesystem::path path);

  std::string notes() const;

 private:
  std::filesystem::path path_;
};

}  // namespace tacit
