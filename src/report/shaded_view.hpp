#pragma once

#include <array>
#include <string>
#include <vector>

#include "report/camera.hpp"
#include "report/colour_scale.hpp"
#include "report/facets.hpp"

namespace tacit::report {

/// Quadrilaterals as a camera sees them, lit from the viewer's upper left. They are drawn here and not by the browser,
/// so that the page has the same size for any number of them, and needs no script or graphics card.
class ShadedView {
 public:
  ShadedView(const Facets& facets, const Camera& camera);

  double aspect() const { return static_cast<double>(width_) / static_cast<double>(height_); }

  /// `values` are those at the points of the facets.
  std::string image_url(const std::vector<float>& values, const ColourScale& scale) const;

 private:
  using Triangle = std::array<std::int32_t, 3>;

  /// The nearest piece of the surface at one of a pixel's samples.
  struct Fragment {
    float nearness = -HUGE_VALF;  ///< In samples, like the other two coordinates.
    float light = 0;
    Triangle points{};
    std::array<float, 3> weights{};

    bool is_empty() const { return nearness == -HUGE_VALF; }
  };

  /// Sets the picture's size, and returns the points in its samples.
  std::vector<Point> project(const Facets& facets, const Camera& camera);
  void draw(const Triangle& triangle, const std::vector<Point>& points);
  void illuminate(const std::vector<Point>& normals);
  double occlusion(Index x, Index y) const;

  Index width_ = 0;  ///< In samples.
  Index height_ = 0;
  std::vector<Fragment> fragments_;  ///< Row by row from the bottom.
};

}  // namespace tacit::report
