// A surface from the cells of a snapshot, for a run that has no surface files.
#pragma once

#include "report/facets.hpp"
#include "report/subject.hpp"

namespace tacit::report {

/// Of a large rock, only the middle is taken, so that its pores stay several pixels wide.
Box cells_to_wrap(const Subject& subject, bool is_porous, const Grid& grid);

/// The faces between fluid and solid, with the values of the fluid beside them. With `lids`, the fluid is closed where
/// the cells end.
Facets wrap_cells(const SliceReader& file, const std::string& mask_array, const Box& cells, bool lids,
                  const std::vector<JsonNode>& pictures);

}  // namespace tacit::report
