#pragma once

#include <filesystem>

#include "report/json_file.hpp"
#include "report/page.hpp"

namespace tacit::report {

/// Pictures with axes and colour bars, and a slider through the snapshots.
/// If the run has `failed`, snapshots that have blown up do not set the colours.
void add_fields(Page& page, const std::filesystem::path& folder, const JsonNode& plots, bool failed);

}  // namespace tacit::report
