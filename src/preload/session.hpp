#pragma once

#include <mpi.h>

#include <atomic>
#include <cstdint>
#include <mutex>
#include <vector>

#include "collectives/settings.hpp"
#include "preload/context.hpp"
#include "preload/datatypes.hpp"
#include "preload/device_memory.hpp"
#include "preload/tally.hpp"

namespace tacit::collectives {

/// The library's state between MPI_Init and MPI_Finalize.
class Session {
 public:
  /// Both are collective over MPI_COMM_WORLD.
  static void begin();
  static void end();
  /// Null outside of them.
  static Session* current() { return running; }

  /// Null if all calls on the communicator go to the host MPI.
  Context* context_of(MPI_Comm communicator) {
    Context* context = communicator == MPI_COMM_WORLD ? world_ : look_up(communicator);
    return context != nullptr && context->is_eligible() ? context : nullptr;
  }

  /// Null unless a report is wanted.
  Tally* tally() { return settings_.report ? &tally_ : nullptr; }

  const Datatypes datatypes;
  const DeviceMemory device_memory;

 private:
  Session();
  ~Session();

  Context* look_up(MPI_Comm communicator);
  Context* attach_context(MPI_Comm communicator);
  static int forget_context(MPI_Comm communicator, int key, void* context, void* session);

  static inline Session* running = nullptr;

  Settings settings_;
  Tally tally_;
  int key_ = MPI_KEYVAL_INVALID;  ///< Of the attribute that holds a context. A duplicate does not inherit it.
  Context* world_ = nullptr;
  std::atomic<std::uint64_t> contexts_forgotten_ = 0;
  std::mutex contexts_mutex_;
  std::vector<Context*> contexts_;
};

}  // namespace tacit::collectives
