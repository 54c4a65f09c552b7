#pragma once

#include <list>
#include <map>

#include "solvers/lbm/mesh/rate_table.hpp"
#include "solvers/lbm/step/gpu/gpu_moving.hpp"
#include "solvers/lbm/step/gpu/strips.hpp"
#include "solvers/lbm/step/lattice.hpp"

namespace tacit::lbm {

/// A level's arrays on a GPU, and the work of a step. What is done between steps is in gpu_access.cu.
class GpuLattice : public Lattice {
 public:
  GpuLattice(const Level& level, Mesh& mesh, gpu::Device& device);

  HaloKernels halo_kernels(const HaloPlan& plan, Substep substep) final;
  void record_drive(Recorder& step, Field drive, Substep substep) final;
  SweepWork stream_and_collide(Substep substep) final;
  void* values() const final { return values_.data(); }
  void* extras() const final { return extras_.data(); }

  void fetch_opening_readings() final;
  void fetch_open_cells() final;
  void fetch_slips() final;
  void save_links(Index step) final;

 protected:
  /// After a step, at(step).written(cell, i) is what the cell's collision gave.
  template <class Stored>
  Populations<Stored> at(Index step) const {
    return {static_cast<Stored*>(values()), mesh_.layout.direction_stride(), step};
  }
  /// One of the CellArrays after the directions.
  template <class Real>
  Real* extra(int array) const {
    return static_cast<Real*>(extras_.memory.get()) + (array - level_.flow.q) * mesh_.layout.direction_stride();
  }
  template <class Real>
  CellForce<Real> cell_force() const {
    return mesh_.cell_force(level_.flow, static_cast<Real*>(extras_.memory.get()));
  }
  /// Of the last of the level's steps within one of the run.
  void add_moving_loads(gpu::StepNumber run_step, BodyLoad* loads, const gpu::Stream& stream) const {
    const Substep last{level_.number, (Index{1} << level_.number) - 1};
    moving_.add_loads({values(), drive_ring(factors_), run_step, last}, extras_.memory.get(), loads, stream);
  }
  template <class Real>
  BuoyantForce<Real> buoyant_force() const {
    return mesh_.buoyant_force(level_.flow, static_cast<Real*>(extras()));
  }
  /// The mesh's list, with the state of its links.
  const gpu::Array<GeneralWallLink>& general_walls() const { return general_walls_; }
  const Slip* slips() const { return slips_.data(); }

 private:
  /// What one launch sweeps: the rims of all a rank's patches, or their interiors.
  struct Sweep {
    std::vector<Piece> pieces;
    Strips strips;
    SweepTables tables;
  };

  /// Every recorded step asks for the same few sets of pieces.
  const Sweep& sweep_of(std::span<const Piece> pieces);
  List<Slot> slots_of(const HaloPlan::Messages& way);

  /// Calls visit(Q, the step as kernels see it) with the types of this case.
  template <class Visit>
  void with_view(const DeviceCall& call, Substep substep, Visit visit) const;
  DriveRing drive_ring(const gpu::Array<double>& factors) const;
  void compute_drive(Index step);
  void fetch_drive(const DeviceCall& call, Substep substep) const;
  void collide(const Strips& strips, const DeviceCall& call, Substep substep) const;
  void push_and_damp(const SweepTables& tables, const DeviceCall& call, Substep substep) const;
  void save(const SweepTables& tables, const DeviceCall& call, Substep substep, MeanOutflow mean) const;

  const Level& level_;
  Mesh& mesh_;
  gpu::Device& device_;
  gpu::Array<std::byte> values_;
  gpu::Array<std::byte> extras_;
  std::array<gpu::Array<double>, 3> sponge_rates_;
  gpu::Array<TableSegment> rate_table_ = device_.upload(make_rate_table(level_));
  gpu::Array<GeneralWallLink> general_walls_ = device_.upload(mesh_.general_walls.items);
  gpu::Array<TableSegment> wall_law_ = device_.upload(mesh_.wall_layer.law);
  gpu::Array<Slip> slips_ = device_.upload(mesh_.wall_layer.slips);
  gpu::Array<OpenCell> open_cells_ = device_.upload(mesh_.open_cells.items);
  gpu::Array<OpeningCell> opening_cells_ = device_.upload(mesh_.opening_cells.items);
  gpu::Array<OpeningReading> opening_readings_ = device_.upload(mesh_.opening_readings);
  gpu::Array<OpeningLink> opening_links_ = device_.upload(mesh_.opening_links);
  Index drive_steps_ = mesh_.drive.changes() ? Index{max_steps_under_way} << level_.number : 1;
  gpu::Array<DriveEntry> drive_entries_ = device_.upload(mesh_.drive.entries());
  gpu::Array<double> factors_ = device_.allocate<double>(drive_steps_ * mesh_.drive.factor_count());
  gpu::Array<double> pinned_factors_ = device_.allocate_pinned<double>(factors_.size);
  std::map<const HaloPlan::Messages*, gpu::Array<Slot>> slots_;
  DeviceMovingBodies moving_{level_, mesh_, device_};
  std::list<Sweep> sweeps_;
};

}  // namespace tacit::lbm
