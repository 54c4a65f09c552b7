// The parts of a run's page that plot columns of CSV files: time histories and line profiles.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "report/chart.hpp"
#include "report/json_file.hpp"
#include "report/page.hpp"

namespace tacit::report {

/// The charts drawn from one CSV file.
struct ChartSet {
  std::vector<Chart> charts;
  std::vector<std::string> warnings;
  Range abscissa;
};

struct History : ChartSet {
  double last_step = 0;
};

/// Without a list of plots, each column gets a chart. `window` is that of the results, if they state one.
History read_history(const std::filesystem::path& folder, const JsonNode& plots, const JsonNode& window);

void add_histories(Page& page, const History& history);

/// Profiles are written at the end of a run, so only one that has `finished` can miss them.
void add_profiles(Page& page, const std::filesystem::path& folder, const JsonNode& profiles, bool finished);

}  // namespace tacit::report
