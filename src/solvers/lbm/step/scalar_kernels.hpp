// How the engine runs the scalars' rules.
#pragma once

#include "engine/kernel/launch.hpp"
#include "solvers/lbm/physics/scalar_cells.hpp"

namespace tacit::lbm {

/// A GPU's runs are no longer than a warp.
inline constexpr Index cells_of_gpu_run = 32;

/// In SIMD batches.
template <class Rule>
void apply_to_runs(const Rule& rule, std::span<const ScalarRun> runs, Index step);

/// An item is a run on a CPU, and a lane of one on a GPU.
template <class Rule>
struct OverRuns {
  using Form = PointKernel<1>;

  const ScalarRun* runs;
  Rule rule;

  TACIT_INLINE void operator()(Lane<> lane, Index item) const {
    const ScalarRun& run = runs[item / cells_of_gpu_run];
    if (item % cells_of_gpu_run < run.length) rule(typename Rule::Real{}, run, item % cells_of_gpu_run, lane.step);
  }

  HostVersion tuned_for_host() const {
    return {0, [*this](const Launch& launch) {
              apply_to_runs(rule, {runs + launch.items.begin, runs + launch.items.end}, launch.step);
            }};
  }
};

/// Arrays whose ghosts are filled together: one of doubles or none, and some of floats. With a `turn`, they take turns.
struct GhostColumns {
  double* wide;
  float* narrow;
  int narrow_count;
  Index stride;
  Index turn;

  TACIT_INLINE int count() const { return narrow_count + (wide != nullptr ? 1 : 0); }
};

/// Copies cells to their images, or with a message for either end, into it or out of it.
struct CopyGhosts {
  using Form = PointKernel<1>;

  GhostColumns columns;
  const std::uint32_t* sources;
  const std::uint32_t* targets;
  double* message;

  TACIT_INLINE void operator()(Lane<> lane, Index item) const {
    const Index shift = (lane.step & 1) * columns.turn;
    Index slot = item * columns.count();
    const auto copy = [&]<class T>(T* array) TACIT_INLINE_LAMBDA {
      const double value = sources != nullptr ? array[sources[item]] : message[slot];
      if (targets != nullptr) array[targets[item]] = static_cast<T>(value);
      if (targets == nullptr) message[slot] = value;
      ++slot;
    };
    if (columns.wide != nullptr) copy(columns.wide + shift);
    for (int n = 0; n < columns.narrow_count; ++n) copy(columns.narrow + shift + n * columns.stride);
  }
};

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
#define TACIT_FLOW_READERS(EACH, Stored) \
  EACH(ReadFlow<9, Stored>);             \
  EACH(ReadFlow<19, Stored>);            \
  EACH(ReadFlow<27, Stored>)
/// For the two lists that instantiate them.
#define TACIT_RULES_OVER_RUNS(EACH)    \
  TACIT_FLOW_READERS(EACH, lbm::Half); \
  TACIT_FLOW_READERS(EACH, float);     \
  TACIT_FLOW_READERS(EACH, double);    \
  EACH(CarryScalar<2, false>);         \
  EACH(CarryScalar<2, true>);          \
  EACH(CarryScalar<3, false>);         \
  EACH(CarryScalar<3, true>);          \
  EACH(WriteBuoyancy<float>);          \
  EACH(WriteBuoyancy<double>)
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace tacit::lbm
