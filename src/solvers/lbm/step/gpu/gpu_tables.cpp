#include "solvers/lbm/step/gpu/gpu_tables.hpp"

#include <algorithm>

namespace tacit::lbm {
namespace {

struct HostTables {
  std::vector<WallLink> walls;
  std::vector<Index> general_walls;
  std::vector<Index> open_cells;
  std::vector<Index> opening_cells;
  std::vector<LeakyCell> leaky_cells;
  std::vector<LayerRecord> wall_layer;

  void add_wall_layer(const Mesh& mesh, const Piece& piece) {
    const WallLayer& layer = mesh.wall_layer;
    for_each_row(piece.cells, [&](Index3 first) {
      for (const LayerRun& run : layer.runs.rows(mesh.layout.row(piece.block, first))) {
        const Index end = std::min<Index>(piece.cells.hi.x - run.x, run.length);
        for (Index n = std::max<Index>(first.x - run.x, 0); n < end; ++n) {
          const auto column = [&](int which) { return layer.columns[which][run.first + n]; };
          wall_layer.push_back({run.address + n, NearWall<float>::from(column), layer.extras[run.first + n]});
        }
      }
    });
  }

  void add_walls(const Mesh& mesh, const Piece& piece) {
    if (piece.cells.empty()) return;
    mesh.for_each_wall_link(piece, [&](const WallLink& link, Index3 /*cell*/) { walls.push_back(link); });
    for_each_row(piece.cells, [&](Index3 first) {
      for (const GeneralWallLink& link : mesh.general_walls.rows(mesh.layout.row(piece.block, first))) {
        if (link.cell.x >= first.x && link.cell.x < piece.cells.hi.x)
          general_walls.push_back(&link - mesh.general_walls.items.data());
      }
    });
  }

  void add_open_cells(const Mesh& mesh, const Piece& piece) {
    for_each_row(piece.cells, [&](Index3 first) {
      const Index row = mesh.layout.row(piece.block, first);
      const auto is_in_piece = [&](const auto& cell) { return cell.x >= first.x && cell.x < piece.cells.hi.x; };
      const auto add_places = [&](const auto& cells, std::vector<Index>& places) {
        for (const auto& cell : cells.rows(row)) {
          if (is_in_piece(cell)) places.push_back(&cell - cells.items.data());
        }
      };
      add_places(mesh.open_cells, open_cells);
      add_places(mesh.opening_cells, opening_cells);
      std::ranges::copy_if(mesh.leaky_cells.rows(row), std::back_inserter(leaky_cells), is_in_piece);
    });
  }
};

/// The cells whose populations a step changes after their collision, in boxes that do not overlap.
std::vector<Box> damped_or_gripped(const Level& level, const Box& swept) {
  std::vector<Box> boxes{swept};
  for (const Box& sponge : level.sponge.boxes)
    for_each_remainder(sponge, swept, [&](const Box& rest) { boxes.push_back(rest); });
  return boxes;
}

}  // namespace

std::vector<Stretch> warp_stretches(const Layout& layout, std::span<const Box> boxes, std::span<const Piece> swept) {
  std::vector<Stretch> stretches;
  for (const Piece& piece : swept) {
    for (const Box& box : boxes) {
      for (const Stretch& cells : layout.stretches(intersection(box, piece.cells))) {
        for (Index n = 0; n < cells.length; n += warp_lanes) {
          stretches.push_back(
              {cells.address + n, cells.first + Index3{n, 0, 0}, std::min<Index>(cells.length - n, warp_lanes), 0});
        }
      }
    }
  }
  return stretches;
}

SweepTables::SweepTables(const Mesh& mesh, const Level& level, std::span<const Piece> swept, Walls saved,
                         gpu::Device& device) {
  const bool is_pushed = !level.flow.forced_axes.empty() || level.flow.is_buoyant();
  const bool is_mixed = !mesh.wall_layer.empty();
  HostTables links;
  for (const Piece& piece : swept) {
    links.add_open_cells(mesh, piece);
    if (is_mixed) links.add_wall_layer(mesh, piece);
    for (const Box& box : saved == Walls::all || is_pushed || is_mixed ? std::vector{piece.cells}
                                                                       : damped_or_gripped(level, mesh.moving->swept))
      links.add_walls(mesh, {piece.block, intersection(box, piece.cells)});
  }
  if (is_pushed) pushed = device.upload(warp_stretches(mesh.layout, std::array{level.grid.box()}, swept));
  sponge = device.upload(warp_stretches(mesh.layout, level.sponge.boxes, swept));
  gripped = device.upload(warp_stretches(mesh.layout, std::array{mesh.moving->swept}, swept));
  wall_layer = {links.wall_layer, device};
  walls = {links.walls, device};
  general_walls = device.upload(links.general_walls);
  open_cells = device.upload(links.open_cells);
  opening_cells = device.upload(links.opening_cells);
  leaky_cells = device.upload(links.leaky_cells);
}

gpu::Array<Slot> message_slots(const HaloPlan::Messages& messages, gpu::Device& device) {
  std::vector<Slot> slots;
  for (const std::vector<MessageRun>& part : messages.runs) {
    for (const MessageRun& run : part) {
      for (Index n = 0; n < run.length; ++n) slots.push_back(run.slot + n);
    }
  }
  return device.upload(slots);
}

}  // namespace tacit::lbm
