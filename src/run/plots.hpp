// The entries of plots.json, which docs/report.md describes.
#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "run/json.hpp"

namespace tacit::plots {

using Names = std::vector<std::string>;

/// A result for the top of the page, by the keys and list positions that lead to it within the summary's results.
inline Json feature(const std::string& label, const std::vector<Json>& result) {
  return {{"label", label}, {"result", result}};
}

/// Any entry, with more keys.
inline Json with(Json entry, const Json& more) {
  entry.update(more);
  return entry;
}

/// Any entry, with its unit. An underscore starts a subscript, as in "v_ref/R_0".
inline Json in_unit(const std::string& unit, Json entry) {
  entry["unit"] = unit;
  return entry;
}

/// One of the list `modes` in the results.
struct ListedMode {
  std::string name;
  std::size_t place;
  bool is_alone;
};

/// The general label is for a scan in which the mode's name changes.
inline Json mode_feature(const ListedMode& mode, const std::string& label, const std::string& key) {
  const std::string general_label = mode.is_alone ? label : "mode " + std::to_string(mode.place) + ": " + label;
  return with(feature(mode.name + ": " + label, {"modes", mode.place, key}), {{"general_label", general_label}});
}

enum class Style { lines, log, dots };

inline Json chart(const std::string& title, const Names& columns, Style style = Style::lines) {
  Json entry{{"title", title}, {"columns", columns}};
  if (style != Style::lines) entry[style == Style::log ? "log" : "dots"] = true;
  return entry;
}

struct Curve {
  std::string column;
  std::string label;  ///< For the legend. A curve that is alone needs none.
};

using Curves = std::vector<Curve>;

inline Json labelled_chart(const std::string& title, const std::string& unit, const Curves& curves,
                           Style style = Style::lines) {
  Names columns;
  Names labels;
  for (const Curve& curve : curves) {
    columns.push_back(curve.column);
    labels.push_back(curve.label);
  }
  return with(chart(title, columns, style), {{"labels", labels}, {"unit", unit}});
}

inline Json profile(const std::string& title, const std::string& file, const Names& coordinates,
                    const std::vector<Json>& charts) {
  return {{"title", title}, {"file", file}, {"coordinates", coordinates}, {"panels", charts}};
}

/// `derive` is "none", "magnitude" or "normal".
inline Json picture(const std::string& title, const std::string& array, const std::string& derive = "none") {
  return {{"title", title}, {"array", array}, {"derive", derive}, {"signed", derive != "magnitude"}};
}

}  // namespace tacit::plots
