// Exceptions inside, codes at the API.
#pragma once

#include <string>

#include "cuda_emulator/types.hpp"

namespace cuda_emulator {

struct Failure {
  cudaError_t code;
  std::string cause;
};

inline void require(bool holds, cudaError_t code, const char* cause) {
  if (!holds) throw Failure{code, cause};
}

/// The emulator's state is never destroyed, since a program may free device memory from a static destructor.
template <class State>
State& lasting() {
  static auto* const state = new State;
  return *state;
}

/// A fault on the device. Every later call reports the first one.
void set_fault(const Failure& failure);
bool has_fault();
void throw_if_faulted();
void clear_errors();

/// Keeps the failure for cudaGetLastError and cudaGetErrorString.
cudaError_t report(const Failure& failure);

/// For misuse that no error code can carry.
[[noreturn]] void die(const char* message);

/// Marks its lifetime as spent inside the emulator.
class Inside {
 public:
  Inside();
  Inside(const Inside&) = delete;
  Inside& operator=(const Inside&) = delete;
  ~Inside();
};

void require_a_device();

/// The body of a call that still does its work after a fault, as freeing does here, and then reports the fault.
template <class Body>
cudaError_t release_call(Body body) {
  const Inside inside;
  try {
    body();
    throw_if_faulted();
    return cudaSuccess;
  } catch (const Failure& failure) {
    return report(failure);
  }
}

/// The body of any other call.
template <class Body>
cudaError_t api_call(Body body) {
  return release_call([&] {
    require_a_device();
    throw_if_faulted();
    body();
  });
}

/// The body of a query, which returns whether the work is done. "Not ready" is no error, and is not kept as one.
template <class Body>
cudaError_t query_call(Body body) {
  bool done = false;
  const cudaError_t error = api_call([&] { done = body(); });
  return error == cudaSuccess && !done ? cudaErrorNotReady : error;
}

}  // namespace cuda_emulator
