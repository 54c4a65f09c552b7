#pragma once

#include "tridiagonal/factors.hpp"

namespace tacit::tridiagonal {

/// Solves with a plan's factors on the CPU.
template <class M, class X>
Outcome substitute(const Factors<M>& factors, X* rhs, const SideGroups& sides, int threads);

}  // namespace tacit::tridiagonal
