#include "solvers/lbm/case/plugs.hpp"

#include "geometry/surface/prism.hpp"
#include "solvers/lbm/case/wetting.hpp"

namespace tacit::lbm {
namespace {

using bodies::FluidComponent;
using bodies::Solid;

Solid solid_behind(Disc disc, double thickness, int dimensions) {
  disc.centre = disc.centre - thickness / 2 * disc.normal;
  const auto prism = std::make_shared<const surface::Surface>(
      surface::prism_about(outline_of(disc, dimensions), thickness / 2 * disc.normal));
  return {.shape = Faceted(prism), .holds_fluid = false, .is_body = false};
}

/// Which fluid touches which side of the openings, while the discs are thin plates.
class Connections {
 public:
  Connections(const std::vector<OpeningPlace>& places, const FlowCase& flow) : flow_(flow) {
    std::vector<Solid> solids = flow.solids();
    for (const OpeningPlace& place : places) {
      if (place.disc) solids.push_back(solid_behind(*place.disc, 1e-3, flow.dimensions()));
    }
    const Geometry geometry(solids, flow.grid);
    components = find_fluid_components(solids, flow.grid, {{1, 0, 0}, {0, 1, 0}, {0, 0, -1}}, bodies::Runs::listed)
                     .value_or(std::vector<FluidComponent>{});
    for (const OpeningPlace& place : places) {
      in_front.push_back(components_at(place.aperture, components, flow.dimensions(), geometry));
      behind.push_back(place.has_fluid_behind
                           ? components_at(place.aperture.reversed(), components, flow.dimensions(), geometry)
                           : std::set<std::size_t>{});
    }
  }

  bool meets_a_face(std::size_t component) const {
    for (int face = 0; face < 6; ++face) {
      const FaceKind kind = flow_.faces[face].kind;
      if (components[component].faces[face] && (is_open(kind) || kind == FaceKind::velocity)) return true;
    }
    return false;
  }

  /// Whether this side of an opening leads to another, or to a face that fluid passes.
  bool leads_on(const std::set<std::size_t>& side, std::size_t opening) const {
    return std::ranges::any_of(side, [&](std::size_t component) {
      for (std::size_t other = 0; other < in_front.size(); ++other) {
        if (other != opening && (in_front[other].contains(component) || behind[other].contains(component))) return true;
      }
      return meets_a_face(component);
    });
  }

  bool is_cut_off(std::size_t component) const {
    const auto has_it = [&](const std::set<std::size_t>& side) { return side.contains(component); };
    return std::ranges::any_of(behind, has_it) && std::ranges::none_of(in_front, has_it) && !meets_a_face(component);
  }

  std::vector<FluidComponent> components;
  std::vector<std::set<std::size_t>> in_front;  ///< By opening, as is the next.
  std::vector<std::set<std::size_t>> behind;

 private:
  const FlowCase& flow_;
};

/// It overlaps the walls by a cell, for the sake of finer levels, and keeps a cell away from all other fluid.
std::optional<Solid> fill_cut_off_fluid(const Connections& found, const FlowCase& flow) {
  std::optional<Box> box;
  for (std::size_t n = 0; n < found.components.size(); ++n) {
    if (!found.is_cut_off(n)) continue;
    for (const Box& run : found.components[n].runs) box = hull(box.value_or(run), run);
  }
  if (!box) return std::nullopt;
  box = intersection(box->grown(1), flow.grid.box());
  std::vector<bool> solid(box->volume());
  for (const bool fills : {true, false}) {
    for (std::size_t n = 0; n < found.components.size(); ++n) {
      if (found.is_cut_off(n) != fills) continue;
      for (const Box& run : found.components[n].runs)
        for_each_cell(intersection(run.grown(1), *box), [&](Index3 cell) { solid[box->offset_of(cell)] = fills; });
    }
  }
  const Voxels voxels(std::make_shared<const bodies::VoxelImage>(box->size(), solid), to_point(box->lo), 1);
  return Solid{.shape = flow.dimensions() == 2 ? voxels.repeated(2) : voxels, .holds_fluid = false, .is_body = false};
}

}  // namespace

std::vector<Solid> plug_discs(std::vector<OpeningPlace>& places, const FlowCase& flow) {
  std::vector<Solid> plugs;
  if (std::ranges::any_of(places, &OpeningPlace::has_fluid_behind)) {
    Connections found(places, flow);
    for (std::size_t n = 0; n < places.size(); ++n) {
      if (found.leads_on(found.in_front[n], n) || !found.leads_on(found.behind[n], n)) continue;
      std::swap(found.in_front[n], found.behind[n]);
      places[n].disc->normal = -places[n].disc->normal;
      places[n].aperture = places[n].aperture.reversed();
    }
    if (const std::optional<Solid> filling = fill_cut_off_fluid(found, flow)) plugs.push_back(*filling);
  }
  constexpr double thickness = 2;  // more than a link is long
  for (const OpeningPlace& place : places) {
    if (place.disc) plugs.push_back(solid_behind(*place.disc, thickness, flow.dimensions()));
  }
  return plugs;
}

}  // namespace tacit::lbm
