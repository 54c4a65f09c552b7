#pragma once

#include <cmath>

#include "engine/comm/communicator.hpp"

namespace tacit::lbm {

/// The power of two that brings a size within 1.
inline double scale_for(double size) { return std::isnormal(size) ? std::ldexp(1, -1 - std::ilogb(size)) : 1; }

/// Sums of terms of any size, whose bits do not depend on how the ranks share them. visit(add) must call add(bin, term)
/// for this rank's terms, and is called twice. All ranks call it together.
template <class Visit>
std::vector<double> binned_sums(std::size_t bins, const Communicator& ranks, Visit visit) {
  std::vector<double> scales(bins);
  visit([&](std::size_t bin, double term) { scales[bin] = std::max(scales[bin], std::abs(term)); });
  ranks.max(scales);
  for (double& scale : scales) scale = scale_for(scale);
  std::vector<ExactSum> sums(bins);
  visit([&](std::size_t bin, double term) {
    if (term != 0) sums[bin].add(scales[bin] * term);
  });
  ranks.sum(sums);
  for (std::size_t bin = 0; bin < bins; ++bin) scales[bin] = sums[bin].value() / scales[bin];
  return scales;
}

}  // namespace tacit::lbm
