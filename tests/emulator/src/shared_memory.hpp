// Keeps the program's __shared__ variables full of junk between blocks.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace cuda_emulator {

/// Lives for one launch, and leaves junk in every variable.
class SharedMemory {
 public:
  SharedMemory();
  SharedMemory(const SharedMemory&) = delete;
  SharedMemory& operator=(const SharedMemory&) = delete;
  ~SharedMemory();

  void wipe_after_block();

 private:
  /// Those that the launch's first block wrote. Searching them all after every block would be slow.
  std::vector<std::span<std::byte>> used_;
  bool searched_ = false;
};

}  // namespace cuda_emulator
