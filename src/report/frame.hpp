// Axes around a drawing. Ticks are placed in per cent and only the drawing is stretched, so that the lettering keeps
// its size on any screen, without a script.
#pragma once

#include <string>
#include <string_view>

#include "report/axis.hpp"

namespace tacit::report {

/// A drawing's coordinates run from 0 to this, rightwards and downwards.
inline constexpr int drawing_size = 4000;

/// Where a share of an axis lies in a drawing. Points far outside are brought near enough for browsers to draw.
int drawing_x(double share);
inline int drawing_y(double share) { return drawing_size - drawing_x(share); }

/// SVG elements in those coordinates, stretched over the frame and cut off at its edges.
std::string drawing(std::string_view svg);

struct FrameStyle {
  bool grid = true;
  std::string size;  ///< CSS for the area inside the axes.
};

std::string frame(const Axis& x, const Axis& y, std::string_view content_html, const FrameStyle& style = {});

/// The ticks and labels of an axis, as SVG that hangs beneath its parent.
std::string ticks_beneath(const Axis& axis);

}  // namespace tacit::report
