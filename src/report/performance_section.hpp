#pragma once

#include "report/json_file.hpp"
#include "report/page.hpp"

namespace tacit::report {

/// Where the time went, from that entry of the summary. Any of its figures may be absent.
void add_performance(Page& page, const JsonNode& performance);

}  // namespace tacit::report
