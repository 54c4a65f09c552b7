#include "solvers/lbm/case/disc.hpp"

#include <numbers>

#include "solvers/lbm/case/body_reader.hpp"
#include "solvers/lbm/case/wetting.hpp"

namespace tacit::lbm {
namespace {

using surface::Aperture;

/// In cells: how far from a wall a disc is taken to lie on it.
constexpr double snapping_distance = 1.5;

Aperture aperture_of(const Disc& disc, int dimensions) {
  const std::vector<Point> outline = outline_of(disc, dimensions);
  std::vector<surface::Triangle> sectors;
  for (std::size_t n = 0; n < outline.size(); ++n)
    sectors.push_back({disc.centre, outline[n], outline[(n + 1) % outline.size()]});
  return Aperture(std::move(sectors));
}

/// The share of a way that is free of bodies and within the box.
double free_share(Point start, Point step, const FlowCase& flow, const Geometry& geometry) {
  double share = geometry.first_hit(start, step).value_or(Hit{0, 1}).fraction;
  for (int axis = 0; axis < flow.dimensions(); ++axis) {
    const double face = step[axis] > 0 ? to_point(flow.grid.size)[axis] : 0;
    if (step[axis] != 0 && !flow.grid.periodic[axis]) share = std::min(share, (face - start[axis]) / step[axis]);
  }
  return share;
}

/// How far the disc must move forwards to lie just in front of a wall that covers most of it.
double depth_in_wall(const Aperture& aperture, const FlowCase& flow, const Geometry& geometry) {
  constexpr double clearance = 0.02;
  const Point way = (snapping_distance + clearance) * aperture.normal();
  std::vector<double> depths;
  for (const Point& point : points_on(aperture, flow.dimensions())) {
    const Point start = point + snapping_distance * aperture.normal();
    if (medium_at(start, flow, geometry) == Medium::fluid)
      depths.push_back(norm(way) * (1 - free_share(start, -way, flow, geometry)));
  }
  std::ranges::sort(depths);
  return depths.empty() || depths[depths.size() / 2] == 0 ? 0 : depths[depths.size() * 9 / 10];
}

/// A gap at its rim would be a leak.
double radius_to_fill_vessel(Disc disc, double largest, const FlowCase& flow, const Geometry& geometry) {
  const double given = disc.radius;
  const auto is_wetted = [&](Point corner) {
    if (flow.dimensions() == 2) corner.z = disc.centre.z;
    return medium_at(corner + 0.01 * disc.normal, flow, geometry) == Medium::fluid;
  };
  for (disc.radius += 0.25; disc.radius <= largest; disc.radius += 0.25) {
    if (std::ranges::none_of(outline_of(disc, flow.dimensions()), is_wetted)) return disc.radius + 0.25;
  }
  return given;
}

}  // namespace

std::vector<Point> outline_of(const Disc& disc, int dimensions) {
  Point first = cross(std::abs(disc.normal.z) < 0.9 ? Point{0, 0, 1} : Point{0, 1, 0}, disc.normal);
  first = disc.radius / norm(first) * first;
  const Point second = cross(disc.normal, first);
  if (dimensions == 2) {
    const Point rise = (1 + 2 / disc.radius) * second;
    return {disc.centre + first + rise, disc.centre - first + rise, disc.centre - first - rise,
            disc.centre + first - rise};
  }
  constexpr int corners = 128;
  const double angle = 2 * std::numbers::pi / corners;
  std::vector<Point> outline(corners);
  for (int n = 0; n < corners; ++n) {
    outline[n] =
        disc.centre + std::sqrt(angle / std::sin(angle)) * (std::cos(n * angle) * first + std::sin(n * angle) * second);
  }
  return outline;
}

OpeningPlace read_disc(const Setting& table, const FlowCase& flow, const Geometry& geometry) {
  const int dimensions = flow.dimensions();
  Disc disc{read_position(table["center"], flow.units), read_axis(table["normal"], dimensions),
            table["radius"].positive() / flow.units.length};
  if (disc.radius < 0.5 || disc.radius > 4 * norm(to_point(flow.grid.size)))
    table["radius"].refuse(disc.radius < 0.5 ? "is less than half a cell; check its unit, or lower domain.cell_size"
                                             : "is far larger than the box; check its unit");
  const Aperture given = aperture_of(disc, dimensions);
  const double front = wetted_share(given, snapping_distance, flow, geometry);
  const double back = wetted_share(given.reversed(), snapping_distance, flow, geometry);
  const bool has_two_sides = std::min(front, back) > 0.2 * std::max(front, back);
  if (!has_two_sides && back > front) disc.normal = -disc.normal;
  disc.centre = disc.centre + depth_in_wall(aperture_of(disc, dimensions), flow, geometry) * disc.normal;
  disc.radius = radius_to_fill_vessel(disc, (has_two_sides ? 1.15 : 1) * disc.radius + 1, flow, geometry);
  return {aperture_of(disc, dimensions), disc, has_two_sides};
}

}  // namespace tacit::lbm
