#include "run/run_output.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <utility>

#include "io/csv.hpp"

namespace tacit {

RunOutput::RunOutput(std::filesystem::path folder, bool force, const CasePlan& plan, const Communicator& world)
    : path_(std::move(folder)), plan_(plan), world_(world) {
  world_.agree_on_input([&] {
    if (world_.is_root()) folder_.emplace(path_, force);
  });
}

void RunOutput::start() {
  world_.agree_on_input([&] {
    if (folder_) folder_->start_afresh();
  });
  if (folder_) replace_file(folder_->claim("case.toml"), plan_.text);
}

void RunOutput::write_history(Index step, const std::vector<std::pair<std::string, double>>& row) {
  if (!folder_) return;
  if (!history_) {
    std::vector<std::string> names{"step", "time"};
    for (const auto& column : row) names.push_back(column.first);
    history_.emplace(folder_->claim("history.csv")).append(csv_header(names));
  }
  std::vector<double> values{static_cast<double>(step), plan_.solver.timetable.time_at(step)};
  for (const auto& column : row) values.push_back(column.second);
  history_->append(csv_row(values));
}

void RunOutput::write_fields(Index step, const Snapshot& snapshot) {
  const Timetable& timetable = plan_.solver.timetable;
  const std::size_t digits = std::max<std::size_t>(6, std::to_string(timetable.last_step).size());
  const std::string name = fmt::format("{}_{:0{}}.hdf", snapshot.name, step, digits);
  if (folder_) folder_->claim("fields/" + name);
  world_.barrier();  // the folder exists from here on
  write_snapshot(path_ / "fields" / name, snapshot, {step, timetable.time_at(step), plan_.settings.title, plan_.text},
                 world_.handle());
  if (!folder_) return;
  series_entries_.push_back(Json{{"name", name}, {"time", timetable.time_at(step)}}.dump());
  replace_file(
      folder_->claim(fmt::format("fields/{}.hdf.series", snapshot.name)),
      fmt::format("{{\"file-series-version\": \"1.0\", \"files\": [\n{}\n]}}\n", fmt::join(series_entries_, ",\n")));
}

void RunOutput::write_table(const Table& table) {
  if (!folder_) return;
  std::string text = csv_header(table.columns);
  for (const std::vector<double>& row : table.rows) text += csv_row(row);
  replace_file(folder_->claim(table.path), text);
}

void RunOutput::write_trace(const Trace& trace) {
  std::optional<TextFile> file;
  if (folder_) file.emplace(folder_->claim("trace.json"));
  world_.collect(trace.to_json(world_.rank()), [&](int rank, const std::string& events) {
    file->append(rank == 0 ? "{\"tacit_format\": \"trace\", \"format_version\": [1, 0], \"traceEvents\": [\n" : ",\n");
    file->append(events);
  });
  if (file) file->append("\n]}\n");
}

void RunOutput::write_summary(const Json& summary) {
  if (folder_)
    replace_file(folder_->claim("summary.json"), summary.dump(2, ' ', false, Json::error_handler_t::replace) + "\n");
}

}  // namespace tacit
