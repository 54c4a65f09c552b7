#include "solvers/lbm/results/scalar_fields.hpp"

#include <fmt/format.h>

#include "solvers/lbm/results/probes_and_loads.hpp"
#include "solvers/lbm/step/binned_sums.hpp"

namespace tacit::lbm {
namespace {

using Column = CarriedScalar::Column;

/// Calls visit(place, offset in the slab, length) for the runs of a slab's cells that a column has values for.
template <class Visit>
void for_each_stored_run(Column column, const ScalarCells& cells, const LocalLevel& local, const Box& slab,
                         Visit visit) {
  const int level = local.level.number;
  if (column == Column::solid) {
    return cells.mesh.solid.runs().for_each_in(
        level, slab, [&](Index3 first, Index length, const NumberedRuns::Run& run) {
          visit(run.number + first.x - run.cells.x.begin, slab.offset_of(first), length);
        });
  }
  for (const Stretch& stretch : local.mesh.layout.stretches(slab))
    visit(cells.mesh.fluid.find({level, stretch.first}).value(), stretch.offset, stretch.length);
}

void read_slab(const CarriedScalar& carried, Column column, const ScalarCells& cells, const LocalLevel& local,
               const Box& slab, std::span<double> values) {
  for_each_stored_run(column, cells, local, slab, [&](Index place, Index offset, Index length) {
    carried.read(column, place, values.subspan(offset, length));
  });
}

/// Gives the values in bodies that have no cells of their own.
class ValuesInBody {
 public:
  ValuesInBody(const Scalar& scalar, const FlowCase& flow, int body, const ScalarState& state, Index step)
      : units_(flow.units), time_(flow.timetable.time_at(step)), otherwise_(scalar.is_temperature ? state.average : 0) {
    if (body != bodies::no_body) given_ = &scalar.boundaries[boundary_of_body(flow, body)].value;
  }

  double at(Point place) {
    if (given_ == nullptr || !*given_) return otherwise_;
    if (const std::optional<double> constant = (*given_)->formula.constant()) return *constant;
    if (!own_) own_ = **given_;
    const double value = own_->at(units_.to_case(place), time_);
    return std::isfinite(value) ? value : otherwise_;
  }

 private:
  const Units& units_;
  double time_;
  double otherwise_;
  const std::optional<CaseFormula>* given_ = nullptr;
  std::optional<CaseFormula> own_;
};

}  // namespace

void add_scalar_state(const CarriedScalar& carried, const ScalarCells& cells, const LevelArrays& level,
                      std::vector<GlobalArray>& arrays) {
  const std::array<std::pair<const char*, const char*>, 6> names{{{"value", "in the fluid"},
                                                                  {"rate", "of change in the last step"},
                                                                  {"lost", "since the last check"},
                                                                  {"earlier", "at the last test for a steady state"},
                                                                  {"mean", "over time"},
                                                                  {"solid", "in the bodies that conduct"}}};
  const LocalLevel& local = level.local();
  const std::string prefix = local.level.tree.levels() > 1 ? fmt::format("level{}_", local.level.number) : "";
  for (std::size_t n = 0; n < names.size(); ++n) {
    const auto column = static_cast<Column>(n);
    if (!carried.has(column)) continue;
    GlobalArray array =
        level.array({.name = fmt::format("{}scalar_{}_{}", prefix, names[n].first, carried.scalar().name),
                     .long_name = names[n].second,
                     .auxiliary = column == Column::earlier || column == Column::mean},
                    1, [&, column](const Box& slab, std::span<const Stretch>, std::span<double> values) {
                      read_slab(carried, column, cells, local, slab, values);
                    });
    array.type = column == Column::rate ? NumberType::f32 : NumberType::f64;
    array.write = [&, column](const Box& slab, std::span<const double> values) {
      for_each_stored_run(column, cells, local, slab, [&](Index place, Index offset, Index length) {
        carried.write(column, place, values.subspan(offset, length));
      });
    };
    arrays.push_back(std::move(array));
  }
}

GlobalArray scalar_field(const CarriedScalar& carried, const ScalarCells& cells, const LevelArrays& level,
                         const ScalarState& state, Index step, bool is_mean) {
  const Scalar& scalar = carried.scalar();
  const auto fill = [&, &local = level.local(), state, step, is_mean](const Box& slab, std::span<const Stretch>,
                                                                      std::span<double> values) {
    read_slab(carried, is_mean ? Column::mean : Column::value, cells, local, slab, values);
    for (double& value : values) value = is_mean ? value : state.shown(value);
    cells.mesh.bodies.for_each_in(local.level.number, slab,
                                  [&](Index3 cell, Index length, const NumberedRuns::Run& run) {
                                    ValuesInBody body(scalar, cells.flow, static_cast<int>(run.number), state, step);
                                    for (; length > 0; --length, ++cell.x)
                                      values[slab.offset_of(cell)] = body.at(local.level.to_coarsest(centre_of(cell)));
                                  });
    if (carried.has(Column::solid)) read_slab(carried, Column::solid, cells, local, slab, values);
  };
  GlobalArray array = level.array({(is_mean ? "mean_" : "") + scalar.name, scalar.name + (is_mean ? ", averaged" : ""),
                                   scalar.is_temperature ? "temperature" : "1"},
                                  1, fill);
  array.type = NumberType::f64;
  return array;
}

ScalarProbes::ScalarProbes(std::vector<Point> points, const ScalarCells& cells)
    : cells_(cells), points_(std::move(points)) {
  const Scalar& first = cells.flow.scalars->all.front();
  for (std::size_t n = 0; n < points_.size(); ++n) {
    const LocalLevel& local = level_holding(points_[n], cells.hierarchy);
    const Point at = local.level.from_coarsest(points_[n]);
    const std::vector<Interpolation::Term> terms = interpolate_at(at, local.level).pressure_terms;
    const std::optional<int> body = local.level.geometry.body_at(at);
    const bool conducts = body && first.conducts(*body);
    bodies_.push_back(conducts || terms.empty() ? std::optional(body.value_or(bodies::no_body)) : std::nullopt);
    if (conducts) add_solid_terms(n, local.level);
    for (const auto& [cell, weight] : terms) {
      if (!conducts && local.mesh.layout.find(cell))
        fluid_terms_.push_back({n, cells.mesh.fluid.find({local.level.number, cell}).value(), weight});
    }
  }
}

// Multilinear among the cells that conduct. The weights are made to add up to 1 later.
void ScalarProbes::add_solid_terms(std::size_t point, const Level& level) {
  const Point at = level.from_coarsest(points_[point]) - Point{0.5, 0.5, 0.5};
  const Index3 low{std::llround(std::floor(at.x)), std::llround(std::floor(at.y)), std::llround(std::floor(at.z))};
  for_each_cell({low, low + Index3{2, 2, level.flow.dimensions() - 1}}, [&](Index3 cell) {
    double weight = 1;
    for (int axis = 0; axis < level.flow.dimensions(); ++axis)
      weight *= 1 + 1e-9 - std::abs(at[axis] - to_point(cell)[axis]);
    if (const std::optional<std::uint32_t> place = cells_.mesh.solid.find({level.number, level.grid.wrap(cell)}))
      solid_terms_.push_back({point, *place, weight});
  });
}

std::vector<double> ScalarProbes::values(const CarriedScalar& carried, const ScalarState& state, Index step) const {
  if (points_.empty()) return {};
  std::vector<std::pair<Term, double>> read;
  for (const Column column : {Column::value, Column::solid}) {
    if (!carried.has(column)) continue;
    for (const Term& term : column == Column::value ? fluid_terms_ : solid_terms_) {
      double& value = read.emplace_back(term, 0).second;
      carried.read(column, term.place, {&value, 1});
      if (column == Column::value) value = state.shown(value);
    }
  }
  const std::vector<double> sums = binned_sums(2 * points_.size(), cells_.hierarchy.subdomain().world(), [&](auto add) {
    for (const auto& [term, value] : read) {
      add(2 * term.point, term.weight);
      add(2 * term.point + 1, term.weight * (value - state.lowest));
    }
  });
  std::vector<double> found;
  for (std::size_t n = 0; n < points_.size(); ++n) {
    ValuesInBody body(carried.scalar(), cells_.flow, bodies_[n].value_or(bodies::no_body), state, step);
    found.push_back(sums[2 * n] > 0 ? state.lowest + sums[2 * n + 1] / sums[2 * n] : body.at(points_[n]));
  }
  return found;
}

}  // namespace tacit::lbm
