// Stands in for device_halo.cu in a build without CUDA.
#include "core/errors.hpp"
#include "grid/device_halo.hpp"

namespace tacit::grid {

void queue_halo_copy(HaloCopy /*way*/, const FieldView& /*field*/, const CellList& /*cells*/, double* /*messages*/,
                     const DeviceCall& /*call*/) {
  expect(false, "a build without CUDA has no GPU");
}

}  // namespace tacit::grid
