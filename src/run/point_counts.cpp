#include "run/point_counts.hpp"

#include <fmt/format.h>

#include <cmath>

namespace tacit {
namespace {

Resolution scaled(const std::vector<PointCount>& counts, const CaseFile& file, double spacing, double coarsest) {
  Resolution grid{spacing, {}};
  for (const auto& [key, count, has_both_ends, multiple] : counts) {
    const auto own = static_cast<double>(count);
    const Index ends = has_both_ends ? 1 : 0;
    const Index groups = std::llround((own - static_cast<double>(ends)) / spacing / static_cast<double>(multiple));
    if (count > 1)
      grid.overrides.push_back(fmt::format("grid.{}={}", key, spacing == 1 ? count : groups * multiple + ends));
  }
  const Setting time = file["time"];
  if (!time["step"]) return grid;
  grid.overrides.push_back(fmt::format("time.step={:.15g}", time["step"].number() * spacing / coarsest));
  if (time["steps"])
    grid.overrides.push_back(fmt::format("time.steps={}", std::llround(time["steps"].number() * coarsest / spacing)));
  return grid;
}

}  // namespace

std::vector<GridSequence> scale_point_counts(const std::vector<PointCount>& counts, const CaseFile& file) {
  std::vector<GridSequence> sequences;
  for (const auto& [coarse, middle, fine] : {std::array{2.0, 4.0 / 3, 1.0}, {1.0, 2.0 / 3, 0.5}}) {
    sequences.push_back({scaled(counts, file, coarse, coarse), scaled(counts, file, middle, coarse),
                         scaled(counts, file, fine, coarse)});
  }
  return sequences;
}

}  // namespace tacit
