// Stands in for the .cu files in a build without CUDA, where no device can be opened.
#include <stdexcept>

#include "lbm/lattice.hpp"

namespace tacit::lbm {

std::unique_ptr<Lattice> make_gpu_lattice(const FlowCase& /*flow*/, Mesh& /*mesh*/, const HaloPlan& /*halos*/,
                                          gpu::Device& /*device*/) {
  throw std::logic_error("this program was built without CUDA");
}

}  // namespace tacit::lbm
