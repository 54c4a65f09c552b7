// Stands in for device.cu in a build without CUDA.
#include "tridiagonal/device.hpp"

namespace tacit::tridiagonal {

template <class T>
Index device_workspace_bytes(Index /*n*/, Index /*count*/, const Options& /*options*/) {
  throw Refusal{TACIT_GTSV_NO_DEVICE};
}

template <class T>
void queue_batch(const Systems<T>& /*systems*/, const Options& /*options*/, const DeviceQueue& /*queue*/) {
  throw Refusal{TACIT_GTSV_NO_DEVICE};
}

template <class M, class X>
void queue_substitution(const Factors<M>& /*factors*/, X* /*rhs*/, const SideGroups& /*sides*/,
                        const DeviceQueue& /*queue*/) {
  throw Refusal{TACIT_GTSV_NO_DEVICE};
}

Outcome wait_for_report(const DeviceQueue& /*queue*/) { throw Refusal{TACIT_GTSV_NO_DEVICE}; }

std::shared_ptr<void> copy_to_device(const void* /*from*/, std::size_t /*bytes*/) {
  throw Refusal{TACIT_GTSV_NO_DEVICE};
}

TACIT_FOR_EACH_ELEMENT(TACIT_INSTANTIATE_DEVICE_BATCH)
TACIT_FOR_EACH_PAIRING(TACIT_INSTANTIATE_DEVICE_SUBSTITUTION)

}  // namespace tacit::tridiagonal
