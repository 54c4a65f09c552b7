#pragma once

#include <memory>
#include <span>

#include "comm/halo_exchange.hpp"
#include "graph/thread_pool.hpp"
#include "lbm/half.hpp"
#include "lbm/halo_plan.hpp"
#include "lbm/survey.hpp"

namespace tacit::lbm {

/// A rank's populations, and the loops over them, for one stencil, precision and kind of processor.
/// The state of a step is the populations after its collision.
class Lattice {
 public:
  /// After the directions, read() and write() number the components of the velocity that survey() compares with.
  static constexpr int earlier_velocity(int q, int axis) { return q + axis; }

  Lattice() = default;
  virtual ~Lattice() = default;
  Lattice(const Lattice&) = delete;
  Lattice& operator=(const Lattice&) = delete;

  // The work of a step.
  virtual HaloKernels halo_kernels() = 0;
  /// Brings the factors of the drive table up to the step. Called only if they change.
  virtual void record_drive(Recorder& step, Field drive) = 0;
  virtual SweepWork stream_and_collide() = 0;

  // Between steps.
  virtual void read(std::span<const Stretch> cells, int array, Index step, std::span<double> values) = 0;
  /// Call note_links() once the state is complete.
  virtual void write(std::span<const Stretch> cells, int array, Index step, std::span<const double> values) = 0;
  /// Whether threads may write different cells at once.
  virtual bool takes_threads() const = 0;
  virtual void note_links(Index step) = 0;

  virtual void read_moments(std::span<const Stretch> cells, Index step, std::span<Moments<double>> moments) = 0;
  /// If it returns true, the moments of this step can still be read after later steps, until the next such call.
  virtual bool keep_moments(Index /*step*/) { return false; }
  /// With `compare`, also sums the change in velocity since the last such survey.
  virtual Survey survey(Index step, bool compare) = 0;
  /// Adds the momentum that each body took in the last step, three components each.
  virtual void add_forces(std::span<ExactSum> forces) = 0;
};

std::unique_ptr<Lattice> make_cpu_lattice(const FlowCase& flow, Mesh& mesh, const HaloPlan& halos, ThreadPool& pool);
std::unique_ptr<Lattice> make_gpu_lattice(const FlowCase& flow, Mesh& mesh, const HaloPlan& halos, gpu::Device& device);

/// Makes a Kind<Q, Stored> for the case's stencil and precision.
template <template <int, class> class Kind, class... Arguments>
std::unique_ptr<Lattice> make_lattice(const FlowCase& flow, Arguments&... arguments) {
  return with_stencil(flow.q, [&](auto stencil) -> std::unique_ptr<Lattice> {
    constexpr int q = decltype(stencil)::value;
    if (flow.precision == Precision::f16) return std::make_unique<Kind<q, Half>>(flow, arguments...);
    if (flow.precision == Precision::f32) return std::make_unique<Kind<q, float>>(flow, arguments...);
    return std::make_unique<Kind<q, double>>(flow, arguments...);
  });
}

}  // namespace tacit::lbm
