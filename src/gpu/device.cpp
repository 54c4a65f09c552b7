#include "gpu/device.hpp"

namespace tacit::gpu {

void Device::copy_now(void* to, const void* from, std::size_t bytes) {
  copy(to, from, bytes, main_stream());
  finish(main_stream());
}

}  // namespace tacit::gpu
