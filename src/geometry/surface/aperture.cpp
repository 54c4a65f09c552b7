#include "geometry/surface/aperture.hpp"

namespace tacit::surface {

Aperture::Aperture(std::vector<Triangle> facets, std::optional<Point> axis) : facets_(std::move(facets)) {
  std::vector<Bounds> boxes;
  for (const Triangle& facet : facets_) {
    boxes.push_back(facet.bounds());
    normal_ = normal_ + facet.area();
  }
  tree_ = BoundsTree(boxes, 2);
  area_ = norm(normal_);
  normal_ = (1 / area_) * normal_;
  for (const Triangle& facet : facets_) centre_ = centre_ + dot(facet.area(), normal_) / area_ * facet.centroid();

  axis_ = axis.value_or(normal_);
  area_ *= dot(axis_, normal_);
  first_axis_ = cross(std::abs(axis_.z) < 0.9 ? Point{0, 0, 1} : Point{0, 1, 0}, axis_);
  first_axis_ = (1 / norm(first_axis_)) * first_axis_;
  second_axis_ = cross(axis_, first_axis_);
  for (const Triangle& facet : facets_) {
    for (const Point& corner : {facet.a, facet.b, facet.c}) extent_.include(to_plane(corner));
  }
}

Point Aperture::to_plane(Point point) const {
  const Point offset = point - centre_;
  return {dot(offset, first_axis_), dot(offset, second_axis_), dot(offset, axis_)};
}

std::optional<Point> Aperture::point_at(double first, double second) const {
  const Point below = from_plane({first, second, extent_.min.z});
  const Point above = from_plane({first, second, extent_.max.z});
  const Line line(below, axis_);
  int layers = 0;
  double height = 0;
  tree_.search(0, bounds_between(below, above).grown(1e-9 * extent_.longest_side()), [&](int facet) {
    const std::optional<LineHit> hit = line.intersect(facets_[facet]);
    if (!hit) return;
    layers += hit->sign;
    height = hit->at;
  });
  return layers != 0 ? std::optional(below + height * axis_) : std::nullopt;
}

bool Aperture::touches(Point point, double tolerance) const {
  bool is_near = false;
  tree_.search(0, Bounds{point, point}.grown(tolerance),
               [&](int facet) { is_near = is_near || facets_[facet].distance(point) <= tolerance; });
  return is_near;
}

Aperture Aperture::reversed() const {
  std::vector<Triangle> turned = facets_;
  for (Triangle& facet : turned) std::swap(facet.b, facet.c);
  return Aperture(std::move(turned));
}

}  // namespace tacit::surface
