#include "lbm/gpu_tables.hpp"

namespace tacit::lbm {
namespace {

struct HostTables {
  std::vector<CopyRun> runs;
  std::vector<CopyRun> single_copies;
  std::vector<Index> cuts;
  std::vector<OpenCell> open_cells;

  void add_row(const Mesh& mesh, Index row, Index begin, Index end) {
    for (const CopyRun& run : mesh.copies.rows(row, 1)) {
      const Index last = std::min<Index>(end - run.x, run.length);
      for (Index n = std::max<Index>(begin - run.x, 0); n < last; n += SweepTables::run_length) {
        const auto length = static_cast<std::int32_t>(std::min<Index>(last - n, SweepTables::run_length));
        const auto drive = static_cast<std::int32_t>(run.drive == undriven ? undriven : run.drive + n);
        (length == 1 ? single_copies : runs).push_back({run.target + n, run.source + n, 0, length, drive});
      }
    }
    for (const CutLink& link : mesh.cuts.rows(row, 1)) {
      if (link.x >= begin && link.x < end) cuts.push_back(&link - mesh.cuts.items.data());
    }
    for (const OpenCell& cell : mesh.open_cells.rows(row, 1)) {
      if (cell.x >= begin && cell.x < end) open_cells.push_back(cell);
    }
  }
};

}  // namespace

SweepTables::SweepTables(const Mesh& mesh, std::span<const Piece> swept, int block_threads, gpu::Device& device) {
  std::vector<DevicePiece> table;
  HostTables links;
  for (const Piece& piece : swept) {
    for (const Box& box : slabs(piece.cells, Index{1} << 30)) {
      table.push_back({mesh.layout.address(piece.block, box.lo), static_cast<unsigned>(threads / block_threads),
                       static_cast<unsigned>(box.volume()), static_cast<unsigned>(box.size().x),
                       static_cast<unsigned>(box.size().y)});
      threads += round_up(box.volume(), block_threads);
    }
    for_each_row(piece.cells, [&](Index3 first) {
      links.add_row(mesh, mesh.layout.row(piece.block, first), first.x, piece.cells.hi.x);
    });
  }
  pieces = device.upload(table);
  runs = device.upload(links.runs);
  single_copies = device.upload(links.single_copies);
  cuts = device.upload(links.cuts);
  open_cells = device.upload(links.open_cells);
}

gpu::Array<Slot> message_slots(const HaloPlan::Way& way, gpu::Device& device) {
  std::vector<Slot> slots;
  for (const std::vector<MessageRun>& part : way.runs) {
    for (const MessageRun& run : part) {
      for (Index n = 0; n < run.length; ++n) slots.push_back(run.slot + n);
    }
  }
  return device.upload(slots);
}

}  // namespace tacit::lbm
