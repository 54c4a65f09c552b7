#include "gpu/launch.cuh"
#include "grid/device_halo.hpp"

namespace tacit::grid {
namespace {

__global__ void copy_halo(HaloCopy way, const FieldView field, const CellList cells, double* messages,
                          gpu::StepNumber step) {
  const Index number = gpu::thread_number();
  if (number >= cells.size) return;
  double& value = field(step.value() - 1, cells[number]);
  if (way == HaloCopy::pack) {
    messages[number] = value;
  } else {
    value = messages[number];
  }
}

}  // namespace

void queue_halo_copy(HaloCopy way, const FieldView& field, const CellList& cells, double* messages,
                     const DeviceCall& call) {
  gpu::launch(copy_halo, cells.size, call.stream, way, field, cells, messages, call.step);
}

}  // namespace tacit::grid
