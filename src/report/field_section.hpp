#pragma once

#include "report/field_pictures.hpp"
#include "report/page.hpp"

namespace tacit::report {

/// Pictures with axes and colour bars, and a slider through the snapshots.
/// If the run has `failed`, snapshots that have blown up do not set the colours.
void add_fields(Page& page, const FieldPictures& all, const JsonNode& plots, bool failed);

}  // namespace tacit::report
