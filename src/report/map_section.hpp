#pragma once

#include <filesystem>

#include "report/json_file.hpp"
#include "report/page.hpp"

namespace tacit::report {

/// Profiles in colour, against time and an evenly spaced coordinate.
void add_maps(Page& page, const std::filesystem::path& folder, const JsonNode& plots);

}  // namespace tacit::report
