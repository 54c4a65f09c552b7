#pragma once

#include "flux_tube/tube_case.hpp"
#include "run/json.hpp"

namespace tacit::flux_tube {

/// What the report shows of this case; see docs/report.md.
Json list_plots(const TubeCase& tube);

}  // namespace tacit::flux_tube
