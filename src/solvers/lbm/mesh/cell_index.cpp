#include "solvers/lbm/mesh/cell_index.hpp"

#include <limits>
#include <stdexcept>

#include "engine/comm/trade.hpp"

namespace tacit::lbm {
namespace {

auto row_key(const NumberedRuns::Run& run) { return std::tuple(run.level, run.cells.z, run.cells.y); }

}  // namespace

NumberedRuns::NumberedRuns(std::vector<Run> runs) : runs_(std::move(runs)) {
  std::ranges::sort(runs_, {}, [](const Run& run) { return std::pair(row_key(run), run.cells.x.begin); });
}

std::span<const NumberedRuns::Run> NumberedRuns::row(int level, Index y, Index z) const {
  const std::tuple key(level, z, y);
  const auto first = std::ranges::lower_bound(runs_, key, {}, row_key);
  return {first, std::find_if(first, runs_.end(), [&](const Run& run) { return row_key(run) != key; })};
}

const NumberedRuns::Run* NumberedRuns::holding(LevelCell cell) const {
  const auto last_cell = [](const Run& run) {
    return std::tuple(run.level, run.cells.z, run.cells.y, run.cells.x.end - 1);
  };
  const auto run = std::ranges::lower_bound(runs_, cell.key(), {}, last_cell);
  return run != runs_.end() && run->level == cell.level && run->cells.box().contains(cell.at) ? &*run : nullptr;
}

void GhostPlan::fill(std::span<double> values, const Communicator& ranks) const {
  for (std::size_t n = 0; n < images.size(); ++n) values[images[n]] = values[originals[n]];
  ByRank<double> outgoing;
  for (const auto& [rank, places] : sent) {
    for (const std::uint32_t place : places) outgoing[rank].push_back(values[place]);
  }
  for (const auto& [rank, theirs] : trade(outgoing, ranks)) {
    for (auto value = theirs.begin(); const std::uint32_t place : received.at(rank)) values[place] = *value++;
  }
}

CellIndex::CellIndex(std::vector<NumberedRuns::Run> runs) {
  runs = NumberedRuns(std::move(runs)).all();
  for (NumberedRuns::Run& run : runs) run.number = std::exchange(size_, size_ + run.cells.x.size());
  if (size_ > std::numeric_limits<std::int32_t>::max())
    throw std::length_error("a rank has more than two billion cells; use more ranks");
  runs_ = NumberedRuns(std::move(runs));
}

std::optional<std::uint32_t> CellIndex::find(LevelCell cell) const {
  const NumberedRuns::Run* run = runs_.holding(cell);
  if (run == nullptr) return std::nullopt;
  return static_cast<std::uint32_t>(run->number + cell.at.x - run->cells.x.begin);
}

std::uint32_t CellIndex::place_of(LevelCell cell) {
  if (const std::optional<std::uint32_t> place = find(cell)) return *place;
  const auto [entry, is_new] = beyond_runs_.try_emplace(cell.key(), size_);
  if (is_new) add_ghost(static_cast<std::uint32_t>(size_++), cell);
  return entry->second;
}

GhostPlan CellIndex::plan_ghosts(const Forest& forest, const Communicator& ranks) {
  GhostPlan plan;
  ByRank<LevelCell> asked;
  for (const auto& [place, cell] : std::exchange(ghosts_, {})) {
    if (const int owner = forest.owner_of(cell.level, cell.at); owner != ranks.rank()) {
      asked[owner].push_back(cell);
      plan.received[owner].push_back(place);
    } else if (const std::uint32_t original = find(cell).value_or(place); original != place) {
      plan.originals.push_back(original);
      plan.images.push_back(place);
    }
  }
  for (const auto& [rank, cells] : trade(asked, ranks)) {
    for (const LevelCell& cell : cells) plan.sent[rank].push_back(find(cell).value_or(0));
  }
  beyond_runs_.clear();
  return plan;
}

}  // namespace tacit::lbm
