#include "solvers/lbm/step/gpu/gpu_lattice.hpp"

#include <algorithm>
#include <limits>

#include "solvers/lbm/step/gpu/collide.cuh"

namespace tacit::lbm {

using gpu::launch;

GpuLattice::GpuLattice(const Level& level, Mesh& mesh, gpu::Device& device)
    : level_(level),
      mesh_(mesh),
      device_(device),
      values_(device.allocate<std::byte>(mesh.layout.value_count() * level.flow.value_bytes())),
      extras_(device.allocate<std::byte>((CellArrays(level.flow).count - level.flow.q) *
                                         mesh.layout.direction_stride() * bytes_of(level.flow.number_type()))) {
  for (int axis = 0; axis < 3; ++axis) sponge_rates_[axis] = device.upload(level.sponge.rates[axis]);
}

template <class Visit>
void GpuLattice::with_view(const DeviceCall& call, Substep substep, Visit visit) const {
  with_stencil(level_.flow.q, [&](auto q) {
    with_storage(level_.flow.execution.precision, [&]<class Stored>(Stored /*value*/) {
      visit(q, StepView<Stored>{static_cast<Stored*>(values()), mesh_.layout.direction_stride(), drive_ring(factors_),
                                call.step, substep});
    });
  });
}

HaloKernels GpuLattice::halo_kernels(const HaloPlan& plan, Substep substep) {
  const auto pack = [this, substep, slots = slots_of(plan.sent)](std::byte* message, const DeviceCall& call) {
    with_view(call, substep, [&]<class Stored>(auto /*q*/, StepView<Stored> view) {
      launch(pack_halo<Stored>, slots.size, call.stream, view, slots, reinterpret_cast<Stored*>(message));
    });
  };
  const auto unpack = [this, substep, slots = slots_of(plan.received)](std::byte* message, const DeviceCall& call) {
    with_view(call, substep, [&]<class Stored>(auto /*q*/, StepView<Stored> view) {
      launch(unpack_halo<Stored>, slots.size, call.stream, view, slots, reinterpret_cast<Stored*>(message));
    });
  };
  return DeviceHaloKernels{pack, unpack};
}

void GpuLattice::record_drive(Recorder& step, Field drive, Substep substep) {
  const Field pinned = step.field("drive factors " + std::to_string(drive.id));
  step.task("drive faces", {writes(step.field("face formulas")), writes(pinned)},
            [this, substep](Index n) { compute_drive(substep.of(n)); });
  step.task("fetch drive", {reads(pinned), writes(drive)},
            [this, substep](const DeviceCall& call) { fetch_drive(call, substep); });
}

SweepWork GpuLattice::stream_and_collide(Substep substep) {
  return [this, substep](std::span<const Piece> pieces) -> DeviceKernel {
    return [this, substep, &sweep = sweep_of(pieces)](const DeviceCall& call) {
      collide(sweep.strips, call, substep);
      push_and_damp(sweep.tables, call, substep);
      moving_.grip(list_of(sweep.tables.gripped), {values(), drive_ring(factors_), call.step, substep}, call.stream);
      save(sweep.tables, call, substep, MeanOutflow::advance);
    };
  };
}

void GpuLattice::fetch_opening_readings() {
  gpu::naming_errors("read the openings", [&] {
    device_.copy_now(mesh_.opening_readings.data(), opening_readings_.data(),
                     opening_readings_.size * sizeof(OpeningReading));
  });
}

void GpuLattice::fetch_open_cells() {
  device_.copy_now(mesh_.opening_links.data(), opening_links_.data(), opening_links_.size * sizeof(OpeningLink));
  device_.copy_now(mesh_.open_cells.items.data(), open_cells_.data(), open_cells_.size * sizeof(OpenCell));
}

void GpuLattice::fetch_slips() {
  device_.copy_now(mesh_.wall_layer.slips.data(), slips_.data(), slips_.size * sizeof(Slip));
}

void GpuLattice::save_links(Index step) {
  compute_drive(step);
  gpu::naming_errors("save the links", [&] {
    device_.copy_now(open_cells_.data(), mesh_.open_cells.items.data(), open_cells_.size * sizeof(OpenCell));
    device_.copy_now(opening_links_.data(), mesh_.opening_links.data(), opening_links_.size * sizeof(OpeningLink));
    device_.copy_now(slips_.data(), mesh_.wall_layer.slips.data(), slips_.size * sizeof(Slip));
    const SweepTables all(mesh_, level_, mesh_.layout.pieces(std::numeric_limits<Index>::max()),
                          SweepTables::Walls::all, device_);
    const gpu::Array<Index> number = device_.upload(std::vector{step});
    const DeviceCall call{device_.main_stream(), {number.data(), 0}};
    fetch_drive(call, {});
    save(all, call, {}, MeanOutflow::keep);
    device_.finish(call.stream);
  });
}

const GpuLattice::Sweep& GpuLattice::sweep_of(std::span<const Piece> pieces) {
  for (const Sweep& known : sweeps_) {
    if (std::equal(known.pieces.begin(), known.pieces.end(), pieces.begin(), pieces.end())) return known;
  }
  sweeps_.push_back({{pieces.begin(), pieces.end()},
                     Strips(mesh_, level_.flow, pieces, device_),
                     SweepTables(mesh_, level_, pieces, SweepTables::Walls::changed, device_)});
  return sweeps_.back();
}

List<Slot> GpuLattice::slots_of(const HaloPlan::Messages& way) {
  if (!slots_.contains(&way)) slots_[&way] = message_slots(way, device_);
  return list_of(slots_[&way]);
}

DriveRing GpuLattice::drive_ring(const gpu::Array<double>& factors) const {
  return {drive_entries_.data(), factors.data(), mesh_.drive.factor_count(), drive_steps_};
}

void GpuLattice::compute_drive(Index step) {
  mesh_.drive.compute_factors(step, drive_ring(pinned_factors_).factors_of(step));
}

void GpuLattice::fetch_drive(const DeviceCall& call, Substep substep) const {
  with_view(call, substep, [&]<class Stored>(auto /*q*/, StepView<Stored> view) {
    launch(fetch_drive_factors<Stored>, mesh_.drive.factor_count(), call.stream, view, drive_ring(pinned_factors_));
  });
}

void GpuLattice::collide(const Strips& strips, const DeviceCall& call, Substep substep) const {
  with_view(call, substep, [&]<int Q, class Stored>(std::integral_constant<int, Q> /*q*/, StepView<Stored> view) {
    with_gpu_collision<Q, Stored>(with_rate_table(level_, rate_table_.data()), [&]<class Rule>(const Rule& rule) {
      launch(strips.are_linked() ? collide_cells<Q, Stored, Rule, true> : collide_cells<Q, Stored, Rule, false>,
             strips.threads(), call.stream, Arrays<Q, Stored>(view), strips.view(slips_.data()), rule, view,
             general_walls_.data());
    });
  });
}

void GpuLattice::push_and_damp(const SweepTables& tables, const DeviceCall& call, Substep substep) const {
  with_view(call, substep, [&]<int Q, class Stored>(std::integral_constant<int, Q> /*q*/, StepView<Stored> view) {
    const Index pushed = tables.pushed.size * gpu::warp_threads;
    if (level_.flow.is_buoyant()) {
      launch(lift_cells<Q, Stored>, pushed, call.stream, view, list_of(tables.pushed),
             buoyant_force<Arithmetic<Stored>>());
    } else {
      launch(push_cells<Q, Stored>, pushed, call.stream, view, list_of(tables.pushed),
             cell_force<Arithmetic<Stored>>());
    }
    launch(damp_cells<Q, Stored>, tables.sponge.size * gpu::warp_threads, call.stream, view, list_of(tables.sponge),
           Vec3<const double*>{sponge_rates_[0].data(), sponge_rates_[1].data(), sponge_rates_[2].data()},
           level_.sponge.forgetting, extra<Arithmetic<Stored>>(CellArrays(level_.flow).sponge_mean));
  });
}

void GpuLattice::save(const SweepTables& tables, const DeviceCall& call, Substep substep, MeanOutflow mean) const {
  with_view(call, substep, [&]<int Q, class Stored>(std::integral_constant<int, Q> /*q*/, StepView<Stored> view) {
    const bool advances = mean == MeanOutflow::advance;
    launch(mix_wall_layer<Q, Stored>, tables.wall_layer.size(), call.stream, view, tables.wall_layer.view(),
           tables.wall_layer.size(), level_.wall_model<Arithmetic<Stored>>(wall_law_.data(), advances), slips_.data(),
           advances);
    launch(lbm::save_links<Q, Stored>, tables.open_cells.size + tables.walls.size() + tables.general_walls.size,
           call.stream, view, list_of(tables.open_cells), open_cells_.data(), mean, tables.walls.view(),
           tables.walls.size(), list_of(tables.general_walls), general_walls_.data());
    launch(save_openings<Q, Stored>, tables.opening_cells.size, call.stream, view, list_of(tables.opening_cells),
           OpeningLists{opening_cells_.data(), opening_readings_.data(), opening_links_.data(), general_walls_.data()},
           mean);
    if (advances)
      launch(return_lost_mass<Stored>, tables.leaky_cells.size, call.stream, view, list_of(tables.leaky_cells));
  });
}

}  // namespace tacit::lbm
