#include "report/shaded_view.hpp"

#include <algorithm>

namespace tacit::report {
namespace {

constexpr Index samples_across = 2;  // a pixel, to smooth the edges

/// Pixels for each unit of length. More than 100 for a facet would show nothing new.
double magnification(double width, double height, std::size_t facets) {
  constexpr double longest_side = 1000;
  const double pixels = std::clamp(100 * static_cast<double>(facets), 30e3, 280e3);
  const double scale = std::fmin(std::sqrt(pixels / (width * height)), longest_side / std::max(width, height));
  return std::isfinite(scale) ? scale : 0;
}

/// Not of unit length.
std::vector<Point> point_normals(const Facets& facets, const std::vector<Point>& points) {
  std::vector<Point> normals(points.size());
  for (std::size_t facet = 0; facet < facets.size(); ++facet) {
    const std::span<const std::int32_t> at = facets.corners_of(facet);
    const Point normal = cross(points[at[2]] - points[at[0]], points[at[3]] - points[at[1]]);
    for (const std::int32_t point : at) normals[point] = normals[point] + normal;
  }
  return normals;
}

/// Of either side, since one looks into a vessel through its ends. Steep flanks darken, which draws an outline.
double brightness(Point normal) {
  constexpr Point lamp{-0.25, 0.55, 0.797};
  const double length = std::copysign(norm(normal), normal.z);
  if (length == 0) return 1;
  return 0.42 + 0.3 * std::max(dot(normal, lamp) / length, 0.0) + 0.34 * std::sqrt(normal.z / length);
}

}  // namespace

ShadedView::ShadedView(const Facets& facets, const Camera& camera) {
  const std::vector<Point> points = project(facets, camera);
  fragments_.resize(width_ * height_);
  for (std::size_t facet = 0; facet < facets.size(); ++facet) {
    const std::span<const std::int32_t> at = facets.corners_of(facet);
    draw({at[0], at[1], at[2]}, points);
    draw({at[0], at[2], at[3]}, points);
  }
  illuminate(point_normals(facets, points));
}

std::vector<Point> ShadedView::project(const Facets& facets, const Camera& camera) {
  std::vector<Point> points;
  points.reserve(facets.points.size());
  Range x;
  Range y;
  for (const Point& point : facets.points) {
    const Point seen = points.emplace_back(camera.see(point - facets.points.front()));
    x.include(seen.x);
    y.include(seen.y);
  }
  const double scale = magnification(x.width(), y.width(), facets.size());
  constexpr Index margin = 2;
  width_ = samples_across * (std::llround(scale * x.width()) + 2 * margin);
  height_ = samples_across * (std::llround(scale * y.width()) + 2 * margin);
  for (Point& point : points)
    point = double{samples_across} * (scale * (point - Point{x.low, y.low, 0}) + Point{margin, margin, 0});
  return points;
}

void ShadedView::draw(const Triangle& triangle, const std::vector<Point>& points) {
  const Point a = points[triangle[0]];
  const Point b = points[triangle[1]];
  const Point c = points[triangle[2]];
  const double area = cross(b - a, c - a).z;
  if (area == 0) return;
  constexpr double overlap = -1e-9;  // so that round-off leaves no sample between two triangles
  const auto first = [&](int axis) { return static_cast<Index>(std::ceil(std::min({a[axis], b[axis], c[axis]}))); };
  const auto end = [&](int axis) { return static_cast<Index>(std::max({a[axis], b[axis], c[axis]})) + 1; };
  for_each_cell({{first(0), first(1), 0}, {end(0), end(1), 1}}, [&](Index3 sample) {
    const Point offset = to_point(sample) - a;
    const double of_b = cross(offset, c - a).z / area;
    const double of_c = cross(b - a, offset).z / area;
    const double of_a = 1 - of_b - of_c;
    if (of_a < overlap || of_b < overlap || of_c < overlap) return;
    const auto nearness = static_cast<float>(of_a * a.z + of_b * b.z + of_c * c.z);
    Fragment& fragment = fragments_[sample.y * width_ + sample.x];
    if (nearness > fragment.nearness)
      fragment = {
          nearness, 0, triangle, {static_cast<float>(of_a), static_cast<float>(of_b), static_cast<float>(of_c)}};
  });
}

/// From 0 to 1: how deep a sample lies beneath those around it. Darkening by it sets near pores off against far ones.
double ShadedView::occlusion(Index x, Index y) const {
  constexpr std::array<Index3, 6> offsets{{{4, 0}, {0, 4}, {8, 8}, {8, -8}, {24, 0}, {0, 24}}};
  const auto nearness = [&](Index3 at) {
    return Box{{}, {width_, height_, 1}}.contains(at) ? fragments_[at.y * width_ + at.x].nearness : -HUGE_VALF;
  };
  const Index3 here{x, y, 0};
  double sum = 0;
  for (const Index3 offset : offsets) {
    const double depth = (nearness(here + offset) + nearness(here - offset)) / 2 - nearness(here);
    sum += std::clamp(depth / static_cast<double>(2 * (offset.x + std::abs(offset.y))), 0.0, 1.0);
  }
  return sum / offsets.size();
}

void ShadedView::illuminate(const std::vector<Point>& normals) {
  for (Index n = 0; n < std::ssize(fragments_); ++n) {
    Fragment& fragment = fragments_[n];
    if (fragment.is_empty()) continue;
    Point normal;
    for (int corner = 0; corner < 3; ++corner)
      normal = normal + double{fragment.weights[corner]} * normals[fragment.points[corner]];
    fragment.light =
        static_cast<float>(std::min(brightness(normal), 1.0) * (1 - 0.6 * occlusion(n % width_, n / width_)));
  }
}

std::string ShadedView::image_url(const std::vector<float>& values, const ColourScale& scale) const {
  static constexpr Point white{255, 255, 255};
  const auto colour_of = [&](const Fragment& fragment) {
    if (fragment.is_empty()) return white;
    double value = 0;
    for (int corner = 0; corner < 3; ++corner)
      value += double{fragment.weights[corner]} * values[fragment.points[corner]];
    const Colour colour = scale.map.palette()[scale.place(value)];
    const double light = fragment.light;
    const Point own = to_point({colour[0], colour[1], colour[2]});
    return light * (own + 0.14 * light * light * light * (white - own));  // the sheen gives dark colours a shape
  };
  // Odd levels alone look the same, and pack better.
  const auto level = [](double sum) {
    return static_cast<std::uint8_t>(static_cast<unsigned>(sum / (samples_across * samples_across)) | 1U);
  };
  std::vector<Colour> pixels;
  for (Index y = height_ - samples_across; y >= 0; y -= samples_across) {
    for (Index x = 0; x < width_; x += samples_across) {
      Point sum;
      for (Index n = 0; n < samples_across * samples_across; ++n)
        sum = sum + colour_of(fragments_[(y + n / samples_across) * width_ + x + n % samples_across]);
      pixels.push_back({level(sum.x), level(sum.y), level(sum.z)});
    }
  }
  return png_url(pixels, static_cast<int>(width_ / samples_across));
}

}  // namespace tacit::report
