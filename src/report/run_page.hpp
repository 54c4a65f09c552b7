#pragma once

#include <filesystem>

#include "report/page.hpp"

namespace tacit::report {

/// The run may be going on, or have failed or been killed.
void write_run_page(Page& page, const std::filesystem::path& folder);

}  // namespace tacit::report
