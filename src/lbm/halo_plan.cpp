#include "lbm/halo_plan.hpp"

#include <algorithm>
#include <tuple>

namespace tacit::lbm {
namespace {

/// What the block `receiver` gets from the block `sender`, which lies on its `side`.
struct Crossing {
  int receiver;
  Index3 side;
  int sender;
  int other_rank;

  auto order() const { return std::tuple(other_rank, receiver, neighbourhood.offset_of(side)); }
};

/// `slot_of(cell, direction, origin)` says where the population is on this rank.
template <class SlotOf>
void add_part(HaloPlan::Way& way, const FlowCase& flow, const Forest& forest, const Crossing& crossing,
              SlotOf slot_of) {
  const Faces faces(flow);
  const Box block = forest.cells_of(crossing.receiver);
  const Box border = block.border(crossing.side);
  std::vector<MessageRun> runs;
  Index values = 0;
  for_each_row(border, [&](Index3 row) {
    for (int direction = 1; direction < flow.q; ++direction) {
      for_each_uniform_part(block, row, border.size().x, [&](Index3 cell, Index length) {
        const Origin origin = faces.origin(cell, direction);
        if (side_of(block, origin.writer) != crossing.side) return;
        const Slot slot = slot_of(cell, direction, origin);
        if (runs.empty() || runs.back().slot + runs.back().length != slot) runs.push_back({slot, 0});
        runs.back().length += length;
        values += length;
      });
    }
  });
  if (values == 0) return;
  way.parts.push_back({crossing.other_rank, forest.cells_of(crossing.sender).border(-crossing.side),
                       static_cast<std::size_t>(values * flow.value_bytes())});
  way.runs.push_back(std::move(runs));
}

}  // namespace

HaloPlan::HaloPlan(const FlowCase& flow, const Forest& forest, const Layout& layout, int rank) {
  const int first_block = forest.first_block(rank);
  std::vector<Crossing> incoming;
  std::vector<Crossing> outgoing;
  for (int block = first_block; block < forest.first_block(rank + 1); ++block) {
    for_each_cell(neighbourhood, [&](Index3 side) {
      const std::optional<int> other = forest.neighbour(block, side);
      if (!other || forest.owner_of(*other) == rank) return;
      incoming.push_back({block, side, *other, forest.owner_of(*other)});
      outgoing.push_back({*other, -side, block, forest.owner_of(*other)});
    });
  }
  for (std::vector<Crossing>* crossings : {&incoming, &outgoing}) {
    std::sort(crossings->begin(), crossings->end(), [](const auto& a, const auto& b) { return a.order() < b.order(); });
  }
  for (const Crossing& crossing : incoming) {
    add_part(received, flow, forest, crossing, [&](Index3 cell, int direction, const Origin& /*origin*/) {
      return layout.outgoing(crossing.receiver - first_block, cell, opposite(direction));
    });
  }
  for (const Crossing& crossing : outgoing) {
    add_part(sent, flow, forest, crossing, [&](Index3 /*cell*/, int /*direction*/, const Origin& origin) {
      return source_slot(layout, crossing.sender - first_block, flow.grid, origin);
    });
  }
}

}  // namespace tacit::lbm
