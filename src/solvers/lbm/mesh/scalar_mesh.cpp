#include "solvers/lbm/mesh/scalar_mesh.hpp"

#include "solvers/lbm/case/sample.hpp"

namespace tacit::lbm {
namespace {

using Runs = std::vector<NumberedRuns::Run>;

/// What lies in a rank's rows.
struct RowScan {
  Runs fluid;
  Runs solid;
  std::vector<LevelCell> outermost;  ///< The fluid cells that may meet anything but fluid of their level.

  void add_row(const Level& level, const Geometry& near, const Box& own, const Box& row) {
    const auto is_outermost = [&](int axis, Index at) { return at == own.lo[axis] || at + 1 == own.hi[axis]; };
    const bool is_rim = is_outermost(1, row.lo.y) || (level.flow.dimensions() == 3 && is_outermost(2, row.lo.z));
    for (const RowPart& part : near.scan_row(row.lo, row.hi.x)) {
      (part.body ? solid : fluid)
          .push_back({level.number, {row.lo.z, row.lo.y, {part.begin, part.end}}, part.body.value_or(0)});
      for (Index x = part.begin; !part.body && x < part.end; ++x) {
        if (is_rim || part.beside_wall || is_outermost(0, x))
          outermost.push_back({level.number, {x, row.lo.y, row.lo.z}});
      }
    }
  }

  void add_level(const Level& level, const std::vector<Box>& blocks, ThreadPool& pool) {
    const BoxTree own(level.tree.own_boxes(level.number));
    std::vector<std::pair<Box, Box>> slabs_in_boxes;
    for (const Box& block : blocks) {
      for (const int n : own.overlapping(block)) {
        for (const Box& slab : slabs(intersection(own.boxes()[n], block), std::max<Index>(block.size().x, 1 << 14)))
          slabs_in_boxes.emplace_back(slab, own.boxes()[n]);
      }
    }
    std::vector<RowScan> parts(slabs_in_boxes.size());
    pool.for_each(parts.size(), [&](std::size_t n, int /*thread*/) {
      const Box& slab = slabs_in_boxes[n].first;
      const Geometry near = level.geometry.near(slab);
      for_each_row(slab, [&](Index3 first) {
        const Box row = single_cell(first).with(0, slab.lo.x, slab.hi.x);
        parts[n].add_row(level, near.near(row), slabs_in_boxes[n].second, row);
      });
    });
    for (const RowScan& part : parts) {
      fluid.insert(fluid.end(), part.fluid.begin(), part.fluid.end());
      solid.insert(solid.end(), part.solid.begin(), part.solid.end());
      outermost.insert(outermost.end(), part.outermost.begin(), part.outermost.end());
    }
  }
};

class ScalarMeshBuilder {
 public:
  ScalarMeshBuilder(ScalarMesh& mesh, std::span<const ScalarMesh::LevelLayout> levels, ThreadPool& pool)
      : mesh_(mesh), levels_(levels), flow_(levels.front().level.flow), pool_(pool) {}

  void index_fluid(const Runs& fluid) {
    Runs stored;
    std::vector<Region> margins;
    for (int level = 0; level < std::ssize(levels_); ++level) {
      std::vector<CellRun> runs;
      for (const NumberedRuns::Run& run : fluid) {
        if (run.level == level) runs.push_back(run.cells);
      }
      const Region own(std::move(runs));
      const Region with_margin = own.mapped([&](const Box& run, auto add) {
        for (int axis = 0; axis < flow_.dimensions(); ++axis) add(run.with(axis, run.lo[axis] - 2, run.hi[axis] + 2));
      });
      for (const CellRun& run : with_margin.runs()) stored.push_back({level, run, 0});
      margins.push_back(with_margin.without(own));
    }
    mesh_.fluid = CellIndex(std::move(stored));
    for (const auto& [level, layout] : levels_) add_ghosts(level, margins[level.number]);
  }

  void add_runs(Index longest) {
    for (const auto& [level, layout] : levels_) {
      const Index first = std::ssize(mesh_.runs);
      for (const Box& patch : layout.patches()) {
        for (const Stretch& span : layout.stretches(patch)) {
          for (Index n = 0; n < span.length; n += longest)
            add_run({level.number, span.first + Index3{n, 0, 0}}, span.address + n, std::min(longest, span.length - n));
        }
      }
      mesh_.runs_of_level.push_back({first, std::ssize(mesh_.runs)});
    }
  }

  /// Returns a bit for each open face, by place.
  std::vector<double> add_fluid_contacts(std::span<const LevelCell> cells, const Contacts& contacts) {
    std::vector<std::pair<std::uint32_t, unsigned>> closed;
    in_batches(
        cells, [&](LevelCell cell) { return contacts.of_fluid(cell); },
        [&](LevelCell cell, const std::vector<Contact>& found) {
          const std::uint32_t place = mesh_.fluid.place_of(cell);
          closed.emplace_back(place, add_fluid_cell({cell, place}, found, contacts));
        });
    const unsigned all_faces = (1U << 2U * flow_.dimensions()) - 1;
    std::vector<double> open(mesh_.fluid.size());
    for (const ScalarRun& run : mesh_.runs) std::fill_n(&open[run.place], run.length, all_faces);
    for (const auto& [place, faces] : closed) open[place] = all_faces & ~faces;
    return open;
  }

  void index_solids() {
    Runs conducting;
    std::ranges::copy_if(mesh_.bodies.all(), std::back_inserter(conducting), [&](const NumberedRuns::Run& run) {
      return flow_.scalars->all.front().conducts(static_cast<int>(run.number));
    });
    mesh_.solid = CellIndex(std::move(conducting));
  }

  void add_solid_contacts(const Contacts& contacts) {
    std::vector<LevelCell> cells;
    for (const NumberedRuns::Run& run : mesh_.solid.runs().all())
      for_each_cell(run.cells.box(), [&](Index3 cell) { cells.push_back({run.level, cell}); });
    const auto find = [&](LevelCell cell) {
      return contacts.of_solid(cell, static_cast<int>(mesh_.bodies.holding(cell)->number));
    };
    in_batches(cells, find, [&](LevelCell cell, const std::vector<Contact>& found) {
      TouchingCell& solid = mesh_.solid_cells.emplace_back(TouchingCell{cell, mesh_.solid.place_of(cell)});
      const Index body = mesh_.bodies.holding(cell)->number;
      for (const Contact& contact : found) {
        if (contact.other_body == body && contact.other->level == cell.level) {
          solid.alike[contact.face] = mesh_.solid.place_of(*contact.other);
        } else {
          add_contact(solid, contact);
        }
      }
    });
  }

  /// A face is open only if both of its cells say so.
  void join_faces(std::span<const double> open) {
    mesh_.open_faces.resize(open.size());
    for (const ScalarRun& run : mesh_.runs) {
      for (Index n = 0; n < run.length; ++n) {
        unsigned bits = 0;
        unroll<3>([&](auto axis) {
          if (axis >= flow_.dimensions()) return;
          const std::array<Index, 4> at = run.neighbours<axis>(n);
          const std::array line{at[0], at[1], run.place + n, at[2], at[3]};
          const auto has = [&](int cell, bool high) {
            return static_cast<unsigned>(open[line[cell]]) >> face_number(axis, high) & 1U;
          };
          for (int face = 0; face < 4; ++face)
            bits |= (has(face, true) & has(face + 1, false)) << bit_of_face(axis, face);
        });
        mesh_.open_faces[run.place + n] = static_cast<float>(bits);
      }
    }
  }

 private:
  /// The threads find some cells' contacts at a time, which are then taken in order.
  template <class Find, class Take>
  void in_batches(std::span<const LevelCell> cells, Find find, Take take) {
    for (std::vector<std::vector<Contact>> found; !cells.empty(); cells = cells.subspan(found.size())) {
      found.resize(std::min<std::size_t>(cells.size(), 4096));
      pool_.for_each(found.size(), [&](std::size_t n, int /*thread*/) { found[n] = find(cells[n]); });
      for (std::size_t n = 0; n < found.size(); ++n) take(cells[n], found[n]);
    }
  }

  void add_ghosts(const Level& level, const Region& margin) {
    for (const CellRun& run : margin.runs()) {
      std::uint32_t place = mesh_.fluid.place_of({level.number, run.box().lo});
      for_each_cell(run.box(), [&](Index3 cell) {
        const LevelCell original{level.number, level.grid.wrap(cell)};
        if (level.grid.box().contains(original.at) && level.holder(original.at) == Holder::here &&
            mesh_.bodies.holding(original) == nullptr)
          mesh_.fluid.add_ghost(place, original);
        ++place;
      });
    }
  }

  void add_run(LevelCell first, CellAddress address, Index length) {
    const std::optional<Buoyancy>& buoyancy = flow_.scalars->buoyancy;
    ScalarRun run{.place = mesh_.fluid.place_of(first),
                  .address = address,
                  .length = static_cast<std::uint16_t>(length),
                  .level = static_cast<std::uint16_t>(first.level),
                  .height = buoyancy ? first.at[buoyancy->axis] : 0};
    for (int axis = 1; axis < flow_.dimensions(); ++axis) {
      for (int n = 0; const Index shift : {-2, -1, 1, 2}) {
        LevelCell other = first;
        other.at[axis] += shift;
        run.beside[axis - 1][n++] = mesh_.fluid.place_of(other);
      }
    }
    mesh_.runs.push_back(run);
    mesh_.first_cells.push_back(first.at);
  }

  void add_contact(TouchingCell& cell, const Contact& contact) {
    cell.contacts.push_back(contact);
    CellIndex& index = contact.other_body ? mesh_.solid : mesh_.fluid;
    cell.other_places.push_back(contact.other ? index.place_of(*contact.other) : ScalarLink::none);
  }

  /// Returns a bit for each face that is not open to its own level.
  unsigned add_fluid_cell(TouchingCell cell, std::span<const Contact> found, const Contacts& contacts) {
    const auto first_seam = static_cast<std::uint32_t>(mesh_.seams.size());
    unsigned closed = 0;
    for (const Contact& contact : found) {
      const bool joins = contact.other && !contact.other_body;
      if (joins && contact.other->level == cell.cell.level) continue;
      closed |= 1U << contact.face;
      if (joins) add_seam(cell.cell, contact, contacts);
      if (contact.boundary != Contact::no_boundary) add_contact(cell, contact);
    }
    if (const auto end = static_cast<std::uint32_t>(mesh_.seams.size()); end > first_seam)
      mesh_.seam_cells.push_back({cell.place, first_seam, end, 1 / levels_[cell.cell.level].level.cell_volume()});
    if (!cell.contacts.empty()) mesh_.wall_cells.push_back(std::move(cell));
    return closed;
  }

  void add_seam(LevelCell cell, const Contact& contact, const Contacts& contacts) {
    const bool is_fine = cell.level > contact.other->level;
    const LevelCell fine = is_fine ? cell : *contact.other;
    const LevelCell coarse = is_fine ? *contact.other : cell;
    const int face = is_fine ? contact.face : contact.face ^ 1;
    ScalarSeam seam{.fine = mesh_.fluid.place_of(fine),
                    .coarse = mesh_.fluid.place_of(coarse),
                    .axis = face / 2,
                    .area = face % 2 == 0 ? -contact.area : contact.area,
                    .per_distance = 1 / (contact.near + contact.far)};
    std::ranges::transform(contacts.siblings(fine, coarse, face), seam.siblings.begin(),
                           [&](LevelCell sibling) { return mesh_.fluid.place_of(sibling); });
    mesh_.seams.push_back(seam);
  }

  ScalarMesh& mesh_;
  std::span<const ScalarMesh::LevelLayout> levels_;
  const FlowCase& flow_;
  ThreadPool& pool_;
};

}  // namespace

ScalarMesh::ScalarMesh(std::span<const LevelLayout> levels, const Forest& forest, Index longest_run,
                       const Communicator& ranks, ThreadPool& pool) {
  RowScan scan;
  std::vector<const Level*> all_levels;
  for (const auto& [level, layout] : levels) {
    scan.add_level(level, forest.blocks_of(level.number, ranks.rank()), pool);
    all_levels.push_back(&level);
  }
  bodies = NumberedRuns(std::move(scan.solid));
  const NumberedRuns own_fluid(std::move(scan.fluid));
  const Contacts contacts(all_levels, bodies, own_fluid);

  ScalarMeshBuilder builder(*this, levels, pool);
  builder.index_fluid(own_fluid.all());
  builder.index_solids();
  builder.add_runs(longest_run);
  builder.add_solid_contacts(contacts);
  std::vector<double> open = builder.add_fluid_contacts(scan.outermost, contacts);
  fluid_ghosts = fluid.plan_ghosts(forest, ranks);
  solid_ghosts = solid.plan_ghosts(forest, ranks);
  fluid_ghosts.fill(open, ranks);
  builder.join_faces(open);
}

double scalar_bytes_per_cell(const FlowCase& flow) {
  if (!flow.scalars) return 0;
  // The velocity, the open faces and the eddy viscosity.
  const int shared = flow.dimensions() + (has_eddy_viscosity(flow) ? 2 : 1);
  // Two turns of values and rates and what is lost, and a copy of one turn and of that for outputs between steps.
  const int doubles = 5 + (flow.steady_distance ? 1 : 0) + (flow.mean_fields ? 1 : 0);
  return 4.0 * shared + (8.0 * doubles + 4 * 3) * static_cast<double>(flow.scalars->all.size());
}

// A contact during set-up, two cells of the margin, and at most a link for each scalar.
double scalar_bytes_per_area(const FlowCase& flow) {
  if (!flow.scalars) return 0;
  constexpr double link_bytes = sizeof(ScalarLink) + 2 * sizeof(LinkInput) + 2 * sizeof(LinkCurrent) + 80;
  return sizeof(TouchingCell) + sizeof(Contact) + 2 * scalar_bytes_per_cell(flow) +
         link_bytes / 2 * static_cast<double>(flow.scalars->all.size());
}

double scalar_bytes_within(const Level& level, const Box& cells) {
  const FlowCase& flow = level.flow;
  Index area = 0;
  for (int face = 0; face < 2 * flow.dimensions(); ++face) {
    if (!flow.grid.periodic[face / 2]) area += intersection(cells, level.grid.box().border(outward_of(face))).volume();
  }
  const Sample fluid(cells, 24, level.geometry);
  const double wetted_share = fluid.cells() / static_cast<double>(cells.volume());
  std::vector<bodies::Solid> conductors;
  for (int body = 0; body < std::ssize(flow.bodies); ++body) {
    if (flow.scalars->all.front().conducts(body)) conductors.push_back(flow.bodies[body]);
  }
  const Sample others(cells, 24, Geometry(conductors, flow.grid, level.number));
  // Its tables on the host and where the kernels see them, and its contacts during set-up.
  constexpr double solid_bytes = 2 * (32 + 6 * 16) + 64 + sizeof(TouchingCell);
  return wetted_share * static_cast<double>(area) * scalar_bytes_per_area(flow) +
         (static_cast<double>(cells.volume()) - others.cells()) * solid_bytes;
}

}  // namespace tacit::lbm
