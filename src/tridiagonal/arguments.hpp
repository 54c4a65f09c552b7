// The checks of a call's arguments. Each throws a Refusal.
#pragma once

#include <initializer_list>

#include "tridiagonal/systems.hpp"

namespace tacit::tridiagonal {

struct Axis {
  Index extent;
  Index stride;
};

/// Returns whether the array has any elements.
bool check_array(Axis rows, Axis systems, Axis groups = {1, 0});

void check_pointers(std::initializer_list<const void*> pointers);

inline constexpr unsigned thread_flags = TACIT_GTSV_THREADS(1023);
inline constexpr unsigned method_flags =
    TACIT_GTSV_THOMAS | TACIT_GTSV_CYCLIC_REDUCTION | TACIT_GTSV_DECOUPLED | TACIT_GTSV_PARTITION | TACIT_GTSV_PIVOTING;

Options read_flags(unsigned flags, unsigned allowed);

}  // namespace tacit::tridiagonal
