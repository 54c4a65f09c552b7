#pragma once

#include <filesystem>

#include "report/page.hpp"

namespace tacit::report {

/// Draws a trace in Chrome's format, if the file exists: a lane for each thread, and one for each rank's messages.
void add_timeline(Page& page, const std::filesystem::path& path);

}  // namespace tacit::report
