// What crosses the other faces of a fluid cell: walls, inlets and outlets, and seams between levels. Amounts are a
// scalar's value times a volume of the fluid, in cells of the coarsest level.
#pragma once

#include "engine/kernel/forms.hpp"
#include "solvers/lbm/physics/scalar_cells.hpp"
#include "solvers/lbm/physics/wall_law.hpp"
#include "solvers/lbm/physics/wall_layer.hpp"

namespace tacit::lbm {

/// A cell, and where its links lie in a list.
struct LinkedCell {
  std::uint32_t place;
  std::uint32_t first;
  std::uint32_t end;
  double per_volume;
};

/// A wall whose layer the cells may not resolve.
struct ThermalWall {
  float distance = 0;  ///< Along the normal; 0 if it is not modelled.
  float cell_size = 0;
  float viscosity = 0;
  float prandtl = 0;
  Vec3<float> normal;
  Vec3<float> velocity;

  /// The flux by the law of the wall, over that by conduction alone.
  TACIT_INLINE double enhancement(Point fluid) const {
    const auto [share, y_plus] = layer_at(fluid);
    return share > 0 ? 1 + share * (prandtl * y_plus / temperature_in_wall_units(y_plus, prandtl) - 1) : 1;
  }

  /// That of wall_model.hpp.
  TACIT_INLINE float eddy_viscosity(Point fluid) const {
    const auto [share, y_plus] = layer_at(fluid);
    const float fading = 1 - distance / (wall_layer_depth * cell_size);
    return share > 0 && fading > 0 ? share * fading * viscosity * eddy_viscosity_in_wall_units(y_plus) : 0;
  }

 private:
  struct Layer {
    float share;  ///< That is modelled.
    float y_plus;
  };

  TACIT_INLINE Layer layer_at(Point fluid) const {
    const Point slip = fluid - Point{velocity.x, velocity.y, velocity.z};
    const double away = dot(slip, Point{normal.x, normal.y, normal.z});
    const auto speed = static_cast<float>(std::sqrt(Lanes<double>::max(dot(slip, slip) - away * away, 1e-20)));
    const float share = modelled_share(speed * cell_size / distance, viscosity / cell_size);
    return {share, share > 0 ? distance * friction_velocity(speed, distance, viscosity) / viscosity : 0};
  }
};

/// A cell of the wall layer.
struct MixedCell {
  std::uint32_t place;
  ThermalWall wall;
};

/// To those of the subgrid model.
struct AddWallEddies {
  using Form = PointKernel<1>;

  const MixedCell* cells;
  CarryingFlow flow;

  TACIT_INLINE void operator()(Lane<> /*lane*/, Index item) const {
    const MixedCell cell = cells[item];
    flow.eddy_viscosity[cell.place] += cell.wall.eddy_viscosity(flow.velocity_at(cell.place));
  }
};

/// From a cell's centre along an axis to a boundary at its true distance (Gibou et al. 2002), or on through that to
/// the centre of a solid cell.
struct ScalarLink {
  static constexpr std::uint32_t none = ~0U;

  double conductance = 0;  ///< Up to the boundary; 0 unless there is a value beyond.
  double resistance = 0;   ///< Beyond it.
  double open_area = 0;    ///< Through which fluid passes; negative if the axis points outwards.
  std::uint32_t fluid = none;
  std::uint32_t solid = none;
  std::int32_t axis = 0;
  bool brings_value = false;  ///< Otherwise, fluid that enters is like the cell's.
  ThermalWall wall;

  TACIT_INLINE double inflow(const CarryingFlow& flow) const {
    return open_area == 0 ? 0
                          : open_area * (axis == 0   ? flow.velocity[0]
                                         : axis == 1 ? flow.velocity[1]
                                                     : flow.velocity[2])[fluid];
  }
  /// A stream that leaves sweeps away what would be conducted against it.
  TACIT_INLINE double conductance_in(const CarryingFlow& flow) const {
    const double own = wall.distance > 0 ? conductance * wall.enhancement(flow.velocity_at(fluid)) : conductance;
    return Lanes<double>::max(own / (1 + own * resistance) + Lanes<double>::min(inflow(flow), 0), 0);
  }
};

/// What the case gives at a link, at present.
struct LinkInput {
  double value = 0;
  double flow = 0;
};

struct LinkTable {
  const ScalarLink* links;
  const LinkInput* inputs;
  const double* solids;

  TACIT_INLINE double value_beyond(Index n) const {
    return links[n].solid == ScalarLink::none ? inputs[n].value : solids[links[n].solid];
  }
};

/// Implicit in the cell's own value, so that a wall may lie as near as it likes.
struct CrossBoundaries {
  using Form = PointKernel<1>;

  const LinkedCell* cells;
  LinkTable table;
  CarryingFlow flow;
  ScalarArrays scalar;

  TACIT_INLINE void operator()(Lane<> lane, Index item) const {
    const LinkedCell cell = cells[item];
    double& value = scalar.values_after(lane.step)[cell.place];
    double gain = 0;
    double pull = 0;
    double inflow = 0;
    for (std::uint32_t n = cell.first; n < cell.end; ++n) {
      const ScalarLink& link = table.links[n];
      const double entering = link.inflow(flow);
      const double weight = link.conductance_in(flow) + (link.brings_value && entering > 0 ? entering : 0);
      gain += weight * (table.value_beyond(n) - value) + table.inputs[n].flow;
      pull += weight;
      inflow += entering;
    }
    const double time_step = scalar.controls->time_step;
    const double share = time_step * cell.per_volume;
    value += share * gain / (1 + share * pull);
    scalar.lost[cell.place] += share * inflow * (value - scalar.controls->datum);
    scalar.rates_after(lane.step)[cell.place] =
        static_cast<float>((value - scalar.values_after(lane.step - 1)[cell.place]) / time_step);
  }
};

/// Between a fine cell and a coarse one. Conduction is from the mean of all the fine cells on the coarse one's face,
/// which is exact in a linear field (Losasso, Fedkiw and Osher 2006).
struct ScalarSeam {
  std::uint32_t fine;
  std::uint32_t coarse;
  std::array<std::uint32_t, 4> siblings;
  std::int32_t axis;
  double area;  ///< Negative if the axis points to the fine cell.
  double per_distance;
};

struct CrossSeams {
  using Form = PointKernel<1>;

  const LinkedCell* cells;
  const ScalarSeam* seams;
  CarryingFlow flow;
  ScalarArrays scalar;

  TACIT_INLINE void operator()(Lane<> lane, Index item) const {
    using L = Lanes<double>;
    const LinkedCell cell = cells[item];
    const double* before = scalar.values_after(lane.step - 1);
    double& value = scalar.values_after(lane.step)[cell.place];
    const double own = before[cell.place];
    double gain = 0;
    double inflow = 0;
    double least = L::min(own, value);
    double most = L::max(own, value);
    for (std::uint32_t n = cell.first; n < cell.end; ++n) {
      const ScalarSeam seam = seams[n];
      const auto at_seam = [&](const float* array)
                               TACIT_INLINE_LAMBDA { return (2.0 * array[seam.fine] + array[seam.coarse]) / 3; };
      const double fine_mean = ((before[seam.siblings[0]] + before[seam.siblings[1]]) +
                                (before[seam.siblings[2]] + before[seam.siblings[3]])) /
                               4;
      const double rise = before[seam.coarse] - fine_mean;
      const double to_coarse = seam.area * at_seam(seam.axis == 0   ? flow.velocity[0]
                                                   : seam.axis == 1 ? flow.velocity[1]
                                                                    : flow.velocity[2]);
      const double eddies = flow.eddy_viscosity != nullptr ? at_seam(flow.eddy_viscosity) : 0;
      const double conductance =
          (scalar.diffusivity + scalar.per_eddy_viscosity * eddies) * std::abs(seam.area) * seam.per_distance;
      const double sign = seam.coarse == cell.place ? 1 : -1;
      gain += sign * (to_coarse * (before[to_coarse > 0 ? seam.fine : seam.coarse] - own) - conductance * rise);
      inflow += sign * to_coarse;
      const double other = before[sign > 0 ? seam.fine : seam.coarse];
      least = L::min(least, other);
      most = L::max(most, other);
    }
    const double time_step = scalar.controls->time_step;
    const double share = time_step * cell.per_volume;
    const double wanted = value + share * gain;
    value = L::min(L::max(wanted, least), most);
    scalar.lost[cell.place] += share * inflow * (own - scalar.controls->datum) + (wanted - value);
    scalar.rates_after(lane.step)[cell.place] = static_cast<float>((value - own) / time_step);
  }
};

/// Into the cell, in a unit of time.
struct LinkCurrent {
  double conducted;
  double inflow;   ///< A volume,
  double carried;  ///< and its value.
};

/// A link without a fluid cell belongs to its solid one.
struct MeasureLinks {
  using Form = PointKernel<1>;

  LinkTable table;
  CarryingFlow flow;
  ScalarArrays scalar;
  LinkCurrent* currents;

  TACIT_INLINE void operator()(Lane<> lane, Index n) const {
    const ScalarLink& link = table.links[n];
    const bool is_wet = link.fluid != ScalarLink::none;
    const double own = is_wet ? scalar.values_after(lane.step)[link.fluid] : table.solids[link.solid];
    const double beyond = is_wet ? table.value_beyond(n) : table.inputs[n].value;
    const double inflow = link.inflow(flow);
    currents[n] = {link.conductance_in(flow) * (beyond - own) + table.inputs[n].flow, inflow,
                   link.brings_value && inflow > 0 ? beyond : own};
  }
};

}  // namespace tacit::lbm
