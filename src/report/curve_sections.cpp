#include "report/curve_sections.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "core/text.hpp"
#include "report/csv_reader.hpp"
#include "report/html.hpp"
#include "report/thinned_curve.hpp"

namespace tacit::report {
namespace {

// A curve takes up to 20 kB of the page.
constexpr std::size_t max_history_curves = 100;
constexpr std::size_t max_profile_curves = 60;

struct Panel {
  std::string title;
  std::vector<std::string> columns;
  bool logarithmic = false;
  bool dots = false;
  std::vector<std::string> labels;  ///< For the legend, in place of the columns' names.
  std::string unit;
  std::string converged;  ///< A column that is 0 in the rows that have not.
  double round_off = 0;
  std::string drop_from;  ///< A column from which each of the others is subtracted.
};

/// The columns behind a curve.
struct CurveSource {
  std::size_t value;
  std::optional<std::size_t> error;
  std::optional<std::size_t> converged;
  std::optional<std::size_t> drop_from;

  Sample sample(double x, const std::vector<std::string>& row) const {
    const double own = cell_number(row[value]);
    return {x, drop_from ? cell_number(row[*drop_from]) - own : own, error ? cell_number(row[*error]) : 0,
            !converged || cell_number(row[*converged]) != 0};
  }
};

/// Where the current row of a file lies along the horizontal axis.
using Abscissa = std::function<double(const std::vector<std::string>&)>;

std::vector<Panel> listed_panels(const JsonNode& list) {
  std::vector<Panel> panels;
  for (const JsonNode& entry : list.children()) {
    panels.push_back({entry["title"].text(), entry["columns"].texts(), entry["log"].is_true(), entry["dots"].is_true(),
                      entry["labels"].texts(), entry["unit"].text(), entry["converged"].text(),
                      std::fmax(entry["round_off"].number(), 0), entry["drop_from"].text()});
  }
  return panels;
}

/// Only dots have error bars, and can be hollow.
CurveSource curve_source(const CsvReader& csv, const Panel& panel, std::size_t column) {
  if (!panel.dots) return {.value = column, .drop_from = csv.column(panel.drop_from)};
  return {column, csv.column(csv.names()[column] + "_error"), csv.column(panel.converged)};
}

/// Adds charts with named but empty curves, and returns the source of each curve.
std::vector<CurveSource> plan_charts(ChartSet& set, const CsvReader& csv, const std::string& file,
                                     const std::vector<Panel>& panels, std::size_t max_curves) {
  std::vector<CurveSource> sources;
  long long left_out = 0;
  for (const Panel& panel : panels) {
    Chart chart{.title = panel.title,
                .y = {.logarithmic = panel.logarithmic},
                .dots = panel.dots,
                .unit = panel.unit,
                .round_off = panel.round_off};
    for (std::size_t n = 0; n < panel.columns.size(); ++n) {
      const std::string& name = panel.columns[n];
      const std::optional<std::size_t> column = csv.column(name);
      if (!column) {
        set.warnings.push_back(fmt::format("{} has no column {}.", file, name));
      } else if (sources.size() == max_curves) {
        ++left_out;
      } else {
        sources.push_back(curve_source(csv, panel, *column));
        chart.curves.push_back({n < panel.labels.size() ? panel.labels[n] : name});
      }
    }
    if (!chart.curves.empty()) set.charts.push_back(std::move(chart));
  }
  if (left_out > 0)
    set.warnings.push_back(fmt::format("Left out to keep the page small: {} of {}.", counted(left_out, "curve"), file));
  return sources;
}

/// The charts come without axes.
ChartSet read_charts(CsvReader& csv, const std::string& file, const std::vector<Panel>& panels, std::size_t max_curves,
                     const Abscissa& abscissa) {
  ChartSet set;
  const std::vector<CurveSource> sources = plan_charts(set, csv, file, panels, max_curves);
  std::vector<ThinnedCurve> thinned(sources.size());
  while (csv.next_row()) {
    const double x = abscissa(csv.row());
    if (!is_drawable(x)) continue;
    set.abscissa.include(x);
    for (std::size_t n = 0; n < sources.size(); ++n) thinned[n].add(sources[n].sample(x, csv.row()));
  }
  auto next = thinned.begin();
  for (Chart& chart : set.charts) {
    for (Curve& curve : chart.curves) curve.samples = next++->samples();
  }
  if (csv.damaged_rows() > 0)
    set.warnings.push_back(fmt::format("{} has {}, left out here.", file, counted(csv.damaged_rows(), "damaged row")));
  return set;
}

/// If the chart asks for it, and its values span a decade. Those that are not positive are then left out.
bool scale_logarithmically(Chart& chart) {
  if (!chart.y.logarithmic) return false;
  std::vector<Curve> positive = chart.curves;
  for (Curve& curve : positive) {
    for (Sample& sample : curve.samples) sample.y = sample.y > 1e-280 ? sample.y : std::nan("");
  }
  const Range range = value_range(positive);
  if (range.empty() || range.high < 10 * range.low) return false;
  chart.curves = std::move(positive);
  chart.y = logarithmic_axis("", range);
  return true;
}

/// Without the first share of the time in which the curve has values, which need not be the whole run.
Range settled_range(const Curve& curve, double start_up) {
  Range time;
  for (const Sample& sample : curve.samples) {
    if (is_drawable(sample.y)) time.include(sample.x);
  }
  Range settled;
  for (const Sample& sample : curve.samples) {
    if (sample.x >= time.low + start_up * time.width()) settled.include(sample.y);
  }
  return settled;
}

/// An impulsive start can give values that dwarf all that follows. They are then left off the scale.
void scale_history(Chart& chart, double start_up) {
  const Range whole = value_range(chart.curves);
  Range settled;
  for (const Curve& curve : chart.curves) settled.include(settled_range(curve, start_up));
  Range from_zero = settled;
  from_zero.include(0.0);
  const bool dies_away = from_zero.is_flat(std::max(chart.round_off, round_off_share * whole.magnitude()));
  // Judged from zero, or every approach to a steady value would count as a spike.
  if (dies_away || whole.magnitude() <= 4 * from_zero.width()) return fit_values(chart, 0.06);
  const bool steady = settled.width() < 1e-3 * settled.magnitude();
  chart.y = linear_axis("", (steady ? from_zero : settled).padded(0.3));
  chart.remark = fmt::format("The start is off the scale: values run from {} to {}.", number_text(whole.low, 3),
                             number_text(whole.high, 3));
}

void add_charts(Page& page, const ChartSet& set) {
  for (const std::string& warning : set.warnings) page.warning(warning);
  page.add("<div class='charts'>\n");
  for (const Chart& chart : set.charts) page.add(chart_html(chart));
  page.add("</div>\n");
}

/// The coordinates that change along a line, and their values in its first row.
struct LineStart {
  std::vector<std::size_t> columns;
  std::vector<double> values;
};

LineStart find_line_start(const std::filesystem::path& path, const std::vector<std::string>& coordinates) {
  CsvReader csv(path);
  LineStart start;
  if (!csv.next_row()) return start;
  const std::vector<std::string> first = csv.row();
  std::vector<std::string> last = first;
  while (csv.next_row()) last = csv.row();
  std::vector<std::size_t> columns;
  double length = 0;
  const auto change = [&](std::size_t column) {
    return std::abs(cell_number(last[column]) - cell_number(first[column]));
  };
  for (const std::string& name : coordinates) {
    if (const std::optional<std::size_t> column = csv.column(name)) {
      columns.push_back(*column);
      length = std::hypot(length, change(*column));
    }
  }
  for (const std::size_t column : columns) {
    if (columns.size() > 1 && change(column) <= 1e-9 * length) continue;
    start.columns.push_back(column);
    start.values.push_back(cell_number(first[column]));
  }
  return start;
}

/// Against the coordinate if the line follows an axis, and else against the distance along it.
ChartSet read_profile(const std::filesystem::path& folder, const JsonNode& profile, std::size_t max_curves) {
  const std::string& file = profile["file"].text();
  CsvReader csv(folder / file);
  if (csv.names().empty()) return {.warnings = {file + " is missing or empty."}};
  const LineStart start = find_line_start(folder / file, profile["coordinates"].texts());
  const bool follows_axis = start.columns.size() == 1;
  ChartSet set = read_charts(csv, file, listed_panels(profile["panels"]), max_curves, [&](const auto& row) {
    if (follows_axis) return cell_number(row[start.columns[0]]);
    double distance = 0;
    for (std::size_t n = 0; n < start.columns.size(); ++n)
      distance = std::hypot(distance, cell_number(row[start.columns[n]]) - start.values[n]);
    return distance;
  });
  for (Chart& chart : set.charts) {
    chart.title = profile["title"].text() + ": " + chart.title;
    chart.x = linear_axis(follows_axis ? csv.names()[start.columns[0]] : "distance along the line",
                          set.abscissa.padded(chart.dots ? 0.04 : 0));
    chart.x.unit = profile["unit"].text();
    if (!scale_logarithmically(chart)) fit_values(chart, 0.06);
  }
  return set;
}

}  // namespace

History read_history(const std::filesystem::path& folder, const JsonNode& plots, const JsonNode& window) {
  const std::string file = "history.csv";
  CsvReader csv(folder / file);
  History history;
  const std::vector<std::string>& names = csv.names();
  if (names.size() < 2 || names[0] != "step" || names[1] != "time") {
    history.warnings.push_back(file + " is missing, empty or damaged.");
    return history;
  }
  std::vector<Panel> panels = listed_panels(plots["histories"]);
  for (std::size_t n = 2; n < names.size() && !plots; ++n) panels.push_back({names[n], {names[n]}});
  static_cast<ChartSet&>(history) = read_charts(csv, file, panels, max_history_curves, [&](const auto& row) {
    history.last_step = cell_number(row[0]);
    return cell_number(row[1]);
  });
  const double average_from = std::fmax(plots["average_from"].number(), window["from"].number());
  const double start_up = std::fmax(plots["start_up"].number(), 0.1);
  for (Chart& chart : history.charts) {
    chart.x = linear_axis("time", history.abscissa);
    chart.x.unit = plots["time_unit"].text();
    if (!scale_logarithmically(chart)) scale_history(chart, start_up);
    if (average_from < history.abscissa.high) chart.shaded = {average_from, history.abscissa.high};
  }
  return history;
}

void add_histories(Page& page, const History& history) {
  if (history.charts.empty() && history.warnings.empty()) return;
  page.heading("Time histories");
  if (!history.charts.empty() && !history.charts[0].shaded.empty()) {
    page.remark(
        fmt::format("Means and fits use the shaded times, from t = {} on.", number_text(history.charts[0].shaded.low)));
  }
  add_charts(page, history);
}

void add_profiles(Page& page, const std::filesystem::path& folder, const JsonNode& profiles, bool finished) {
  ChartSet all;
  std::size_t curves = 0;
  for (const JsonNode& profile : profiles.children()) {
    std::error_code ignored;
    if (!finished && !std::filesystem::exists(folder / profile["file"].text(), ignored)) continue;
    ChartSet set = read_profile(folder, profile, max_profile_curves - curves);
    for (Chart& chart : set.charts) {
      if (value_range(chart.curves).empty()) continue;  // as the shape of a mode, where none grows
      curves += chart.curves.size();
      all.charts.push_back(std::move(chart));
    }
    for (std::string& warning : set.warnings) all.warnings.push_back(std::move(warning));
  }
  if (all.charts.empty() && all.warnings.empty()) return;
  page.heading("Profiles");
  add_charts(page, all);
}

}  // namespace tacit::report
