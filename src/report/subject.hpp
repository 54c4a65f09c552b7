// What a run is about, and so what its pictures should show.
#pragma once

#include <optional>

#include "report/json_file.hpp"
#include "report/slice_reader.hpp"

namespace tacit::report {

struct Subject {
  bool is_fluid;  ///< A vessel's lumen or a rock's pores, and not bodies in a stream.
  Box cells;      ///< That hold it.
};

/// From that entry of the list of plots. There is none if it lies outside the grid, or the snapshot has no mask.
std::optional<Subject> find_subject(const SliceReader& file, const JsonNode& fields);

/// The cells around some bodies, with their wake.
Box with_surroundings(const Box& bodies, const SliceReader& file, const JsonNode& fields);

}  // namespace tacit::report
