#include "solvers/lbm/mesh/row_links.hpp"

#include <algorithm>

namespace tacit::lbm {
namespace {

static_assert(Cut::no_body == bodies::no_body);

std::int32_t narrow(Index value) { return static_cast<std::int32_t>(value); }

class LinkFinder {
 public:
  LinkFinder(int patch, const Mesh& mesh, const Level& level, const Forest& forest, Seams seams)
      : mesh_(mesh), level_(level), forest_(forest), seams_(seams), patch_(patch) {}

  RowLinks find(Index3 row, std::span<const BlockScan::CutLink> cuts) && {
    add_row(row, cuts);
    if (models_walls_) add_wall_layer(row);
    return std::move(links_);
  }

 private:
  struct Cell {
    Index3 at;
    CellAddress address;
    unsigned cut_directions = 0;
    unsigned wall_directions = 0;  ///< Those that are not cut by an opening.
    bool touches_finer = false;

    bool is_cut(int direction) const { return (cut_directions >> static_cast<unsigned>(direction) & 1U) != 0; }
    /// Between two walls. Interpolating any link of such a cell can feed a flow that grows in a dead-end pore.
    bool is_between_walls() const {
      constexpr unsigned odd_directions = 0xaaaaaaaaU;
      return (wall_directions & wall_directions >> 1U & odd_directions) != 0;
    }
  };

  /// `cuts` begin with its own, if it has any.
  Cell make_cell(Index3 at, CellAddress address, std::span<const BlockScan::CutLink> cuts) const {
    Cell cell{at, address};
    for (auto cut = cuts.begin(); cut != cuts.end() && cut->x == at.x; ++cut) {
      cell.cut_directions |= 1U << static_cast<unsigned>(cut->direction);
      if (cut->opening < 0) cell.wall_directions |= 1U << static_cast<unsigned>(cut->direction);
    }
    cell.touches_finer = seams_.to_finer != nullptr && seams_.to_finer->touches_finer(at);
    return cell;
  }

  void add_row(Index3 row, std::span<const BlockScan::CutLink> cuts) {
    const std::vector<CellRun> inner = inner_cells(row);
    const auto cuts_from = [&](Index x) {
      return std::partition_point(cuts.begin(), cuts.end(), [&](const BlockScan::CutLink& cut) { return cut.x < x; });
    };
    std::vector<Cell> outer;
    for (const Span& span : layout_.spans(layout_.row(patch_, row))) {
      const auto cell_at = [&](Index x) {
        return make_cell({x, row.y, row.z}, span.address + (x - span.begin), {cuts_from(x), cuts.end()});
      };
      for (const Range& range : gaps({span.begin, span.end}, inner)) {
        for (Index x = range.begin; x < range.end; ++x) outer.push_back(cell_at(x));
      }
      for (auto cut = cuts_from(span.begin); cut != cuts.end() && cut->x < span.end;) {
        for (const Cell cell = cell_at(cut->x); cut != cuts.end() && cut->x == cell.at.x; ++cut) add_cut(cell, *cut);
      }
    }
    // Direction by direction, so that links join into runs.
    for (int direction = 1; direction < level_.flow.q; ++direction) {
      for (const Cell& cell : outer) {
        if (!cell.is_cut(opposite(direction))) add_incoming(cell, direction);
      }
    }
    for (const Cell& cell : outer) add_ghosts(cell);
  }

  /// Those of a row whose neighbours all belong to this patch and level, be they fluid or not.
  std::vector<CellRun> inner_cells(Index3 row) const {
    const Index reach_z = level_.flow.dimensions() - 2;
    const Box around{row - Index3{0, 1, reach_z}, Index3{box_.hi.x, row.y + 2, row.z + 1 + reach_z}};
    if (intersection(around, box_) != around) return {};
    const Range whole{box_.lo.x, box_.hi.x};
    std::vector<CellRun> outer{{0, 0, {whole.begin, whole.begin + 1}}, {0, 0, {whole.end - 1, whole.end}}};
    if (level_.tree.levels() > 1) {
      for_each_row(around, [&](Index3 other) {
        Index own_end = whole.begin;
        for (const Range& own : level_.tree.own_parts(level_.number, {other.z, other.y, whole})) {
          outer.push_back({0, 0, {own_end - 1, own.begin + 1}});
          own_end = own.end;
        }
        outer.push_back({0, 0, {own_end - 1, whole.end}});
      });
    }
    std::vector<CellRun> inner;
    for (const Range& range : gaps(whole, Region(std::move(outer)).runs())) inner.push_back({0, 0, range});
    return inner;
  }

  Slot outgoing(const Cell& cell, int direction) const {
    return cell.address.outgoing(direction, layout_.direction_stride());
  }
  Slot incoming(const Cell& cell, int direction) const { return outgoing(cell, opposite(direction)); }

  /// Where a population of this level can be found before any link is filled; absent if another rank has it.
  std::optional<Slot> local_source(const Origin& origin) const {
    const Index3 writer = level_.grid.wrap(origin.writer);
    std::optional<CellAddress> address = layout_.find(patch_, writer);
    if (!address) address = layout_.find(writer);
    return address ? std::optional(mesh_.sent_by(*address, origin.direction, origin.cell - origin.writer))
                   : std::nullopt;
  }

  std::optional<std::vector<PathStart>> paths_from_finer(const Cell& cell, int direction) const {
    return cell.touches_finer ? seams_.to_finer->into_coarse(cell.at, direction) : std::nullopt;
  }

  void add_incoming(const Cell& cell, int direction) {
    if (std::optional<std::vector<PathStart>> starts = paths_from_finer(cell, direction)) {
      if (starts->empty()) return add_fallback_wall(cell, direction, Cut::no_body);
      return links_.from_finer.push_back({cell.at, incoming(cell, direction), std::move(*starts)});
    }
    const Origin origin = level_.faces.origin(cell.at, direction);
    const Index3 writer = level_.grid.wrap(origin.writer);
    if (level_.holder(writer) != Holder::here) {
      if (is_open(origin.kind)) return add_fallback_ghost(cell, direction);
      const std::optional<int> body = seams_.to_coarser->body_at(Octree::parent_of(writer));
      if (body) return add_fallback_wall(cell, direction, *body);
      return links_.copies.push_back({cell.at, direction, incoming(cell, direction)});
    }
    if (origin.kind == FaceKind::periodic && box_.contains(origin.cell)) return;
    if (const std::optional<Slot> source = local_source(origin)) return add_copy(cell, direction, origin, *source);
    Index3 side;
    for (int axis = 0; axis < 3; ++axis)
      side[axis] = (origin.writer[axis] >= box_.hi[axis] ? 1 : 0) - (origin.writer[axis] < box_.lo[axis] ? 1 : 0);
    links_.from_other_ranks.push_back({forest_.owner_of(level_.number, writer),
                                       narrow(27 * Index{patch_} + neighbourhood.offset_of(side)),
                                       {writer, origin.direction, origin.cell - origin.writer},
                                       incoming(cell, direction)});
  }

  void add_copy(const Cell& cell, int direction, const Origin& origin, Slot source) {
    RowLinks::Copy copy{cell.at, direction, incoming(cell, direction), source};
    if (origin.kind == FaceKind::moving_wall || origin.kind == FaceKind::velocity) copy.moving_face = origin.face;
    if (origin.kind == FaceKind::velocity && velocity(direction) + outward_of(origin.face) == Index3{})
      copy.blocked = blocked_inflow(cell, origin.face);
    if (copy.moving_face || source != copy.target) links_.copies.push_back(copy);
    if (models_walls_ && is_wall(origin.kind))
      contacts_.push_back({cell.at.x, opposite(direction), {bodies::no_body, 0.5}, origin.face, 1});
  }

  /// At the rim of an inlet, walls take some slanted links. Their flux goes to the straight one, or a uniform inflow
  /// would fall short by the first power of the cell size.
  RowLinks::BlockedInflow blocked_inflow(const Cell& cell, int face) const {
    double share = 0;
    Point to_wall{2, 2, 2};
    for (int i = 1; i < level_.flow.q; ++i) {
      if (dot(velocity(i), outward_of(face)) <= 0) continue;
      if (!cell.is_cut(i) && level_.faces.origin(cell.at, opposite(i)).kind != FaceKind::wall) continue;
      share += 6 * weight(level_.flow.q, i);
      const std::optional<Hit> hit = cell.is_cut(i) ? level_.faces.cut(level_.geometry, cell.at, i) : std::nullopt;
      const Point along_face = (hit ? hit->fraction : 0.5) * to_point(velocity(i) - outward_of(face));
      if (norm(along_face) < norm(to_wall) - 1e-9) to_wall = along_face;
    }
    return {centre_of(cell.at) + 0.5 * to_point(outward_of(face)) + to_wall, share};
  }

  // Where two levels leave a link without a sender, the cell gets a population of its own.

  void add_fallback_wall(const Cell& cell, int direction, int body) {
    add_general_wall(cell, Cut(opposite(direction), body), outgoing(cell, direction), 0);
  }

  void add_fallback_ghost(const Cell& cell, int direction) {
    add_fallback_wall(cell, direction, Cut::no_body);
    links_.general_walls.back().bounced = outgoing(cell, direction);
  }

  void add_general_wall(const Cell& cell, Cut cut, Slot behind, double push) {
    const Vec3<std::int32_t> at{narrow(cell.at.x), narrow(cell.at.y), narrow(cell.at.z)};
    const Slot slot = outgoing(cell, cut.direction());
    links_.general_walls.push_back(
        {slot, slot, incoming(cell, cut.direction()), behind, cut, at, lip_of(cell, cut.direction()), push});
  }

  /// On the faces of the box that the link crosses and the cell wets.
  Lip lip_of(const Cell& cell, int direction) const {
    Vec3<bool> crossed;
    for (int axis = 0; axis < 3; ++axis) {
      Index3 step;
      step[axis] = velocity(direction)[axis];
      crossed[axis] = !level_.grid.box().contains(level_.grid.wrap(cell.at + step)) && !cell.is_cut(direction_of(step));
    }
    if (crossed == Vec3<bool>{}) return {};
    const int q = level_.flow.q;
    return {crossed, static_cast<float>(2 * weight(q, direction) / weight(q, 0)),
            static_cast<std::uint32_t>(cell.address.place())};
  }

  void add_cut(const Cell& cell, const BlockScan::CutLink& hit) {
    const int i = hit.direction;
    if (hit.opening >= 0) links_.through_openings.push_back({cell.address, hit.opening, links_.general_walls.size()});
    if (hit.opening >= 0 || hit.body == bodies::no_body) return add_fallback_wall(cell, opposite(i), Cut::no_body);
    const Origin origin = level_.faces.origin(cell.at, i);
    const bool has_fluid_behind = !origin.bounces() && !cell.is_between_walls() && !cell.is_cut(opposite(i)) &&
                                  level_.holder(level_.grid.wrap(origin.writer)) == Holder::here &&
                                  !paths_from_finer(cell, i);
    const Cut cut(i, hit.body, has_fluid_behind ? hit.fraction : 0.5, level_.wall_damping[hit.body]);
    const Slot behind = cut.is_halfway() ? incoming(cell, i) : local_source(origin).value_or(incoming(cell, i));
    if (returns_mass_ && !models_walls_ && shell_of(i) == 1 && !cut.is_halfway()) add_leaky_cell(cell);
    if (models_walls_) contacts_.push_back({cell.at.x, i, {hit.body, hit.fraction}, {}, cut.push_share()});

    const BodyFrame& frame = level_.frames[hit.body];
    const Point c = to_point(velocity(i));
    const bool slots_are_shared =
        layout_.find(patch_, cell.at + velocity(i)) || !level_.grid.box().contains(cell.at + velocity(i));
    if (slots_are_shared || behind != incoming(cell, i) || frame.spin != Point{}) {
      const double push = -6 * weight(level_.flow.q, i) * dot(c, cross(frame.spin, frame.arm_to(centre_of(cell.at))));
      return add_general_wall(cell, cut, behind, cut.push_share() * push);
    }
    const auto place = [&](int direction) {
      return static_cast<std::uint32_t>(cell.address.link(corner_of(direction)));
    };
    if (cut.is_halfway())
      return links_.halfway_walls.push_back(
          {place(i), static_cast<std::uint16_t>(hit.body), static_cast<std::uint8_t>(i)});
    links_.interpolated_walls.push_back({place(i), place(opposite(i)), cut});
  }

  /// A wall that slips leaks where it ends at an opening, even if it is a face of the box.
  void add_wall_layer(Index3 row) {
    links_.layer_cells = find_layer_cells(level_, row, layout_.spans(layout_.row(patch_, row)), std::move(contacts_));
    for (const LayerCell& cell : links_.layer_cells) {
      if (returns_mass_ && !cell.links.empty()) add_leaky_cell({cell.at, cell.address});
    }
  }

  /// Not at an open face, whose ghost cells are saved at the same time.
  void add_leaky_cell(const Cell& cell) {
    for (int axis = 0; axis < level_.flow.dimensions(); ++axis) {
      const bool high = cell.at[axis] == level_.grid.size[axis] - 1;
      if ((cell.at[axis] == 0 || high) && !(models_walls_ && is_wall(level_.faces.kind(face_number(axis, high)))))
        return;
    }
    if (links_.leaky_cells.empty() || links_.leaky_cells.back().x != cell.at.x)
      links_.leaky_cells.push_back({static_cast<std::uint32_t>(cell.address.place()), narrow(cell.at.x)});
  }

  /// A cell on an edge between open faces has several ghost cells.
  void add_ghosts(const Cell& cell) {
    Box outwards = single_cell({});
    for (int axis = 0; axis < 3; ++axis) {
      const bool low = cell.at[axis] == 0 && is_open(level_.faces.kind(face_number(axis, false)));
      const bool high =
          cell.at[axis] == level_.grid.size[axis] - 1 && is_open(level_.faces.kind(face_number(axis, true)));
      outwards = outwards.with(axis, low ? -1 : 0, high ? 2 : 1);
    }
    for_each_cell(outwards, [&](Index3 outward) {
      if (outward == Index3{}) return;
      const int axis = outward.x != 0 ? 0 : outward.y != 0 ? 1 : 2;
      links_.ghosts.push_back({cell.at, cell.address, outward, face_number(axis, outward[axis] > 0)});
    });
  }

  const Mesh& mesh_;
  const Layout& layout_ = mesh_.layout;
  const Level& level_;
  const Forest& forest_;
  Seams seams_;
  int patch_;
  Box box_ = layout_.patches()[patch_];
  bool returns_mass_ = !level_.flow.openings.empty() && level_.flow.has_outlet();
  bool models_walls_ = level_.flow.models_walls_on(level_.number);
  std::vector<WallContact> contacts_;
  RowLinks links_;
};

}  // namespace

RowLinks find_links(const PatchRow& row, const Mesh& mesh, const Level& level, const Forest& forest, Seams seams) {
  return LinkFinder(row.patch, mesh, level, forest, seams).find(row.first, row.cuts);
}

}  // namespace tacit::lbm
