// Sweeps read panels. Systems that lie otherwise in memory, or do not fill a strip, are staged: copied into one and
// back.
#pragma once

#include "tridiagonal/lanes.hpp"

namespace tacit::tridiagonal {

/// Some rows of at most a strip of systems.
struct Block {
  Index rows;
  Index systems;
  Index row_stride;
  Index system_stride;

  template <class V, class T>
  bool is_panel() const {
    return Strip<V, T>::scalar || (system_stride == 1 && systems == strip_width<T>);
  }
};

/// The panel's stride is the strip's width. Its spare lanes repeat the last system.
template <class T>
void stage(const T* from, const Block& block, T* panel);

template <class T>
void unstage(const T* panel, const Block& block, T* to);

}  // namespace tacit::tridiagonal
