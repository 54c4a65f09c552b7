#include "report/frame.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "report/html.hpp"

namespace tacit::report {
namespace {

std::size_t longest_label(const Axis& axis) {
  const auto starts_character = [](char byte) { return (static_cast<unsigned char>(byte) & 0xc0U) != 0x80U; };
  std::size_t longest = 1;
  for (const Tick& tick : axis.ticks)
    longest = std::max<std::size_t>(longest, std::count_if(tick.label.begin(), tick.label.end(), starts_character));
  return longest;
}

std::string ticks_beside(const Axis& axis) {
  std::string svg = "<svg class='y-ticks'>";
  for (const Tick& tick : axis.ticks) {
    svg += fmt::format("<line x1='-4' y1='{0:.2f}%' y2='{0:.2f}%'/><text x='-7' y='{0:.2f}%' dy='.35em'>{1}</text>",
                       100 * (1 - tick.share), escaped(tick.label));
  }
  return svg + "</svg>";
}

std::string grid_lines(const Axis& x, const Axis& y) {
  std::string path;
  for (const Tick& tick : x.ticks) path += fmt::format("M{} 0V{}", drawing_x(tick.share), drawing_size);
  for (const Tick& tick : y.ticks) path += fmt::format("M0 {}H{}", drawing_y(tick.share), drawing_size);
  return drawing("<path class='grid' d='" + path + "'/>");
}

}  // namespace

int drawing_x(double share) { return static_cast<int>(std::lround(drawing_size * std::clamp(share, -50.0, 50.0))); }

std::string drawing(std::string_view svg) {
  return fmt::format("<svg class='drawing' viewBox='0 0 {0} {0}' preserveAspectRatio='none'>{1}</svg>", drawing_size,
                     svg);
}

std::string ticks_beneath(const Axis& axis) {
  constexpr std::size_t letters_across = 42;  // on a phone; the style sheet then leaves out every other label
  const bool crowded = axis.ticks.size() * (longest_label(axis) + 1) > letters_across;
  std::string svg = crowded ? "<svg class='x-ticks crowded'>" : "<svg class='x-ticks'>";
  for (const Tick& tick : axis.ticks) {
    svg += fmt::format("<line x1='{0:.2f}%' x2='{0:.2f}%' y2='4'/><text x='{0:.2f}%' y='17'>{1}</text>",
                       100 * tick.share, escaped(tick.label));
  }
  return svg + "</svg>";
}

std::string frame(const Axis& x, const Axis& y, std::string_view content_html, const FrameStyle& style) {
  return fmt::format(
      "<div class='frame' style='--letters:{}'><div class='area' style='{}'>{}{}{}{}"
      "<span class='x-title'>{}</span><span class='y-title'>{}</span></div></div>\n",
      longest_label(y) + (y.title.empty() ? 0 : 2), style.size, style.grid ? grid_lines(x, y) : "", content_html,
      ticks_beneath(x), ticks_beside(y), quantity_html(x.title, x.unit), escaped(y.title));
}

}  // namespace tacit::report
