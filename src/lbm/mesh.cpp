#include "lbm/mesh.hpp"

#include <algorithm>

namespace tacit::lbm {
namespace {

/// Goes through a rank's rows once, in order, and fills the lists of a mesh.
class MeshBuilder {
 public:
  MeshBuilder(Mesh& mesh, const FlowCase& flow, const Forest& forest, int rank)
      : mesh_(mesh), forest_(forest), faces_(flow), q_(flow.q), rank_(rank) {}

  void add_block(int block, const Geometry& geometry) {
    block_ = block;
    box_ = mesh_.layout.blocks()[block];
    const Geometry near_block = geometry.near(box_);
    for (Index z = box_.lo.z; z < box_.hi.z; ++z) {
      const Box plane = box_.with(2, z, z + 1);
      const Geometry near_plane = near_block.near(plane);
      for_each_row(plane, [&](Index3 row) { add_row(row, near_plane.near(plane.with(1, row.y, row.y + 1))); });
    }
  }

 private:
  void add_row(Index3 cell, const Geometry& geometry) {
    while (cell.x < box_.hi.x) {
      const double clearance = geometry.distance(centre_of(cell)) - Geometry::link_reach;
      const auto length = static_cast<Index>(std::clamp(clearance, 1.0, static_cast<double>(box_.hi.x - cell.x)));
      if (const std::optional<int> body = geometry.body_at(centre_of(cell))) {
        ++mesh_.solid_cells[*body];
      } else {
        add_fluid(cell, length, clearance > 0 ? nullptr : &geometry);
      }
      cell.x += length;
    }
    mesh_.fluid.close_row();
    mesh_.copies.close_row();
    mesh_.cuts.close_row();
    mesh_.open_cells.close_row();
  }

  /// `nearby` is given for a single cell whose links may be cut.
  void add_fluid(Index3 first, Index length, const Geometry* nearby) {
    const auto begin = static_cast<std::int32_t>(first.x);
    if (mesh_.fluid.row_is_empty() || mesh_.fluid.items.back().end != begin)
      mesh_.fluid.items.push_back({begin, begin});
    mesh_.fluid.items.back().end += static_cast<std::int32_t>(length);
    mesh_.fluid_cells += length;

    const Box inner = q_ == 9 ? box_.grown(-1).with(2, 0, 1) : box_.grown(-1);
    for (int i = 1; i < q_; ++i) {
      if (const std::optional<Hit> hit = nearby != nullptr ? faces_.cut(*nearby, first, i) : std::nullopt) {
        add_cut(first, i, *hit, *nearby);
        continue;
      }
      for_each_uniform_part(box_, first, length, [&](Index3 cell, Index count) {
        if (!inner.contains(cell)) add_copies(cell, count, opposite(i));
      });
    }
    for_each_uniform_part(box_, first, length, [&](Index3 cell, Index count) {
      if (!inner.contains(cell)) add_open_cells(cell, count);
    });
  }

  Slot incoming(Index3 cell, int direction) const { return mesh_.layout.outgoing(block_, cell, opposite(direction)); }

  /// Where a population can be found before any link is filled. A message has put it in its place already.
  Slot source_of(Index3 cell, int direction, const Origin& origin) const {
    const int block = *forest_.neighbour(forest_.first_block(rank_) + block_, side_of(box_, origin.writer));
    const int local = block - forest_.first_block(rank_);
    const bool is_local = local >= 0 && local < std::ssize(mesh_.layout.blocks());
    return is_local ? source_slot(mesh_.layout, local, forest_.grid(), origin) : incoming(cell, direction);
  }

  void add_copies(Index3 first, Index length, int direction) {
    const Origin origin = faces_.origin(first, direction);
    if (origin.kind == FaceKind::periodic && box_.contains(origin.cell)) return;
    CopyRun run{incoming(first, direction), source_of(first, direction, origin), static_cast<std::int32_t>(first.x),
                static_cast<std::int32_t>(length), undriven};
    if (run.source == run.target) return;
    if (origin.kind == FaceKind::moving_wall || origin.kind == FaceKind::velocity) {
      run.drive = mesh_.drive.add_bounce(origin.face, first, direction);
      for (Index n = 1; n < length; ++n) mesh_.drive.add_bounce(origin.face, first + Index3{n, 0, 0}, direction);
    }
    if (!mesh_.copies.row_is_empty()) {
      CopyRun& last = mesh_.copies.items.back();
      const std::int32_t next_drive = last.drive == undriven ? undriven : last.drive + last.length;
      if (last.target + last.length == run.target && last.source + last.length == run.source &&
          next_drive == run.drive) {
        last.length += run.length;
        return;
      }
    }
    mesh_.copies.items.push_back(run);
  }

  void add_cut(Index3 cell, int direction, Hit hit, const Geometry& geometry) {
    CutLink link{.slot = mesh_.layout.outgoing(block_, cell, direction),
                 .other = mesh_.layout.outgoing(block_, cell, opposite(direction)),
                 .share = 1 / (2 * std::max(hit.fraction, 0.5)),
                 .near = false,
                 .direction = static_cast<std::int8_t>(direction),
                 .x = static_cast<std::int32_t>(cell.x),
                 .body = hit.body};
    // Without fluid behind the cell, the wall is taken to lie half-way.
    const Origin behind = faces_.origin(cell, direction);
    if (hit.fraction < 0.5 && !behind.bounces() && !faces_.cut(geometry, cell, opposite(direction))) {
      link.other = source_of(cell, direction, behind);
      link.share = 2 * hit.fraction;
      link.near = true;
    }
    mesh_.cuts.items.push_back(link);
  }

  /// A cell on an edge between pressure faces has several ghost cells.
  void add_open_cells(Index3 first, Index length) {
    Box outwards = single_cell({});
    for (int axis = 0; axis < 3; ++axis) {
      const bool low = first[axis] == 0 && faces_.kind(face_number(axis, false)) == FaceKind::pressure;
      const bool high =
          first[axis] == forest_.grid().size[axis] - 1 && faces_.kind(face_number(axis, true)) == FaceKind::pressure;
      outwards = outwards.with(axis, low ? -1 : 0, high ? 2 : 1);
    }
    for_each_cell(outwards, [&](Index3 outward) {
      if (outward == Index3{}) return;
      const int axis = outward.x != 0 ? 0 : outward.y != 0 ? 1 : 2;
      const Vec3<std::int8_t> small{static_cast<std::int8_t>(outward.x), static_cast<std::int8_t>(outward.y),
                                    static_cast<std::int8_t>(outward.z)};
      for (Index3 cell = first; cell.x < first.x + length; ++cell.x) {
        const std::int32_t entry =
            mesh_.drive.add_pressure(face_number(axis, outward[axis] > 0), centre_of(cell) + 0.5 * to_point(outward));
        mesh_.open_cells.items.push_back(
            {mesh_.layout.address(block_, cell), small, static_cast<std::int32_t>(cell.x), entry});
      }
    });
  }

  Mesh& mesh_;
  const Forest& forest_;
  Faces faces_;
  int q_;
  int rank_;
  int block_ = 0;
  Box box_;
};

}  // namespace

Slot source_slot(const Layout& layout, int block, const Grid& grid, const Origin& origin) {
  return layout.outgoing(block, grid.wrap(origin.cell), origin.direction).one_step_earlier();
}

Mesh::Mesh(const FlowCase& flow, const Forest& forest, int rank)
    : layout(forest.boxes_of(rank), flow.q, flow.value_bytes()), drive(flow), solid_cells(flow.bodies.size()) {
  const Geometry geometry(flow.bodies, flow.grid);
  MeshBuilder builder(*this, flow, forest, rank);
  for (int block = 0; block < std::ssize(layout.blocks()); ++block) builder.add_block(block, geometry);
}

std::vector<Stretch> Mesh::fluid_stretches(const Piece& piece) const {
  std::vector<Stretch> stretches;
  for_each_fluid_stretch(piece, [&](const Stretch& stretch) { stretches.push_back(stretch); });
  return stretches;
}

std::vector<Piece> Mesh::pieces(Index max_cells) const {
  std::vector<Piece> all;
  for (int block = 0; block < std::ssize(layout.blocks()); ++block) {
    for (const Box& slab : slabs(layout.blocks()[block], max_cells)) all.push_back({block, slab});
  }
  return all;
}

}  // namespace tacit::lbm
