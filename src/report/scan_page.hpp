#pragma once

#include <filesystem>

#include "report/page.hpp"

namespace tacit::report {

/// Plots the headline results against the first varied key, and lists the runs.
void write_scan_page(Page& page, const std::filesystem::path& folder);

}  // namespace tacit::report
