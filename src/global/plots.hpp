#pragma once

#include "global/global_case.hpp"
#include "run/json.hpp"

namespace tacit::global {

/// What the report shows; see docs/report.md.
Json list_plots(const GlobalCase& plasma);

}  // namespace tacit::global
