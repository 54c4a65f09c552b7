#pragma once

#include <memory>
#include <vector>

#include "global/global_case.hpp"
#include "global/mesh.hpp"
#include "gpu/space.hpp"

namespace tacit::global {

/// Arrays in the kernels' memory, which last as long as this does.
class Tables {
 public:
  explicit Tables(gpu::Space space) : space_(space) {}

  template <class T>
  const T* upload(const std::vector<T>& values) {
    return values.empty() ? nullptr : keep(space_.upload(values));
  }
  double* zeros(Index count) { return keep(space_.allocate<double>(count)); }

  /// Completes a mesh that has its sizes, for these nodes in mu.
  Mesh furnish(Mesh mesh, const GlobalCase& plasma, Range mu);

 private:
  template <class T>
  T* keep(const gpu::Array<T>& array) {
    memory_.push_back(array.memory);
    return array.data();
  }

  FluxTable flux_table(const GlobalCase& plasma);

  gpu::Space space_;
  std::vector<std::shared_ptr<void>> memory_;
};

}  // namespace tacit::global
