// The results of a series of runs side by side: scan.csv, and scan.json, which tells the report what to plot.
#pragma once

#include <string>
#include <vector>

#include "run/series.hpp"

namespace tacit {

/// Fills in the status, the verdict and the results from a run's summary.
void take_results(const Json& summary, SeriesRun& run);

std::string scan_table(const std::vector<std::string>& keys, const std::vector<SeriesRun>& runs);
Json scan_description(const std::vector<std::string>& keys, const std::vector<SeriesRun>& runs);

}  // namespace tacit
