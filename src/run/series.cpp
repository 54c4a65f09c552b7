#include "run/series.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <nlohmann/json.hpp>

#include "core/errors.hpp"
#include "core/hash.hpp"
#include "core/text.hpp"
#include "io/csv.hpp"
#include "io/files.hpp"

namespace tacit {
namespace {

struct ScanPoint : SeriesRun {
  std::string folder;
  CaseSource source;
  CasePlan plan;  ///< Only the first keeps its solver's part, which may hold meshes.
  Json headline;  ///< As in its plots.json.
};

/// The label itself where that is a fit name; otherwise as much of it as is, and a hash that tells such names apart.
std::string folder_for(const std::string& label) {
  std::string name = label.substr(0, 120);
  std::replace_if(
      name.begin(), name.end(),
      [](unsigned char c) { return std::isalnum(c) == 0 && std::string_view("._=+-").find(static_cast<char>(c)) > 4; },
      '_');
  std::uint64_t hash = 0;
  for (const char letter : label) hash = mix_bits(hash + letter);
  return name == label ? name : fmt::format("{}_{:08x}", name, hash >> 32U);
}

std::vector<ScanPoint> plan_points(const CaseSource& source, const std::vector<SeriesRun>& runs,
                                   const std::vector<SolverKind>& solvers, const RunOptions& options,
                                   Hardware& hardware) {
  std::vector<ScanPoint> points;
  for (const SeriesRun& run : runs) {
    ScanPoint& point = points.emplace_back(ScanPoint{run});
    CaseSource& varied = point.source = source;
    varied.overrides.insert(varied.overrides.end(), run.overrides.begin(), run.overrides.end());
    point.folder = folder_for(point.label);
    if (!options.force) varied.resumed_run = options.output / point.folder;
    try {
      point.plan = plan_case(varied, solvers, hardware, hardware.ranks.size());
      if (point.plan.solver.plots) point.headline = point.plan.solver.plots().value("headline", Json());
      if (points.size() > 1) point.plan.solver = {};
    } catch (const InputError& error) {
      throw InputError(fmt::format("{} (in the run with {})", error.what(), printable(point.label, 200)));
    }
  }
  return points;
}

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

std::vector<std::string> result_names(const std::vector<ScanPoint>& points) {
  std::vector<std::string> names;
  for (const ScanPoint& point : points) {
    for (const auto& result : point.results) {
      if (std::ranges::count(names, result.first) == 0) names.push_back(result.first);
    }
  }
  return names;
}

/// The dotted name that flatten() gives to a headline entry's result.
std::string column_of(const Json& entry) {
  std::string name;
  for (const Json& step : entry["result"])
    name += (name.empty() ? "" : ".") + (step.is_string() ? step.get<std::string>() : step.dump());
  return name;
}

/// The entries of all runs, by column. A label that differs between runs names a varied value, and so gives way.
Json joint_headline(const std::vector<ScanPoint>& points) {
  Json joint = Json::object();
  for (const ScanPoint& point : points) {
    for (const Json& entry : point.headline) {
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
std::string joint_title(const std::vector<ScanPoint>& points) {
  const std::string& title = points.front().plan.settings.title;
  const auto has_it = [&](const ScanPoint& point) { return point.plan.settings.title == title; };
  return std::all_of(points.begin(), points.end(), has_it) ? title : "";
}

/// The files of a scan, for the root rank.
class ScanFolder {
 public:
  ScanFolder(const RunOptions& options, std::vector<std::string> keys)
      : path_(options.output), folder_(path_, true), keys_(std::move(keys)) {
    if (!options.force && std::filesystem::exists(path_ / "plots.json")) {
      throw InputError(fmt::format(
          "{}: the output folder holds a single run; replace it with --force, or choose another folder with --output",
          path_.string()));
    }
  }

  /// All at once, so that a scan that is cut short cannot take an old run for a new one.
  void clear(const std::vector<ScanPoint>& points) {
    const auto everything = [](const std::string& /*name*/) { return true; };
    folder_.open();
    folder_.remove(everything);
    for (const ScanPoint& point : points) {
      OutputFolder run(path_ / point.folder, true);
      run.open();
      run.remove(everything);
    }
  }

  /// Takes over what the folder holds of a run.
  void take_stock(ScanPoint& point) const {
    const std::filesystem::path earlier = path_ / point.folder / "case.toml";
    const std::string earlier_case = read_file(earlier);
    if (earlier_case.empty()) return;
    if (!point.plan.has_same_physics_as(earlier_case)) {
      throw InputError(fmt::format(
          "{}: this is a different case; replace the scan with --force, or choose another folder with --output",
          earlier.string()));
    }
    if (earlier_case == point.plan.text) read_results(point);
  }

  void read_results(ScanPoint& point) const {
    const Json summary = Json::parse(read_file(path_ / point.folder / "summary.json"), nullptr, false);
    if (!summary.is_object()) return;
    point.status = summary.value("status", "pending");
    point.verdict = summary.value("verdict", "");
    point.results.clear();
    for (const char* key : {"steps", "time"}) flatten(summary.value(key, Json()), key, point.results);
    flatten(summary.value("results", Json()), "", point.results);
  }

  void write(const std::vector<ScanPoint>& points) {
    folder_.open();
    folder_.remove([](const std::string& name) { return name == "converge.json"; });  // it is of other runs
    const std::vector<std::string> columns = result_names(points);
    std::vector<std::string> header = keys_;
    header.insert(header.end(), {"folder", "status"});
    header.insert(header.end(), columns.begin(), columns.end());
    header.emplace_back("verdict");
    std::string table = csv_header(header);
    for (const ScanPoint& point : points) table += row_of(point, columns);
    replace_file(folder_.claim("scan.csv"), table);
    replace_file(folder_.claim("scan.json"), to_text(description(points, columns)));
    folder_.claim("report.html");
  }

  void conclude(const Series& series, const std::vector<ScanPoint>& points) {
    series.conclude({points.begin(), points.end()}, description(points, result_names(points)), folder_);
  }

 private:
  static std::string row_of(const ScanPoint& point, const std::vector<std::string>& columns) {
    std::vector<std::string> cells;
    for (const std::string& value : point.values) cells.push_back(spreadsheet_safe(value));
    cells.insert(cells.end(), {point.folder, point.status});
    for (const std::string& column : columns) {
      const auto found = std::find_if(point.results.begin(), point.results.end(),
                                      [&](const auto& result) { return result.first == column; });
      cells.push_back(found == point.results.end() ? "" : fmt::format("{}", found->second));
    }
    cells.push_back(point.verdict);
    return csv_header(cells);
  }

  Json description(const std::vector<ScanPoint>& points, const std::vector<std::string>& columns) const {
    Json headline = Json::array();
    const Json joint = joint_headline(points);
    for (const auto& entry : joint.items()) {
      for (const std::string suffix : {"", "_x", "_y", "_z"}) {
        if (std::count(columns.begin(), columns.end(), entry.key() + suffix) > 0)
          headline.push_back(scan_entry(entry.value(), entry.key(), suffix));
      }
    }
    return {{"tacit_format", "scan"},
            {"format_version", {1, 0}},
            {"title", joint_title(points)},
            {"keys", keys_},
            {"headline", headline}};
  }

  std::filesystem::path path_;
  OutputFolder folder_;
  std::vector<std::string> keys_;
};

}  // namespace

RunEnd run_series(const CaseSource& source, const Series& series, const std::vector<SolverKind>& solvers,
                  const RunOptions& options, Hardware& hardware) {
  const Communicator& world = hardware.ranks;
  std::vector<ScanPoint> points = plan_points(source, series.runs, solvers, options, hardware);
  std::optional<ScanFolder> folder;
  world.agree_on_input([&] {
    if (!world.is_root()) return;
    folder.emplace(options, series.keys);
    if (options.force) folder->clear(points);
    for (ScanPoint& point : points) folder->take_stock(point);
    folder->write(points);
  });

  RunEnd end = RunEnd::finished;
  for (std::size_t n = 0; n < points.size() && end == RunEnd::finished; ++n) {
    ScanPoint& point = points[n];
    if (const std::string status = world.broadcast(point.status); status == "finished" || status == "failed") continue;
    if (world.is_root() && !options.quiet)
      fmt::print(stderr, "\nRun {} of {}: {}\n", n + 1, points.size(), printable(point.label, 200));
    RunOptions own = options;
    own.output /= point.folder;
    own.resume = true;
    own.force = false;
    try {
      end = run_case(plan_case(point.source, solvers, hardware, world.size()), own, hardware);
    } catch (const RunError& error) {
      if (world.is_root()) fmt::print(stderr, "warning: with {}, {}\n", printable(point.label, 200), error.what());
    }
    if (!folder) continue;
    folder->read_results(point);
    folder->write(points);
  }
  if (!folder) return end;
  if (end == RunEnd::finished && series.conclude) folder->conclude(series, points);
  options.write_report(options.output);
  const auto count = [&](const char* status) {
    return std::count_if(points.begin(), points.end(), [&](const ScanPoint& point) { return point.status == status; });
  };
  fmt::print("\nOf {}, {} finished and {} failed. The table is {}; open the report.html beside it\n",
             counted(std::ssize(points), "run"), count("finished"), count("failed"),
             (options.output / "scan.csv").string());
  if (const auto doubtful = std::ranges::count(points, "doubtful", &ScanPoint::verdict); doubtful > 0)
    fmt::print("The results of {} are doubtful; the report gives the remedies\n", counted(doubtful, "run"));
  return end;
}

}  // namespace tacit
