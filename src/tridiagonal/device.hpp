// The GPU's side of the library, without CUDA headers. A failure of CUDA throws a Refusal.
#pragma once

#include <memory>

#include "tridiagonal/factors.hpp"

namespace tacit::tridiagonal {

using DeviceQueue = tacit_gtsv_queue;

template <class T>
Index device_workspace_bytes(Index n, Index count, const Options& options);

template <class T>
void queue_batch(const Systems<T>& systems, const Options& options, const DeviceQueue& queue);

template <class M, class X>
void queue_substitution(const Factors<M>& factors, X* rhs, const SideGroups& sides, const DeviceQueue& queue);

Outcome wait_for_report(const DeviceQueue& queue);

std::shared_ptr<void> copy_to_device(const void* from, std::size_t bytes);

}  // namespace tacit::tridiagonal

#define TACIT_INSTANTIATE_DEVICE_BATCH(T)                                 \
  template Index device_workspace_bytes<T>(Index, Index, const Options&); \
  template void queue_batch(const Systems<T>&, const Options&, const DeviceQueue&);
#define TACIT_INSTANTIATE_DEVICE_SUBSTITUTION(M, X) \
  template void queue_substitution(const Factors<M>&, std::add_pointer_t<X>, const SideGroups&, const DeviceQueue&);
