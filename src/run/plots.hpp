// The entries of plots.json, which docs/report.md describes.
#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "run/json.hpp"

namespace tacit::plots {

using Names = std::vector<std::string>;

/// A result for the top of the page, by its path within the summary's results.
inline Json feature(const std::string& label, const Names& result) { return {{"label", label}, {"result", result}}; }

enum class Style { lines, log, dots };

inline Json chart(const std::string& title, const Names& columns, Style style = Style::lines) {
  Json entry{{"title", title}, {"columns", columns}};
  if (style != Style::lines) entry[style == Style::log ? "log" : "dots"] = true;
  return entry;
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
