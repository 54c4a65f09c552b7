#pragma once

#include <memory>
#include <span>

#include "solvers/lbm/mesh/mesh.hpp"
#include "solvers/lbm/step/measures.hpp"

namespace tacit::lbm {

/// A level's populations on one rank, and the loops over them, for one stencil, precision and kind of processor.
/// The state of a step is the populations after its collision. Steps are the level's own.
class Lattice {
 public:
  Lattice() = default;
  virtual ~Lattice() = default;
  Lattice(const Lattice&) = delete;
  Lattice& operator=(const Lattice&) = delete;

  // The work of a step.
  virtual HaloKernels halo_kernels(const HaloPlan& plan, Substep substep) = 0;
  /// Brings the factors of the drive table up to the step. Called only if they change.
  virtual void record_drive(Recorder& step, Field drive, Substep substep) = 0;
  virtual SweepWork stream_and_collide(Substep substep) = 0;
  /// Where the kernels see the populations.
  virtual void* values() const = 0;
  /// And the first of the CellArrays after them.
  virtual void* extras() const = 0;

  // Between steps.
  virtual void read(std::span<const Stretch> cells, int array, Index step, std::span<double> values) = 0;
  /// Call save_links() once the state is complete.
  virtual void write(std::span<const Stretch> cells, int array, Index step, std::span<const double> values) = 0;
  /// Whether threads may write different cells at once.
  virtual bool takes_threads() const = 0;
  /// Brings the mesh's readings of its openings up to date.
  virtual void fetch_opening_readings() {}
  /// The same for its lists of open cells and of the openings' links.
  virtual void fetch_open_cells() {}
  /// And for the slips of its wall layer.
  virtual void fetch_slips() {}
  /// Starts from those lists.
  virtual void save_links(Index step) = 0;

  virtual void read_moments(std::span<const Stretch> cells, Index step, std::span<Moments<double>> moments) = 0;
  /// For a snapshot. If it returns true, the moments of this step can still be read after later steps, until the next
  /// such call.
  virtual bool keep_moments(Index /*step*/) { return false; }
  /// From then on, threads may read the kept moments at once.
  virtual void await_moments() {}

  // Measurements. Their steps are the run's, and the loads need the halo of the coming one.
  /// Names the probed cells, one to a stretch, and how many readings may be pending at once.
  virtual void prepare_readings(std::vector<Stretch> probed, Index most_pending) = 0;
  /// A GPU's work, which must be queued just before take_reading().
  virtual void record_measures(Recorder& /*routine*/, const Measures& /*measures*/) {}
  virtual PendingReading take_reading(Index step, const Measures& measures) = 0;
};

std::unique_ptr<Lattice> make_cpu_lattice(const Level& level, Mesh& mesh, ThreadPool& pool);
std::unique_ptr<Lattice> make_gpu_lattice(const Level& level, Mesh& mesh, gpu::Device& device);

inline std::unique_ptr<Lattice> make_lattice(const Level& level, Mesh& mesh, const Machine& machine) {
  return machine.has_gpu ? make_gpu_lattice(level, mesh, *machine.device)
                         : make_cpu_lattice(level, mesh, *machine.pool);
}

/// Returns visit(a value of the type that stores populations).
template <class Visit>
auto with_storage(Precision precision, Visit visit) {
  if (precision == Precision::f16) return visit(Half{});
  if (precision == Precision::f32) return visit(float{});
  return visit(double{});
}

}  // namespace tacit::lbm
