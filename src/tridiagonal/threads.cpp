#include "tridiagonal/threads.hpp"

#include <future>
#include <vector>

namespace tacit::tridiagonal {

Outcome run_on_new_threads(Index items, Index threads, const Share& work) {
  const auto run = [&](Index thread) { return work(items * thread / threads, items * (thread + 1) / threads); };
  std::vector<std::future<Outcome>> others;
  others.reserve(threads);
  // Where the system refuses a thread, its run is deferred to this one.
  for (Index thread = 1; thread < threads; ++thread)
    others.push_back(std::async(std::launch::async | std::launch::deferred, run, thread));
  Outcome outcome = run(0);
  for (std::future<Outcome>& other : others) outcome.merge(other.get());
  return outcome;
}

}  // namespace tacit::tridiagonal
