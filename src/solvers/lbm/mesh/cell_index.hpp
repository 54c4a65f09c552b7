// Places in an array for cells of any level, and the ghosts among them.
#pragma once

#include <map>
#include <optional>

#include "engine/comm/communicator.hpp"
#include "geometry/forest/forest.hpp"

namespace tacit::lbm {

struct LevelCell {
  int level;
  Index3 at;

  auto key() const { return std::tuple(level, at.z, at.y, at.x); }
  friend bool operator==(const LevelCell&, const LevelCell&) = default;
};

/// A number for each run of cells.
class NumberedRuns {
 public:
  struct Run {
    int level;
    CellRun cells;
    Index number;
  };

  /// In any order. None may overlap.
  explicit NumberedRuns(std::vector<Run> runs = {});

  const std::vector<Run>& all() const { return runs_; }
  std::span<const Run> row(int level, Index y, Index z) const;
  const Run* holding(LevelCell cell) const;

  /// Calls visit(first cell, length, run) for the parts that lie in a box.
  template <class Visit>
  void for_each_in(int level, const Box& box, Visit visit) const {
    for_each_row(box, [&](Index3 first) {
      for (const Run& run : row(level, first.y, first.z)) {
        const Range part = intersection(run.cells.x, {box.lo.x, box.hi.x});
        if (!part.empty()) visit(Index3{part.begin, first.y, first.z}, part.size(), run);
      }
    });
  }

 private:
  std::vector<Run> runs_;
};

/// Where ghosts get their values from.
struct GhostPlan {
  using Places = std::vector<std::uint32_t>;

  Places originals;
  Places images;               ///< Of those, on this rank.
  std::map<int, Places> sent;  ///< By rank,
  std::map<int, Places> received;

  /// For set-up. All ranks call it together.
  void fill(std::span<double> values, const Communicator& ranks) const;
};

class CellIndex {
 public:
  /// Numbers the runs in their order. Place 0 belongs to no cell. Throws a std::length_error beyond 32 bits.
  explicit CellIndex(std::vector<NumberedRuns::Run> runs = {});

  Index size() const { return size_; }
  const NumberedRuns& runs() const { return runs_; }
  std::optional<std::uint32_t> find(LevelCell cell) const;
  /// A cell that no run holds becomes a ghost.
  std::uint32_t place_of(LevelCell cell);
  /// Makes a place a ghost of a cell.
  void add_ghost(std::uint32_t place, LevelCell cell) { ghosts_.emplace_back(place, cell); }

  /// All ranks call it together, once they have all their ghosts.
  GhostPlan plan_ghosts(const Forest& forest, const Communicator& ranks);

 private:
  NumberedRuns runs_;
  Index size_ = 1;
  std::vector<std::pair<std::uint32_t, LevelCell>> ghosts_;
  std::map<std::tuple<int, Index, Index, Index>, std::uint32_t> beyond_runs_;
};

}  // namespace tacit::lbm
