// usage: bandwidth THREADS
// Prints the bytes per second, read plus written, at which a large array is updated in place: the best of several
// passes, with 1 to 8 streams for each thread.
#include <fmt/core.h>

#include <algorithm>
#include <string>

#include "core/page_array.hpp"
#include "core/simd.hpp"
#include "core/stopwatch.hpp"
#include "graph/thread_pool.hpp"

namespace {

using V = tacit::Batch<double>;

void update(double* values, std::size_t count, std::size_t streams) {
  const std::size_t length = count / streams;
  for (std::size_t i = 0; i < length; i += V::size) {
    for (double* place = values + i; place < values + count; place += length)
      (V::load_aligned(place) + 1.0).store_aligned(place);
  }
}

}  // namespace

int main(int argc, char** argv) {
  using namespace tacit;
  const int threads = argc > 1 ? std::max(1, std::atoi(argv[1])) : 1;
  ThreadPool pool(place_threads({usable_cores()}, 0, threads));
  const std::size_t each =
      ((std::size_t{1} << 27) / threads / 4096) * 4096 + 512;  // streams start in different cache sets
  const PageArray<double> values(each * threads);
  double best = 0;
  for (const std::size_t streams : {1, 1, 2, 4, 8, 1, 2, 4, 8}) {
    const Stopwatch clock;
    pool.run(threads, [&](int thread) { update(values.data() + thread * each, each, streams); });
    best = std::max(best, 2.0 * sizeof(double) * static_cast<double>(each * threads) / clock.seconds());
  }
  fmt::print("{:.0f}\n", best);
}
