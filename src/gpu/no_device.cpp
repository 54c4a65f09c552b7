// Stands in for cuda_device.cu in a build without CUDA.
#include "core/errors.hpp"
#include "gpu/device.hpp"

namespace tacit::gpu {

Inventory find_devices() { return {"", {}, "this program was built without CUDA; build it where nvcc is on the PATH"}; }

std::unique_ptr<Device> open_device(int /*index*/) { throw InputError(find_devices().why_none); }

}  // namespace tacit::gpu
