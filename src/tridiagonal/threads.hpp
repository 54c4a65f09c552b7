#pragma once

#include <functional>

#include "tridiagonal/systems.hpp"

namespace tacit::tridiagonal {

using Share = std::function<Outcome(Index first, Index end)>;

Outcome run_on_new_threads(Index items, Index threads, const Share& work);

/// Deals the items out in runs, calls work(first, end) for each run on a thread of its own, and merges the outcomes.
/// One thread is the caller's, and with no other nothing is allocated.
template <class Work>
Outcome share_out(Index items, Index unknowns, int most_threads, const Work& work) {
  constexpr Index unknowns_worth_a_thread = 1 << 15;
  const Index threads = std::min({Index{most_threads}, items, unknowns / unknowns_worth_a_thread});
  return threads > 1 ? run_on_new_threads(items, threads, std::cref(work)) : work(0, items);
}

}  // namespace tacit::tridiagonal
