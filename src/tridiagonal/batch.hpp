#pragma once

#include "tridiagonal/systems.hpp"

namespace tacit::tridiagonal {

/// Solves systems with their own matrices on the CPU, each by the fastest method that is safe for it.
template <class T>
Outcome solve_batch(const Systems<T>& systems, const Options& options);

}  // namespace tacit::tridiagonal
