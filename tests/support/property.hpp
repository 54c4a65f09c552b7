#pragma once

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <cstdlib>

#include "core/box.hpp"

namespace tacit {

/// Checks a RapidCheck property. The seed is fixed unless RC_PARAMS says otherwise.
template <class Property>
void check_property(Property property) {
  setenv("RC_PARAMS", "seed=1 max_success=100", 0);
  EXPECT_TRUE(rc::check(property));
}

inline Index any_of(Index least, Index most) { return *rc::gen::resize(100, rc::gen::inRange(least, most + 1)); }
inline Index3 any_size(Index3 most) { return {any_of(1, most.x), any_of(1, most.y), any_of(1, most.z)}; }
inline bool any_flag() { return any_of(0, 1) == 1; }

}  // namespace tacit
