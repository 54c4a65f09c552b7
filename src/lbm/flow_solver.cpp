#include "lbm/flow_solver.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "lbm/halo_plan.hpp"
#include "lbm/initial_state.hpp"
#include "lbm/measurements.hpp"

namespace tacit::lbm {
namespace {

Mesh build_mesh(const FlowCase& flow, const Forest& forest, const Communicator& ranks) {
  std::optional<Mesh> mesh;
  ranks.agree_on_input([&] { mesh.emplace(flow, forest, ranks.rank()); });
  return std::move(*mesh);
}

class FlowSolver final : public Solver {
 public:
  FlowSolver(FlowCase flow, const Forest& forest, Hardware& hardware)
      : flow_(std::move(flow)),
        hardware_(hardware),
        mesh_(build_mesh(flow_, forest, hardware.ranks)),
        halo_plan_(flow_, forest, mesh_.layout, hardware.ranks.rank()),
        halo_(hardware.ranks, halo_plan_.sent.parts, halo_plan_.received.parts,
              {hardware.gpu.get(), flow_.gpu_aware_mpi}),
        lattice_(hardware.gpu ? make_gpu_lattice(flow_, mesh_, halo_plan_, *hardware.gpu)
                              : make_cpu_lattice(flow_, mesh_, halo_plan_, hardware.pool)),
        measurements_(flow_, mesh_, *lattice_, hardware.ranks) {}

  void start() override {
    hardware_.ranks.agree_on_input([&] { write_initial_state(flow_, mesh_, *lattice_, hardware_.pool); });
    lattice_->note_links(0);
  }

  void resume(Index step, const Json& notes, bool same_physics) override {
    lattice_->note_links(step);
    measurements_.resume(step, notes, same_physics);
  }

  // There is one array of populations. But a cell's step touches only what its neighbours wrote for it in the step
  // before, so it has the dependencies of two arrays that take turns, and is declared as that.
  void record_step(Recorder& step) override {
    const Field before = step.field(fmt::format("populations {}", step.index() % 2), flow_.grid);
    const Field after = step.field(fmt::format("populations {}", 1 - step.index() % 2), flow_.grid);
    const Field drive = step.field(fmt::format("drive table {}", step.index()));

    halo_.record(step, "halo", before, lattice_->halo_kernels());
    if (mesh_.drive.changes()) lattice_->record_drive(step, drive);
    const SweepCells cells{mesh_.layout.blocks(), static_cast<double>(flow_.q * flow_.value_bytes()),
                           64 / flow_.value_bytes()};
    step.sweep("stream and collide", cells, {reads(before, Reach{1}), reads(drive), writes(after)},
               lattice_->stream_and_collide());
  }

  Index points() const override { return measurements_.fluid_cells(); }
  Index next_observation(Index step) const override { return measurements_.next_observation(step); }
  bool observe(Index step) override { return measurements_.observe(step); }
  std::vector<std::pair<std::string, double>> history_row(Index step) override {
    return measurements_.history_row(step);
  }
  std::vector<Table> closing_tables(Index step) override { return measurements_.lines(step); }
  Json results(Index step) override { return measurements_.results(step); }

  Json notes(Index step) override { return measurements_.notes(step); }

  Snapshot fields(Index step) override {
    const Units& units = flow_.units;
    using Cell = Moments<double>;
    Snapshot snapshot{"flow"};
    for (int axis = 0; axis < units.dimensions; ++axis)
      snapshot.axes.push_back({std::string(1, "xyz"[axis]), flow_.grid.size[axis], units.min[axis], units.length});
    snapshot.outlasts_steps = lattice_->keep_moments(step);
    snapshot.arrays = {
        moment_array({"velocity", "velocity", "length/time"}, 3, step,
                     [&units](const Cell& cell, int axis) { return units.velocity() * cell.velocity[axis]; }),
        moment_array({"pressure", "gauge pressure", "mass/(length time^2)"}, 1, step,
                     [&units](const Cell& cell, int) { return units.pressure() * cell.density / 3; }),
        moment_array({"density", "density", "mass/length^3"}, 1, step,
                     [&units](const Cell& cell, int) { return units.density * (1 + cell.density); }),
        array({"solid", "1 in bodies, 0 in the fluid", "1", NumberType::u8}, 1,
              [](std::span<const Stretch> fluid, std::span<double> values) {
                std::fill(values.begin(), values.end(), 1);
                for (const Stretch& stretch : fluid) std::fill_n(&values[stretch.offset], stretch.length, 0);
              })};
    return snapshot;
  }

  std::vector<GlobalArray> state(Index step) override {
    std::vector<GlobalArray> arrays;
    arrays.reserve(flow_.q);
    for (int i = 0; i < flow_.q; ++i)
      arrays.push_back(state_array({fmt::format("population_{:02}", i), "f - w after the collision"}, i, step));
    for (int axis = 0; flow_.steady_change && axis < flow_.dimensions(); ++axis) {
      const GlobalArray described{.name = fmt::format("earlier_velocity_{}", "xyz"[axis]),
                                  .long_name = "at the last test for a steady state",
                                  .auxiliary = true};
      arrays.push_back(state_array(described, Lattice::earlier_velocity(flow_.q, axis), step));
    }
    return arrays;
  }

 private:
  std::vector<Stretch> fluid_in(const Box& cells) const {
    return mesh_.fluid_stretches({*mesh_.layout.block_holding(cells.lo), cells});
  }

  /// Completes a description. `fill` gets the fluid cells of a slab, and the slab's values.
  template <class Fill>
  GlobalArray array(GlobalArray described, int components, Fill fill) const {
    described.size = flow_.grid.size;
    described.components = components;
    described.owned = mesh_.layout.blocks();
    described.read = [this, fill](const Box& cells, std::span<double> values) { fill(fluid_in(cells), values); };
    return described;
  }

  /// Solid cells hold 0.
  GlobalArray state_array(GlobalArray described, int number, Index step) const {
    described.type = flow_.number_type();
    described.write = [=, this](const Box& cells, std::span<const double> values) {
      lattice_->write(fluid_in(cells), number, step, values);
    };
    return array(std::move(described), 1, [=, this](std::span<const Stretch> fluid, std::span<double> values) {
      std::fill(values.begin(), values.end(), 0);
      lattice_->read(fluid, number, step, values);
    });
  }

  /// Solid cells count as fluid at rest.
  template <class Value>
  GlobalArray moment_array(GlobalArray described, int components, Index step, Value value) const {
    described.type = flow_.number_type();
    return array(std::move(described), components, [=, this](std::span<const Stretch> fluid, std::span<double> values) {
      std::vector<Moments<double>> moments(values.size() / components);
      lattice_->read_moments(fluid, step, moments);
      for (auto next = values.begin(); const Moments<double>& cell : moments) {
        for (int component = 0; component < components; ++component) *next++ = value(cell, component);
      }
    });
  }

  FlowCase flow_;
  Hardware& hardware_;
  Mesh mesh_;
  HaloPlan halo_plan_;
  HaloExchange halo_;
  std::unique_ptr<Lattice> lattice_;
  Measurements measurements_;
};

}  // namespace

std::unique_ptr<Solver> make_flow_solver(FlowCase flow, const Forest& forest, Hardware& hardware) {
  return std::make_unique<FlowSolver>(std::move(flow), forest, hardware);
}

}  // namespace tacit::lbm
