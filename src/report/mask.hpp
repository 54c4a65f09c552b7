#pragma once

#include <string>
#include <vector>

#include "report/slice_reader.hpp"

namespace tacit::report {

/// Which samples of a box of cells lie in a body.
class Mask {
 public:
  /// Takes every cell, or every few so as to stay within `max_samples`.
  Mask(const SliceReader& file, const std::string& array, const Box& cells, Index max_samples);

  const Samples& samples() const { return samples_; }
  Box box() const { return samples_.box(); }
  bool is_solid(Index3 sample) const { return solid_[box().offset_of(sample)]; }

 private:
  Samples samples_;
  std::vector<bool> solid_;
};

}  // namespace tacit::report
