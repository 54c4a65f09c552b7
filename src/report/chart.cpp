#include "report/chart.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "report/frame.hpp"
#include "report/html.hpp"

namespace tacit::report {
namespace {

/// Okabe and Ito's colours, which colour-blind readers can tell apart, with a grey for their yellow.
constexpr std::array curve_colours{"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                   "#e69f00", "#56b4e9", "#000000", "#999999"};

const char* curve_colour(std::size_t n) { return curve_colours[n % curve_colours.size()]; }

std::string position(const Chart& chart, double x, double y) {
  return fmt::format("{} {}", drawing_x(chart.x.share(x)), drawing_y(chart.y.share(y)));
}

bool has_bar(const Sample& sample) { return sample.error > 0 && is_drawable(sample.error); }

std::string bar_path(const Chart& chart, const Sample& sample) {
  if (!has_bar(sample)) return "";
  constexpr std::string_view cap = "m-35 0h70m-35 0";
  return fmt::format("M{0}{2}L{1}{2}", position(chart, sample.x, sample.y - sample.error),
                     position(chart, sample.x, sample.y + sample.error), cap);
}

std::string stroke(std::string_view kind, std::string_view colour, std::string_view path) {
  return path.empty() ? "" : fmt::format("<path class='{}' stroke='{}' d='{}'/>", kind, colour, path);
}

std::string curve_svg(const Chart& chart, std::size_t n) {
  const std::vector<Sample>& samples = chart.curves[n].samples;
  // An index before the first wraps round, and so is beyond the last.
  const auto drawn = [&](std::size_t i) {
    return i < samples.size() && is_drawable(samples[i].x) && is_drawable(samples[i].y);
  };
  std::string line;
  std::string bars;
  std::string dots;
  std::string hollow_dots;
  for (std::size_t i = 0; i < samples.size(); ++i) {
    if (!drawn(i)) continue;
    const std::string at = position(chart, samples[i].x, samples[i].y);
    line += (drawn(i - 1) ? " " : "M") + at;
    bars += bar_path(chart, samples[i]);
    if (chart.dots || (!drawn(i - 1) && !drawn(i + 1)))
      (samples[i].converged ? dots : hollow_dots) += "M" + at + "h.01";
  }
  const char* colour = curve_colour(n);
  return stroke(n < curve_colours.size() ? "curve" : "curve dashed", colour, line) + stroke("bars", colour, bars) +
         stroke("dots", colour, dots) + stroke("hollow", colour, hollow_dots) + stroke("holes", "#fff", hollow_dots);
}

bool has_hollow_dots(const Curve& curve) {
  return std::any_of(curve.samples.begin(), curve.samples.end(),
                     [](const Sample& sample) { return !sample.converged && is_drawable(sample.y); });
}

/// The bars of samples that have not converged could dwarf the rest, and are left to run off the chart.
Range range_with_bars(const std::vector<Curve>& curves) {
  Range range = value_range(curves);
  for (const Curve& curve : curves) {
    for (const Sample& sample : curve.samples) {
      if (sample.converged && has_bar(sample)) range.include({sample.y - sample.error, sample.y + sample.error});
    }
  }
  return range;
}

std::string legend(const Chart& chart) {
  std::string html;
  for (std::size_t n = 0; n < chart.curves.size(); ++n) {
    if (chart.curves[n].name.empty()) continue;
    const std::string dashes = fmt::format("linear-gradient(90deg,{0} 38%,#fff 0 62%,{0} 0)", curve_colour(n));
    html += legend_entry(n < curve_colours.size() ? curve_colour(n) : dashes, chart.curves[n].name);
  }
  if (std::any_of(chart.curves.begin(), chart.curves.end(), has_hollow_dots))
    html += "<span><b class='hollow-dot'></b> not converged</span>";
  if (!chart.failures.empty()) html += "<span><b class='cross'>×</b> failed</span>";
  if (!chart.doubts.empty()) html += "<span><b class='doubt'></b> doubtful</span>";
  return "<div class='legend lines'>" + html + "</div>";
}

}  // namespace

Range value_range(const std::vector<Curve>& curves) {
  Range range;
  for (const Curve& curve : curves) {
    for (const Sample& sample : curve.samples) range.include(sample.y);
  }
  return range;
}

void fit_values(Chart& chart, double margin) {
  const Range range = range_with_bars(chart.curves);
  chart.y = linear_axis("", without_round_off(range, chart.round_off).padded(margin));
  if (range.is_flat(chart.round_off) && range.width() > 0) chart.remark = "The values differ by round-off only.";
}

std::string chart_html(const Chart& chart) {
  std::string svg;
  if (!chart.shaded.empty()) {
    svg += fmt::format("<path class='shaded' d='M{} 0H{}v{}H{}z'/>", drawing_x(chart.x.share(chart.shaded.low)),
                       drawing_x(chart.x.share(chart.shaded.high)), drawing_size,
                       drawing_x(chart.x.share(chart.shaded.low)));
  }
  for (std::size_t n = 0; n < chart.curves.size(); ++n) svg += curve_svg(chart, n);
  std::string content = drawing(svg);
  for (const double x : chart.failures)
    content += fmt::format("<b class='cross' style='left:{:.2f}%'>×</b>", 100 * chart.x.share(x));
  for (const Sample& doubt : chart.doubts) {
    if (!is_drawable(doubt.y)) continue;
    content += fmt::format("<b class='doubt' style='left:{:.2f}%;bottom:{:.2f}%'></b>", 100 * chart.x.share(doubt.x),
                           100 * chart.y.share(doubt.y));
  }
  if (value_range(chart.curves).empty()) content += "<span class='nothing'>no values to show</span>";
  const std::string remark = chart.remark.empty() ? "" : remark_html(chart.remark);
  return fmt::format("<figure class='chart'><figcaption>{}</figcaption>{}{}{}</figure>\n",
                     quantity_html(chart.title, chart.unit), frame(chart.x, chart.y, content), legend(chart), remark);
}

}  // namespace tacit::report
