#include "solvers/lbm/step/initial_state.hpp"

#include "solvers/lbm/case/varying_force.hpp"
#include "solvers/lbm/step/initial_eddies.hpp"

#include <algorithm>

namespace tacit::lbm {
namespace {

constexpr Index part_cells = 4096;

/// One thread's formulas and buffers.
class Initialiser {
 public:
  explicit Initialiser(const Level& level)
      : level_(level),
        velocity_(level.flow.initial_velocity),
        pressure_(level.flow.initial_pressure),
        force_(level.flow.varying_force),
        faces_(level.flow.faces) {
    FlowCase flow = level.flow;
    for (int face = 0; face < 6; ++face) {
      if (flow.datum.open_faces[face]) open_faces_.emplace_back(face, face_pressure(flow, face, 0));
    }
    for (const Opening& opening : level.flow.openings) {
      if (opening.takes_any_flow()) outlets_.push_back(&opening);
    }
  }

  /// Calls take(fluid cells, direction, a value for each cell of the box) for each direction.
  template <class Take>
  void compute(const Box& cells, const Layout& layout, Take take) {
    const std::vector<Stretch> stretches = layout.stretches(cells);
    if (stretches.empty()) return;
    const auto count = static_cast<std::size_t>(cells.volume());
    for (std::vector<double>& column : columns_) column.assign(count, 0);
    for (int axis = 0; axis < level_.flow.dimensions(); ++axis) sample_velocity(axis, cells, stretches);
    const auto is_zero = [](const CaseFormula& component) { return component.formula.constant() == 0.0; };
    if (std::ranges::all_of(velocity_, is_zero)) meet_inlets_half_way(stretches);
    if (level_.flow.initial_turbulence) add_eddies(stretches);
    if (!pressure_.formula.constant() || open_faces_.size() + outlets_.size() > 1) {
      for_each_fluid_cell(stretches, [&](Index3 cell, Index n) {
        columns_[density][n] = 3 * pressure_at(centre_of(cell)) / level_.units.pressure();
      });
    }
    if (level_.flow.starts_from_potential) bear_force(stretches);
    if (sheared_ && level_.thinning) weigh_strain_by_viscosity();
    values_.resize(count);
    for (int i = 0; i < level_.flow.q; ++i) {
      compute_population(i);
      take(stretches, i, values_);
    }
  }

 private:
  /// A value for each cell of the piece: δρ, the velocity u, and ∂u_a/∂x_b + ∂u_b/∂x_a with the diagonal halved.
  enum Column { density, velocity_x, velocity_y, velocity_z, xx, yy, zz, yz, xz, xy, column_count };

  static int strain_column(int a, int b) { return a == b ? xx + a : yz + 3 - a - b; }

  /// A sudden inflow into fluid at rest would leave a momentum that alternates from cell to cell and from step to
  /// step, and hardly decays. Half of the inflow in the first layer of cells cancels it.
  void meet_inlets_half_way(const std::vector<Stretch>& stretches) {
    for (int face = 0; face < 6; ++face) {
      if (faces_[face].kind != FaceKind::velocity) continue;
      const int axis = face / 2;
      const Index layer = face % 2 == 0 ? 0 : level_.grid.size[axis] - 1;
      for_each_fluid_cell(stretches, [&](Index3 cell, Index n) {
        if (cell[axis] != layer) return;
        const Point place = centre_of(cell) + 0.5 * to_point(outward_of(face));
        columns_[velocity_x + axis][n] +=
            0.5 * faces_[face].velocity[axis].checked_at(level_.units, place, 0) / level_.units.velocity();
      });
    }
  }

  void add_eddies(const std::vector<Stretch>& stretches) {
    std::vector<Index3> cells;
    for_each_fluid_cell(stretches, [&](Index3 cell, Index /*n*/) { cells.push_back(cell); });
    const std::vector<Point> eddies = initial_eddies(level_, cells);
    auto eddy = eddies.begin();
    for_each_fluid_cell(stretches, [&](Index3 /*cell*/, Index n) {
      for (int axis = 0; axis < 3; ++axis) columns_[velocity_x + axis][n] += (*eddy)[axis];
      ++eddy;
    });
  }

  /// Adds the pressure whose gradient is the force.
  void bear_force(const std::vector<Stretch>& stretches) {
    const FlowCase& flow = level_.flow;
    for_each_fluid_cell(stretches, [&](Index3 cell, Index n) {
      const double work = work_along(force_, flow.units, flow.datum.anchor, level_.to_coarsest(centre_of(cell)));
      // The line may cross a solid in which the formula has no value.
      if (std::isfinite(work)) columns_[density][n] += 3 * flow.units.density * work / flow.units.pressure();
    });
  }

  /// Without the datum.
  double pressure_at(Point place) {
    if (pressure_.formula.constant()) return between_openings(place);
    const PressureDatum& datum = level_.flow.datum;
    return pressure_.checked_at(level_.units, place, 0) - datum.initial_level -
           datum.hydrostatic_in(pressure_, datum.anchor, level_.to_coarsest(place));
  }

  /// Meets each open face and outlet without a jump, which would ring. Between two opposite ones it is linear.
  double between_openings(Point place) const {
    double sum = 0;
    double weights = 0;
    for (const auto& [face, pressure] : open_faces_) {
      const double height = place[face / 2];
      const double weight = 1 / (face % 2 == 0 ? height : static_cast<double>(level_.grid.size[face / 2]) - height);
      sum += weight * pressure;
      weights += weight;
    }
    for (const Opening* outlet : outlets_) {
      const CrossSection& section = *outlet->section;
      const Point offset = level_.to_coarsest(place) - section.centre();
      const double beside = std::max(norm(cross(offset, section.normal())) - section.diameter() / 2, 0.0);
      const double weight = 1 / std::ldexp(std::hypot(dot(offset, section.normal()), beside, 1e-3), level_.number);
      sum += weight * (outlet->start_pressure - level_.flow.datum.at_start(outlet->centre));
      weights += weight;
    }
    return sum / weights;
  }

  /// Multiplies each cell's strain by its own τ − 1.
  void weigh_strain_by_viscosity() {
    for (std::size_t n = 0; n < columns_[xx].size(); ++n) {
      double square = 0;
      for (int column = xx; column <= xy; ++column) square += (column < yz ? 2 : 1) * std::pow(columns_[column][n], 2);
      const double factor = 3 * level_.thinning->viscosity(std::sqrt(square)) - 0.5;
      for (int column = xx; column <= xy; ++column) columns_[column][n] *= factor;
    }
  }

  /// After a collision: that adds F/2 to the momentum, and leaves 1 − ω of the stress.
  void compute_population(int i) {
    const Point c = to_point(velocity(i));
    const Point half_force = 0.5 * level_.relaxation.acceleration;
    const double w = weight(level_.flow.q, i);
    for (std::size_t n = 0; n < values_.size(); ++n) {
      const Point u = Point{columns_[velocity_x][n], columns_[velocity_y][n], columns_[velocity_z][n]} + half_force;
      const double cu = dot(c, u);
      values_[n] = w * (columns_[density][n] + 3 * cu + 4.5 * cu * cu - 1.5 * dot(u, u));
    }
    if (!sheared_) return;
    const double stress = -3 * w * (level_.thinning ? 1 : level_.relaxation.time - 1);
    for (int a = 0; a < 3; ++a) {
      for (int b = a; b < 3; ++b) {
        const double factor = stress * (c[a] * c[b] - (a == b ? 1.0 / 3 : 0));
        const std::vector<double>& strain = columns_[strain_column(a, b)];
        for (std::size_t n = 0; factor != 0 && n < values_.size(); ++n) values_[n] += factor * strain[n];
      }
    }
  }

  template <class Visit>
  static void for_each_fluid_cell(const std::vector<Stretch>& stretches, Visit visit) {
    for (const Stretch& stretch : stretches) {
      for (Index n = 0; n < stretch.length; ++n) visit(stretch.first + Index3{n, 0, 0}, stretch.offset + n);
    }
  }

  void sample_velocity(int component, const Box& box, const std::vector<Stretch>& stretches) {
    CaseFormula& formula = velocity_[component];
    const Units& units = level_.units;
    std::vector<double>& speeds = columns_[velocity_x + component];
    if (const std::optional<double> constant = formula.formula.constant()) {
      std::fill(speeds.begin(), speeds.end(), *constant / units.velocity());
      return;
    }
    sheared_ = true;
    Box around = box.grown(1);
    for (int axis = 0; axis < 3; ++axis) {
      if (!level_.grid.periodic[axis]) around = intersection(around, around.with(axis, 0, level_.grid.size[axis]));
    }
    samples_.clear();
    for_each_cell(around, [&](Index3 cell) {
      samples_.push_back(formula.at(units.to_case(centre_of(level_.grid.wrap(cell))), 0) / units.velocity());
    });
    for_each_fluid_cell(stretches, [&](Index3 cell, Index n) {
      speeds[n] = samples_[around.offset_of(cell)];
      if (!std::isfinite(speeds[n])) formula.checked_at(units, centre_of(cell), 0);
      for (int axis = 0; axis < level_.flow.dimensions(); ++axis)
        columns_[strain_column(component, axis)][n] += slope(around, cell, axis);
    });
  }

  /// One-sided at a face of the box, and 0 beside a solid in which the formula has no value.
  double slope(const Box& around, Index3 cell, int axis) const {
    Index3 below = cell;
    Index3 above = cell;
    below[axis] = std::max(cell[axis] - 1, around.lo[axis]);
    above[axis] = std::min(cell[axis] + 1, around.hi[axis] - 1);
    const double slope = (samples_[around.offset_of(above)] - samples_[around.offset_of(below)]) /
                         static_cast<double>(above[axis] - below[axis]);
    return std::isfinite(slope) ? slope : 0;
  }

  const Level& level_;
  std::array<CaseFormula, 3> velocity_;
  CaseFormula pressure_;
  std::array<CaseFormula, 3> force_;
  std::array<Face, 6> faces_;
  std::vector<std::pair<int, double>> open_faces_;  ///< Each face and its pressure.
  std::vector<const Opening*> outlets_;
  std::array<std::vector<double>, column_count> columns_;
  bool sheared_ = false;
  std::vector<double> samples_;
  std::vector<double> values_;
};

/// For a lattice that one thread must write: all threads compute a large piece, which is then written at once.
void write_in_large_pieces(const Layout& layout, int q, Lattice& lattice, ThreadPool& pool,
                           std::vector<Initialiser>& by_thread) {
  std::vector<std::vector<double>> populations(q);
  for (const Piece& piece : layout.pieces(1 << 17)) {
    const std::vector<Stretch> fluid = layout.stretches(piece.cells);
    if (fluid.empty()) continue;
    for (std::vector<double>& values : populations) values.resize(piece.cells.volume());
    const std::vector<Box> parts = slabs(piece.cells, part_cells);
    pool.for_each(parts.size(), [&](std::size_t n, int thread) {
      by_thread[thread].compute(parts[n], layout, [&](const auto& /*fluid*/, int i, std::span<const double> values) {
        std::ranges::copy(values, &populations[i][piece.cells.offset_of(parts[n].lo)]);
      });
    });
    for (int i = 0; i < q; ++i) lattice.write(fluid, i, 0, populations[i]);
  }
}

}  // namespace

void write_initial_state(const Level& level, const Layout& layout, Lattice& lattice, ThreadPool& pool) {
  std::vector<Initialiser> by_thread(pool.size(), Initialiser(level));
  if (!lattice.takes_threads()) return write_in_large_pieces(layout, level.flow.q, lattice, pool, by_thread);
  const std::vector<Piece> pieces = layout.pieces(part_cells);
  pool.for_each(pieces.size(), [&](std::size_t n, int thread) {
    by_thread[thread].compute(pieces[n].cells, layout, [&](const auto& fluid, int i, const auto& values) {
      lattice.write(fluid, i, 0, values);
    });
  });
}

}  // namespace tacit::lbm
