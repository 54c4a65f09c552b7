#include "report/report.hpp"

#include <fmt/format.h>

#include "core/errors.hpp"
#include "report/run_page.hpp"
#include "report/scan_page.hpp"

namespace tacit {

std::filesystem::path write_report(const std::filesystem::path& folder) {
  std::error_code ignored;
  const auto holds = [&](const char* name) { return std::filesystem::is_regular_file(folder / name, ignored); };
  if (!std::filesystem::is_directory(folder, ignored))
    throw InputError(fmt::format("{}: there is no such folder; name the output folder of a run", folder.string()));
  const bool is_scan = holds("scan.json");
  // A case alone proves nothing: users may call their own case.toml.
  const bool is_run = holds("plots.json") || (holds("case.toml") && (holds("history.csv") || holds("summary.json")));
  if (!is_scan && !is_run) {
    throw InputError(fmt::format(
        "{}: the folder holds no results; name the output folder of a run or a scan, which is CASE.out by default",
        folder.string()));
  }
  report::Page page(folder / "report.html");
  if (is_scan) {
    report::write_scan_page(page, folder);
  } else {
    report::write_run_page(page, folder);
  }
  page.finish();
  return folder / "report.html";
}

}  // namespace tacit
