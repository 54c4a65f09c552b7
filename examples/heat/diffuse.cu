#include "diffuse.hpp"
#include "grid/cell_loop.cuh"

namespace tacit {
template DeviceSweep grid::device_cell_loop(const grid::FieldView&, const heat::Diffuse&, gpu::Device&);
}  // namespace tacit
