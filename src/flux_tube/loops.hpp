// The loops around the kernels.
#pragma once

#include "flux_tube/kernels.hpp"
#include "graph/recorder.hpp"

namespace tacit::flux_tube {

/// Rows are padded to a multiple of so many bytes.
Index host_batch_bytes();

template <class Real>
LoopWork host_loop(const Kernel<Real>& kernel);

template <class Real>
LoopWork device_loop(const Kernel<Real>& kernel);

}  // namespace tacit::flux_tube
