#include "run/snapshot_series.hpp"

#include <fmt/format.h>

#include <map>
#include <nlohmann/json.hpp>
#include <utility>

#include "io/hdf5.hpp"
#include "run/json.hpp"

namespace tacit {
namespace {

constexpr const char* opening = R"({"file-series-version": "1.0", "files": [)";
constexpr std::string_view closing = "\n]}\n";

std::map<std::string, double> listed_times(const std::filesystem::path& path) {
  const Json series = Json::parse(read_file(path), nullptr, false);
  std::map<std::string, double> times;
  if (!series.contains("files")) return times;
  for (const Json& entry : series["files"]) {
    if (entry.contains("name") && entry.contains("time")) times[entry["name"]] = entry["time"];
  }
  return times;
}

std::optional<double> time_within(const std::filesystem::path& snapshot) {
  try {
    return hdf5::Object::open_file(snapshot).numbers("time").at(0);
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

}  // namespace

SnapshotSeries::SnapshotSeries(const std::filesystem::path& path, const std::vector<std::string>& earlier_files) {
  const std::map<std::string, double> listed = listed_times(path);
  std::string text = opening;
  for (const std::string& file : earlier_files) {
    const std::optional<double> time = listed.contains(file) ? listed.at(file) : time_within(path.parent_path() / file);
    if (time) text += entry(file, *time);
  }
  replace_file(path, text.append(closing));
  text_.emplace(path, std::ios::in | std::ios::ate);
}

void SnapshotSeries::add(const std::string& file, double time) {
  if (file != last_file_) text_->replace_end(closing.size(), entry(file, time).append(closing));
}

std::string SnapshotSeries::entry(const std::string& file, double time) {
  const bool is_first = std::exchange(last_file_, file).empty();
  return fmt::format("{}\n  {}", is_first ? "" : ",", to_line({{"name", file}, {"time", time}}));
}

}  // namespace tacit
