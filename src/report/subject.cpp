#include "report/subject.hpp"

#include <algorithm>

namespace tacit::report {
namespace {

/// The mean of the velocity over the mean of the speed: 1 long in a uniform stream, and 0 in a closed box.
Point stream_direction(const SliceReader& file, const std::string& array) {
  if (!file.has(array)) return {};
  const Index3 cells = file.grid().cells;
  const SliceValues velocity = file.read(array, every_few({{}, cells}, 1 + std::max({cells.x, cells.y, cells.z}) / 24));
  Point sum;
  double speeds = 0;
  for (std::size_t n = 0; velocity.components == 3 && n < velocity.values.size(); n += 3) {
    const Point own{velocity.values[n], velocity.values[n + 1], velocity.values[n + 2]};
    sum = sum + own;
    speeds += norm(own);
  }
  return std::isnormal(speeds) ? (1 / speeds) * sum : Point{};
}

/// The scale of a wake. A span from wall to wall does not count, and even a thin wing disturbs its surroundings.
double wake_width(const Box& bodies, const Grid& grid, Point stream) {
  double across = 0;
  double longest = 0;
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    if (bodies.size()[axis] == grid.cells[axis]) continue;
    const auto length = static_cast<double>(bodies.size()[axis]);
    across = std::max(across, length * (1 - std::abs(stream[axis])));
    longest = std::max(longest, length);
  }
  return std::max(across, longest / 4);
}

}  // namespace

std::optional<Subject> find_subject(const SliceReader& file, const JsonNode& fields) {
  const JsonNode entry = fields["subject"];
  if (!entry || !file.has(fields["mask"].text())) return std::nullopt;
  const Grid& grid = file.grid();
  const auto in_cells = [&](const char* corner, int axis) {
    const double cells = (entry[corner].point()[axis] - grid.first_centre[axis]) / grid.spacing[axis] + 0.5;
    return std::fmin(std::fmax(cells, 0), static_cast<double>(grid.cells[axis]));
  };
  constexpr double round_off = 1e-6;
  Subject subject{entry["is"].text() == "fluid", {{}, grid.cells}};
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    subject.cells.lo[axis] = static_cast<Index>(std::floor(in_cells("min", axis) + round_off));
    subject.cells.hi[axis] = static_cast<Index>(std::ceil(in_cells("max", axis) - round_off));
  }
  return subject.cells.empty() ? std::nullopt : std::optional(subject);
}

Box with_surroundings(const Box& bodies, const SliceReader& file, const JsonNode& fields) {
  const Grid& grid = file.grid();
  const Point stream = stream_direction(file, fields["subject"]["stream"].text());
  const double width = wake_width(bodies, grid, stream);
  // In widths. A plane flow is disturbed further out, and its vortices live longer.
  const double reach = grid.dimensions == 2 ? 2.5 : 1;
  const double margin = norm(stream) > 0.3 ? reach : 4;
  const double wake = 4 * reach;
  Box frame{{}, grid.cells};
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    const Index low = bodies.lo[axis] - std::llround(width * (margin + wake * std::max(-stream[axis], 0.0)));
    const Index high = bodies.hi[axis] + std::llround(width * (margin + wake * std::max(stream[axis], 0.0)));
    const Index sliver = (high - low) / 8;  // is not worth cutting off
    if (low > sliver) frame.lo[axis] = low;
    if (high < grid.cells[axis] - sliver) frame.hi[axis] = high;
  }
  return frame;
}

}  // namespace tacit::report
