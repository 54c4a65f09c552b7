#include "report/run_page.hpp"

#include <fmt/format.h>

#include "core/errors.hpp"
#include "io/case_file.hpp"
#include "report/curve_sections.hpp"
#include "report/field_section.hpp"
#include "report/html.hpp"
#include "report/map_section.hpp"
#include "report/performance_section.hpp"
#include "report/surface_section.hpp"
#include "report/timeline.hpp"
#include "report/verdict_section.hpp"

namespace tacit::report {
namespace {

std::string value_text(const JsonNode& value, int digits) {
  if (value->is_string()) return value.text();
  if (value->is_boolean()) return value.is_true() ? "yes" : "no";
  if (!value->is_array()) return number_text(value.number(), digits);
  std::string items;
  for (const JsonNode& item : value.children()) items += (items.empty() ? "" : ", ") + value_text(item, digits);
  return "(" + items + ")";
}

/// Under the dotted names that scripts use.
void list_results(const JsonNode& node, const std::string& name, Facts& results) {
  const std::vector<JsonNode> children = node.children();
  if (!node->is_object() && (children.empty() || !children[0]->is_object())) {
    results.emplace_back(name, value_text(node, 6));
    return;
  }
  auto child = children.begin();
  for (const auto& item : node->items())  // a list's keys are its positions
    list_results(*child++, name.empty() ? item.key() : fmt::format("{}.{}", name, item.key()), results);
}

std::string progress_text(const JsonNode& summary, const JsonNode& plots, const History& history) {
  if (!summary && history.abscissa.empty()) return "no steps recorded yet";
  const double step = summary ? summary["steps"].number() : history.last_step;
  const double time = summary ? summary["time"].number() : history.abscissa.high;
  if (summary["performance"]["points"].number() == 0)
    return summary["converged"].is_true() ? "converged" : "no time steps";
  const bool cut_short = summary["status"].text() != "finished";
  const auto out_of = [&](const JsonNode& end) { return cut_short && end ? " of " + number_text(end.number()) : ""; };
  return fmt::format("{}t = {}{}, step {}{}", summary["converged"].is_true() ? "converged at " : "", number_text(time),
                     out_of(plots["end_time"]), number_text(step, 15), out_of(plots["last_step"]));
}

void add_status(Page& page, const std::filesystem::path& folder, const JsonNode& summary, const JsonNode& plots,
                const History& history) {
  const JsonNode& source = plots ? plots : summary;
  const std::string& title = source["title"].text();
  std::error_code ignored;
  const bool has_summary = std::filesystem::exists(folder / "summary.json", ignored);
  std::string status = summary["status"].text();
  if (status.empty()) status = has_summary ? "unknown" : "unfinished";
  if (status == "finished" && summary["verdict"].text() == "doubtful") status = "doubtful";
  page.start(title.empty() ? std::filesystem::canonical(folder, ignored).filename().string() : title,
             status_badge(status) + " " + text_html(progress_text(summary, plots, history)));

  if (summary["error"]) page.warning(summary["error"].text());
  add_doubts(page, summary, "The result");
  for (const std::string& warning : summary["warnings"].texts()) page.remark("Warning: " + warning);
  if (status == "stopped") page.remark("The run stopped early; tacit run --resume continues it.");
  if (!has_summary) page.remark("The run is still going on, or was killed. This is what it has written so far.");
  if (has_summary && !summary) page.warning("summary.json is damaged, so the results are not known.");
  if (!plots) page.warning("plots.json is missing or damaged, so fields and profiles are not shown.");
}

/// A result's error and its flag of convergence stand beside it.
Estimate headline_number(const JsonNode& results, const JsonNode& entry) {
  const std::vector<JsonNode> path = entry["result"].children();
  const JsonNode value = results.at_path(path);
  if (entry["minus"]) return {number_text(value.number() - results.at_path(entry["minus"].children()).number(), 5)};
  if (path.empty() || !value->is_number()) return {value_text(value, 4)};
  const JsonNode parent = results.at_path(std::span(path).first(path.size() - 1));
  return estimate(value.number(), parent[path.back().text() + "_error"].number(), 5,
                  !parent[entry["converged"].text()].is_false());
}

void add_results(Page& page, const JsonNode& results, const JsonNode& headline) {
  if (results.children().empty()) return;
  std::vector<Card> chief;
  for (const JsonNode& entry : headline.children()) {
    if (entry["needs"] && !results.at_path(entry["needs"].children())) continue;
    chief.push_back({entry["label"].text(), headline_number(results, entry), entry["unit"].text()});
  }
  Facts all;
  list_results(results, "", all);
  page.heading("Results");
  if (!chief.empty()) page.add(cards(chief));
  page.add(fmt::format("<details id='results'{}><summary>All results</summary>{}</details>\n",
                       chief.empty() ? " open" : "", fact_table(all)));
}

void add_case(Page& page, const std::filesystem::path& folder, const JsonNode& summary, const JsonNode& plots) {
  Facts facts;
  const auto add_fact = [&](const std::string& name, const JsonNode& value) {
    if (value) facts.emplace_back(name, value_text(value, 6));
  };
  add_fact("solver", (plots ? plots : summary)["solver"]);
  for (const JsonNode& fact : plots["facts"].children()) {
    if (const std::vector<JsonNode> pair = fact.children(); pair.size() == 2) add_fact(pair[0].text(), pair[1]);
  }
  add_fact("Tacit version", summary["version"]);
  add_fact("state hash", summary["state_hash"]);
  page.heading("The case");
  page.add(fact_table(facts));
  std::string text;
  try {
    text = read_case_text(folder / "case.toml");
  } catch (const InputError&) {
    page.warning("case.toml is missing or cannot be read.");
    return;
  }
  page.add("<pre id='case'>\n" + text_html(text) + "</pre>\n");  // browsers drop the first line feed
}

}  // namespace

void write_run_page(Page& page, const std::filesystem::path& folder) {
  const JsonNode plots = read_json(folder / "plots.json");
  const JsonNode summary = read_json(folder / "summary.json");
  const History history = read_history(folder, plots, summary["results"]["window"]);
  add_status(page, folder, summary, plots, history);
  add_results(page, summary["results"], plots["headline"]);
  add_checks(page, summary);
  const FieldPictures snapshots = read_field_pictures(folder, plots["fields"]);
  add_surfaces(page, folder, plots, snapshots);
  add_fields(page, snapshots, plots, summary["status"].text() == "failed");
  add_maps(page, folder, plots);
  add_histories(page, history);
  add_profiles(page, folder, plots["profiles"], summary["status"].text() == "finished");
  add_performance(page, summary["performance"]);
  add_timeline(page, folder / "timeline.json");
  add_case(page, folder, summary, plots);
}

}  // namespace tacit::report
