// A plane over (r, θ), drawn as the ring that it is.
#pragma once

#include "report/field_pictures.hpp"

namespace tacit::report {

/// The square of pixels around the ring.
Grid cross_section_grid(const Grid& polar);

/// `image` holds `slice` of the grid `polar`. Pixels outside the ring are marked as solid.
SliceImage cross_section(const SliceImage& image, const Slice& slice, const Grid& polar);

}  // namespace tacit::report
