#include "run/scan_table.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/csv.hpp"

namespace tacit {
namespace {

void flatten(const Json& value, const std::string& name, NamedNumbers& into) {
  if (value.is_number()) into.emplace_back(name, value.get<double>());
  if (value.is_boolean()) into.emplace_back(name, value.get<bool>() ? 1 : 0);
  if (value.is_object()) {
    for (const auto& entry : value.items())
      flatten(entry.value(), (name.empty() ? "" : name + ".") + entry.key(), into);
  }
  for (std::size_t n = 0; value.is_array() && n < value.size(); ++n) {
    flatten(value[n],
            value[n].is_number() && value.size() <= 3 ? fmt::format("{}_{}", name, "xyz"[n])
                                                      : fmt::format("{}.{}", name, n),
            into);
  }
}

std::vector<std::string> result_names(const std::vector<SeriesRun>& runs) {
  std::vector<std::string> names;
  for (const SeriesRun& run : runs) {
    for (const auto& result : run.results) {
      if (std::ranges::count(names, result.first) == 0) names.push_back(result.first);
    }
  }
  return names;
}

/// The name that flatten() gives to the result at the end of a path.
std::string dotted_name(const Json& path) {
  std::string name;
  for (const Json& step : path)
    name += (name.empty() ? "" : ".") + (step.is_string() ? step.get<std::string>() : step.dump());
  return name;
}

std::string column_of(const Json& entry) {
  return dotted_name(entry["result"]) + (entry.contains("minus") ? " - " + dotted_name(entry["minus"]) : "");
}

/// A headline that is the difference of two results, such as a pressure drop, is a column of its own.
void add_differences(const Json& headline, NamedNumbers& results) {
  const auto find = [&](const Json& path) {
    return std::ranges::find(results, dotted_name(path), &NamedNumbers::value_type::first);
  };
  for (const Json& entry : headline) {
    if (!entry.contains("minus")) continue;
    const auto from = find(entry["result"]);
    const auto to = find(entry["minus"]);
    if (from != results.end() && to != results.end()) results.emplace_back(column_of(entry), from->second - to->second);
  }
}

/// The entries of all runs, by column. A label that differs between runs names a varied value, and so gives way.
Json joint_headline(const std::vector<SeriesRun>& runs) {
  Json joint = Json::object();
  for (const SeriesRun& run : runs) {
    for (const Json& entry : run.headline) {
      const std::string column = column_of(entry);
      Json& known = joint[column];
      if (known.is_null()) known = entry;
      if (known["label"] != entry["label"]) known["label"] = entry.value("general_label", column);
    }
  }
  return joint;
}

/// The entry of scan.json for a result, or with a suffix such as "_x" for one of its components.
Json scan_entry(const Json& entry, const std::string& column, const std::string& suffix) {
  Json listed{{"label", entry["label"].get<std::string>() + (suffix.empty() ? "" : ", " + suffix.substr(1))},
              {"column", column + suffix}};
  if (entry.contains("unit")) listed["unit"] = entry["unit"];
  if (entry.contains("converged"))
    listed["converged"] = column.substr(0, column.rfind('.') + 1) + entry["converged"].get<std::string>();
  return listed;
}

/// None, if the title is varied.
std::string joint_title(const std::vector<SeriesRun>& runs) {
  const std::string& title = runs.front().title;
  return std::ranges::count(runs, title, &SeriesRun::title) == std::ssize(runs) ? title : "";
}

std::string row_of(const SeriesRun& run, const std::vector<std::string>& columns) {
  std::vector<std::string> cells;
  for (const std::string& value : run.values) cells.push_back(spreadsheet_safe(value));
  cells.insert(cells.end(), {run.folder, run.status});
  for (const std::string& column : columns) {
    const auto found = std::ranges::find(run.results, column, &NamedNumbers::value_type::first);
    cells.push_back(found == run.results.end() ? "" : fmt::format("{}", found->second));
  }
  cells.push_back(run.verdict);
  return csv_header(cells);
}

}  // namespace

void take_results(const Json& summary, SeriesRun& run) {
  run.status = summary.value("status", "pending");
  run.verdict = summary.value("verdict", "");
  run.results.clear();
  for (const char* key : {"steps", "time"}) flatten(summary.value(key, Json()), key, run.results);
  flatten(summary.value("results", Json()), "", run.results);
  add_differences(run.headline, run.results);
}

std::string scan_table(const std::vector<std::string>& keys, const std::vector<SeriesRun>& runs) {
  const std::vector<std::string> columns = result_names(runs);
  std::vector<std::string> header = keys;
  header.insert(header.end(), {"folder", "status"});
  header.insert(header.end(), columns.begin(), columns.end());
  header.emplace_back("verdict");
  std::string table = csv_header(header);
  for (const SeriesRun& run : runs) table += row_of(run, columns);
  return table;
}

Json scan_description(const std::vector<std::string>& keys, const std::vector<SeriesRun>& runs) {
  const std::vector<std::string> columns = result_names(runs);
  Json headline = Json::array();
  const Json joint = joint_headline(runs);
  for (const auto& entry : joint.items()) {
    for (const std::string suffix : {"", "_x", "_y", "_z"}) {
      if (std::ranges::count(columns, entry.key() + suffix) > 0)
        headline.push_back(scan_entry(entry.value(), entry.key(), suffix));
    }
  }
  return {{"tacit_format", "scan"},
          {"format_version", {1, 0}},
          {"title", joint_title(runs)},
          {"keys", keys},
          {"headline", headline}};
}

}  // namespace tacit
