#pragma once

#include <sched.h>

#include <array>
#include <stdexcept>
#include <utility>

#include "collectives/stage.hpp"

namespace tacit::collectives {

/// The stages of the operation in flight, and the loop that drives them.
class Pipeline {
 public:
  /// `crowded` says that the machine has more ranks than cores.
  Pipeline(MPI_Comm communicator, bool crowded)
      : communicator_(communicator), polls_before_yielding_(crowded ? 2 : 20'000) {
    for (std::size_t n = 1; n < stages_.size(); ++n) stages_[n].before = &stages_[n - 1];
  }
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;

  void expect_idle() const {
    if (length_ != 0) throw std::logic_error("a collective was started before its team's last one was complete");
  }

  Stage& add() { return stages_.at(length_++); }

  bool poll() {
    if (advance()) return true;
    drive_mpi();
    return false;
  }

  void wait() {
    for (unsigned idle_polls = 1; !advance(); ++idle_polls) {
      if (std::exchange(moved_, false)) idle_polls = 1;
      const bool long_wait = idle_polls > polls_before_yielding_;
      if (idle_polls % (long_wait ? 8 : 128) == 0) drive_mpi();
      if (long_wait) sched_yield();
    }
  }

 private:
  bool advance() {
    bool complete = true;
    for (Stage& stage : std::span(stages_).first(length_)) {
      if (stage.finished()) continue;
      const std::size_t done = stage.done;
      stage.coroutine.resume();
      moved_ |= stage.done != done;
      complete &= stage.finished();
    }
    if (complete) length_ = 0;
    return complete;
  }

  /// A peer may sit in a send that only this rank's MPI can complete. A probe moves messages only if it finds none.
  void drive_mpi() const {
    int found = 0;
    PMPI_Iprobe(MPI_ANY_SOURCE, static_cast<int>(Tag::never_sent), communicator_, &found, MPI_STATUS_IGNORE);
  }

  MPI_Comm communicator_;
  /// Many where each rank has a core, since yielding to an unrelated process costs a whole time slice.
  unsigned polls_before_yielding_;
  std::size_t length_ = 0;
  bool moved_ = false;
  std::array<Stage, 6> stages_;  ///< Two levels up, one across, two down, and one for slices or for sorting.
};

}  // namespace tacit::collectives
