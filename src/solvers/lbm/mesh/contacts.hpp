// What a cell meets across its faces. The answers depend on global positions alone, so both sides agree on any ranks.
#pragma once

#include "solvers/lbm/case/scalars.hpp"
#include "solvers/lbm/mesh/cell_index.hpp"
#include "solvers/lbm/mesh/level.hpp"

namespace tacit::lbm {

/// Across one face, or across the part of it that a finer cell has. Lengths are in cells of the coarsest level.
struct Contact {
  static constexpr int no_boundary = -1;

  int face;
  int boundary = no_boundary;
  /// Fluid that joins fluid, or a cell with which a conducting one trades heat.
  std::optional<LevelCell> other;
  std::optional<int> other_body;
  double area = 0;
  double near = 0;  ///< From the cell's centre to the boundary,
  double far = 0;   ///< and from there to the other's.
  Point place;      ///< On the boundary.
  Point normal;     ///< There, and towards the cell.

  /// Over all axes, these add up to the boundary's true area.
  double true_area() const { return area * std::abs(normal[face / 2]); }
};

class Contacts {
 public:
  /// `solids` are this rank's cells within bodies, numbered by those, and `fluid` its others. They spare the geometry.
  Contacts(std::vector<const Level*> levels, const NumberedRuns& solids, const NumberedRuns& fluid)
      : levels_(std::move(levels)), flow_(levels_.front()->flow), solids_(solids), fluid_(fluid) {}

  /// Over all its faces. Threads may call them at once.
  std::vector<Contact> of_fluid(LevelCell cell) const;
  std::vector<Contact> of_solid(LevelCell solid, int body) const;

  /// The fine cells that fluid joins to the same coarse one as this, or else four times itself.
  std::array<LevelCell, 4> siblings(LevelCell fine, LevelCell coarse, int face) const;

 private:
  /// From centre to centre, in line with the finer one, and in its units.
  struct Way {
    const Level& level;
    int face;
    Point start;
    double length;
  };

  std::optional<int> body_at(LevelCell cell) const;
  bool conducts(std::optional<int> body) const;
  /// None beyond a face of the box.
  std::vector<LevelCell> neighbours(LevelCell cell, int face) const;
  Way way_between(LevelCell from, LevelCell to, int face) const;
  std::optional<Hit> hit_between(LevelCell from, LevelCell to, int face) const;
  static Contact at_fraction(const Way& way, double fraction);
  Contact at_wall(const Way& way, Hit hit) const;
  Contact at_box(LevelCell cell, int face) const;
  Contact from_fluid(LevelCell cell, LevelCell other, int face) const;
  Contact between_solids(LevelCell cell, int body, LevelCell other, int other_body, int face) const;

  std::vector<const Level*> levels_;
  const FlowCase& flow_;
  const NumberedRuns& solids_;
  const NumberedRuns& fluid_;
};

}  // namespace tacit::lbm
