#pragma once

#include <filesystem>

#include "report/field_pictures.hpp"
#include "report/page.hpp"

namespace tacit::report {

/// Shaded views of the bodies, or in two dimensions charts along them. Without surface files, the last of the
/// `snapshots` stands in.
void add_surfaces(Page& page, const std::filesystem::path& folder, const JsonNode& plots,
                  const FieldPictures& snapshots);

}  // namespace tacit::report
