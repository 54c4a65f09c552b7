#include "solvers/lbm/step/scalar_cells.hpp"

#include "solvers/lbm/physics/scalar_coupling.hpp"
#include "solvers/lbm/physics/scalar_sums.hpp"

namespace tacit::lbm {
namespace {

gpu::Space space_of(const Subdomain& subdomain) {
  return {subdomain.machine().has_gpu ? subdomain.machine().device : nullptr};
}

ScalarMesh build_scalar_mesh(const Forest& forest, Hierarchy& hierarchy) {
  std::vector<ScalarMesh::LevelLayout> levels;
  for (const LocalLevel& local : hierarchy.local_levels()) levels.push_back({local.level, local.mesh.layout});
  const Subdomain& subdomain = hierarchy.subdomain();
  return {levels, forest, hierarchy.is_on_gpu() ? cells_of_gpu_run : longest_scalar_run, subdomain.world(),
          *subdomain.machine().pool};
}

void add_mixed_cells(const LocalLevel& local, const CellIndex& fluid, std::vector<MixedCell>& cells) {
  const WallLayer& layer = local.mesh.wall_layer;
  const int level = local.level.number;
  const Units& units = local.level.flow.units;
  const float size = std::ldexp(1.0F, -level);
  const auto viscosity =
      static_cast<float>(local.level.flow.least_viscosity(level) / (units.velocity() * units.length));
  const auto add_run = [&](const LayerRun& run, Index3 row) {
    const std::uint32_t first = fluid.find({level, {run.x, row.y, row.z}}).value();
    for (std::int32_t n = 0; n < run.length; ++n) {
      const auto wall = NearWall<float>::from([&](int column) { return layer.columns[column][run.first + n]; });
      cells.push_back(
          {first + n, {size * std::max(wall.distance, 0.5F), size, viscosity, 1, wall.normal, wall.velocity}});
    }
  };
  const Layout& layout = local.mesh.layout;
  for (int patch = 0; !layer.empty() && patch < std::ssize(layout.patches()); ++patch) {
    for_each_row(layout.patches()[patch], [&](Index3 row) {
      for (const LayerRun& run : layer.runs.rows(layout.row(patch, row))) add_run(run, row);
    });
  }
}

}  // namespace

GhostExchange::Messages::Messages(const std::map<int, GhostPlan::Places>& by_rank, int columns, gpu::Space space) {
  GhostPlan::Places all;
  for (const auto& [rank, some] : by_rank) {
    parts.push_back({rank, single_cell({}), some.size() * columns * sizeof(double)});
    all.insert(all.end(), some.begin(), some.end());
    starts.push_back(std::ssize(all));
  }
  places = space.upload(all);
}

GhostExchange::GhostExchange(const GhostPlan& plan, std::string name, int columns, Subdomain& subdomain)
    : name_(std::move(name)),
      on_gpu_(subdomain.machine().has_gpu),
      originals_(space_of(subdomain).upload(plan.originals)),
      images_(space_of(subdomain).upload(plan.images)),
      sent_(plan.sent, columns, space_of(subdomain)),
      received_(plan.received, columns, space_of(subdomain)),
      halo_(subdomain, name_, sent_.parts, received_.parts) {}

HaloKernels GhostExchange::halo_kernels(const GhostColumns& columns) const {
  const auto copy = [this, columns](auto launcher, bool packs, Range cells, std::byte* message, Launch launch) {
    const std::uint32_t* places = (packs ? sent_ : received_).places.data() + cells.begin;
    launch.items = {0, cells.size()};
    launch.box = IndexBox{launch.items};
    if (!cells.empty())
      launcher({columns, packs ? places : nullptr, packs ? nullptr : places, reinterpret_cast<double*>(message)},
               launch);
  };
  const auto on_host = [&](bool packs) {
    return [copy, packs, &starts = (packs ? sent_ : received_).starts](int part, std::byte* message, Index step) {
      copy(Launcher<CopyGhosts, Target::host>::launch, packs, {starts[part], starts[part + 1]}, message,
           {.step = step});
    };
  };
  const auto on_device = [&](bool packs) {
    return [copy, packs, all = (packs ? sent_ : received_).places.size](std::byte* messages, const DeviceCall& call) {
      copy(Launcher<CopyGhosts, Target::gpu>::launch, packs, {0, all}, messages, {.call = &call});
    };
  };
  if (on_gpu_) return DeviceHaloKernels{on_device(true), on_device(false)};
  return HostHaloKernels{on_host(true), on_host(false)};
}

void GhostExchange::record(Step& step, const GhostColumns& columns) const {
  run_in_turn(step, "copy " + name_, images_.size, 16, CopyGhosts{columns, originals_.data(), images_.data(), nullptr});
  halo_.exchange(step, step.recorder().field("scalars"), halo_kernels(columns));
}

ScalarCells::ScalarCells(const Forest& forest, Hierarchy& its_hierarchy)
    : hierarchy(its_hierarchy),
      flow(hierarchy.local_levels().front().level.flow),
      space(space_of(hierarchy.subdomain())),
      mesh(build_scalar_mesh(forest, hierarchy)),
      stride(round_up(mesh.fluid.size(), 1024) + 80),  // which spreads the arrays over the cache's sets
      runs(space.upload(mesh.runs)),
      seam_cells(space.upload(std::exchange(mesh.seam_cells, {}))),
      seams(space.upload(std::exchange(mesh.seams, {}))),
      fluid_ghosts(mesh.fluid_ghosts, "scalar ghosts", 2, hierarchy.subdomain()),
      solid_ghosts(mesh.solid_ghosts, "solid ghosts", 1, hierarchy.subdomain()),
      flow_ghosts_(mesh.fluid_ghosts, "carrying flow", flow_columns(), hierarchy.subdomain()),
      open_faces_(space.upload(std::exchange(mesh.open_faces, {}))),
      flow_values_(space.allocate<float>(flow_columns() * stride)),
      reading_(hierarchy.subdomain(), [this](Step& step) { record_reading(step); }) {
  for (int axis = 0; axis < flow.dimensions(); ++axis) carrying.velocity[axis] = flow_values_.data() + axis * stride;
  if (flow_columns() > flow.dimensions()) carrying.eddy_viscosity = flow_values_.data() + flow.dimensions() * stride;
  carrying.open_faces = open_faces_.data();
  std::vector<MixedCell> mixed;
  for (const LocalLevel& local : hierarchy.local_levels()) add_mixed_cells(local, mesh.fluid, mixed);
  mixed_cells_ = space.upload(mixed);
}

void ScalarCells::record_reading(Step& step) const {
  for (const LocalLevel& local : hierarchy.local_levels()) {
    with_stencil(flow.q, [&]<int Q>(std::integral_constant<int, Q> /*q*/) {
      with_storage(flow.execution.precision, [&]<class Stored>(Stored /*value*/) {
        auto* extras = static_cast<Arithmetic<Stored>*>(local.lattice->extras());
        run_over(step, local.named("read the flow"), mesh.runs_of_level[local.level.number],
                 ReadFlow<Q, Stored>{static_cast<Stored*>(local.lattice->values()),
                                     local.mesh.layout.direction_stride(), local.mesh.cell_force(flow, extras),
                                     local.mesh.buoyant_force(flow, extras), local.level.relaxation, carrying});
      });
    });
  }
  run_in_turn(step, "add wall eddies", mixed_cells_.size, 128, AddWallEddies{mixed_cells_.data(), carrying});
  flow_ghosts_.record(step, {nullptr, flow_values_.data(), flow_columns(), stride, 0});
}

}  // namespace tacit::lbm
