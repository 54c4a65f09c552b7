#pragma once

#include <gtest/gtest.h>
#include <mpi.h>

#include <cstdlib>
#include <fstream>
#include <random>
#include <string>
#include <vector>

#include "collectives/agreement.hpp"
#include "collectives/stand_ins.hpp"

namespace tacit::collectives {

inline int world_rank() { return rank_in(MPI_COMM_WORLD); }
inline int world_size() { return size_of(MPI_COMM_WORLD); }

inline int number_from_environment(const char* name, int otherwise) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::stoi(text) : otherwise;
}

/// Ranks that throw the same dice in the same order make the same choices. SEED gives other ones.
class Dice {
 public:
  explicit Dice(unsigned seed) : engine_(seed + 1'000'003U * number_from_environment("SEED", 0)) {}

  int below(int end) { return static_cast<int>(engine_() % end); }
  bool flag() { return below(2) == 1; }

  /// Throws for every rank of the world, and returns this one's.
  int own_below(int end) {
    int mine = 0;
    for (int rank = 0; rank < world_size(); ++rank) {
      const int thrown = below(end);
      if (rank == world_rank()) mine = thrown;
    }
    return mine;
  }

  /// Of any magnitude up to 2^bits, and often just about a power of two, where algorithms change.
  int size(int bits) {
    const int power = 1 << below(bits + 1);
    return flag() ? power - 1 + below(3) : 1 + below(power);
  }

 private:
  std::mt19937 engine_;
};

/// A part of the world, which is freed with this.
class Split {
 public:
  explicit Split(int colour = 0, int key = 0) { MPI_Comm_split(MPI_COMM_WORLD, colour, key, &handle_); }
  ~Split() { MPI_Comm_free(&handle_); }
  Split(const Split&) = delete;
  Split& operator=(const Split&) = delete;

  MPI_Comm handle() const { return handle_; }

 private:
  MPI_Comm handle_ = MPI_COMM_NULL;
};

/// The address ranges of this process's files in /dev/shm that never had a name.
inline std::vector<std::string> mapped_segments() {
  std::ifstream maps("/proc/self/maps");
  std::vector<std::string> ranges;
  for (std::string line; std::getline(maps, line);) {
    if (line.find("/dev/shm/#") != std::string::npos) ranges.push_back(line.substr(0, line.find(' ')));
  }
  return ranges;
}

/// Makes so many random calls, each of which must be accelerated and give what the host MPI gives.
void compare_with_host(MPI_Comm communicator, Dice dice, int calls);

}  // namespace tacit::collectives
