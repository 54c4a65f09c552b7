// Nanoseconds for a short complex transform in the cache, a third of it padding: across SIMD lanes, and by FFTW's best
// plan for a batch.
#include "numerics/lane_fft.hpp"

#include <fftw3.h>

#include <algorithm>
#include <cstdio>

#include "core/stopwatch.hpp"

namespace {

template <class Work>
double nanoseconds_each(int transforms, Work work) {
  constexpr int repeats = 500;
  const tacit::Stopwatch clock;
  for (int n = 0; n < repeats; ++n) work();
  return 1e9 * clock.seconds() / repeats / transforms;
}

}  // namespace

int main() {
  using Fft = tacit::LaneFft<double>;
  constexpr int lanes = tacit::Batch<double>::size;
  constexpr int batch = 8;
  std::printf("| points | lanes | FFTW | ratio |\n|---|---|---|---|\n");
  for (const int size : {32, 48, 64, 96, 192}) {
    const Fft fft(size, (size - 1) / 3);
    std::vector<Fft::Element> lines(2 * size, {0.0, 0.0});
    const tacit::LaneModes<const double> modes{reinterpret_cast<double*>(&lines[size / 2]), 2 * lanes, lanes};
    fftw_complex* in = fftw_alloc_complex(2 * batch * size);
    fftw_plan plan = fftw_plan_many_dft(1, &size, batch, in, nullptr, 1, size, in + batch * size, nullptr, 1, size,
                                        FFTW_FORWARD, FFTW_MEASURE);
    std::fill_n(in[0], 2 * batch * size, 0.0);
    double ours = 1e9;
    double theirs = 1e9;
    for (int round = 0; round < 100; ++round) {
      ours = std::min(ours, nanoseconds_each(lanes, [&] { fft.modes_to_points(modes, &lines[size]); }));
      theirs = std::min(theirs, nanoseconds_each(batch, [&] { fftw_execute(plan); }));
    }
    std::printf("| %d | %.0f | %.0f | %.2f |\n", size, ours, theirs, theirs / ours);
    fftw_destroy_plan(plan);
    fftw_free(in);
  }
}
