#include "solvers/lbm/step/gpu/gpu_readings.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <numeric>

namespace tacit::lbm {
namespace {

template <class T>
std::vector<T> values_between(const std::byte* begin, const std::byte* end) {
  return {reinterpret_cast<const T*>(begin), reinterpret_cast<const T*>(end)};
}

}  // namespace

std::vector<PlacedWallLink> placed_wall_links(const Mesh& mesh) {
  std::vector<Index> next(mesh.solid_cells.size());
  for (const HalfwayLink& link : mesh.halfway_walls.items) ++next[link.body];
  for (const WallLink& link : mesh.interpolated_walls.items) ++next[link.cut.body()];
  std::exclusive_scan(next.begin(), next.end(), next.begin(), Index{0});
  const auto narrow = [](Index value) { return static_cast<std::int32_t>(value); };
  std::vector<PlacedWallLink> placed(mesh.wall_link_count(), {{0, 0, Cut(0, Cut::no_body)}, {}});
  for (const Piece& piece : mesh.layout.pieces(std::numeric_limits<Index>::max())) {
    mesh.for_each_wall_link(piece, [&](const WallLink& link, Index3 cell) {
      placed[next[link.cut.body()]++] = {link, {narrow(cell.x), narrow(cell.y), narrow(cell.z)}};
    });
  }
  return placed;
}

std::vector<PlacedSlipLink> placed_slip_links(const WallLayer& layer, const Slip* slips) {
  std::vector<PlacedSlipLink> placed;
  for (const SlipLink& link : layer.links.items) {
    if (link.body != Cut::no_body) placed.push_back({link, layer.slipping_cells[link.slip], slips});
  }
  std::ranges::stable_sort(placed, {}, [](const PlacedSlipLink& one) { return one.link.body; });
  return placed;
}

DeviceReadings::DeviceReadings(gpu::Device& device, std::span<const Stretch> fluid, Index bodies, Index probed,
                               Index copies)
    : device_(device),
      fluid_(fluid),
      probed_start_(loads_start + bodies * Index{sizeof(BodyLoad)}),
      buffer_(device.allocate<std::byte>(probed_start_ + probed * Index{sizeof(Moments<double>)})),
      copies_(device.allocate_pinned<std::byte>(copies * buffer_.size)) {}

PendingReading DeviceReadings::take(const Measures& measures) {
  if (!measures.gives_numbers()) return [] { return Reading{}; };
  std::byte* copy = copies_.data() + std::exchange(next_copy_, (next_copy_ + buffer_.size) % copies_.size);
  device_.copy(copy, buffer_.data(), measures.bodies_and_probes ? buffer_.size : loads_start, device_.main_stream());
  return [this, copy, measures] { return read(copy, measures); };
}

Reading DeviceReadings::read(const std::byte* copy, const Measures& measures) const {
  gpu::naming_errors("measure the flow", [&] { device_.finish(device_.main_stream()); });
  Reading reading;
  if (measures.sums) reading.cells = to_cell_sums(*reinterpret_cast<const DeviceCellSums*>(copy));
  if (!measures.bodies_and_probes) return reading;
  reading.loads = values_between<BodyLoad>(copy + loads_start, copy + probed_start_);
  reading.probed = values_between<Moments<double>>(copy + probed_start_, copy + buffer_.size);
  return reading;
}

CellSums DeviceReadings::to_cell_sums(const DeviceCellSums& found) const {
  CellSums totals{found.sums, 0, {}};
  if (fluid_.empty()) return totals;
  const auto offset = static_cast<Index>(found.fastest & ((1ULL << DeviceCellSums::offset_bits) - 1));
  const auto square = std::bit_cast<double>(found.fastest - offset);
  totals.top_speed_squared = std::isnan(square) ? std::numeric_limits<double>::infinity() : square;
  const auto after = std::upper_bound(fluid_.begin(), fluid_.end(), offset,
                                      [](Index n, const Stretch& stretch) { return n < stretch.offset; });
  totals.fastest_cell = after[-1].first + Index3{offset - after[-1].offset, 0, 0};
  return totals;
}

}  // namespace tacit::lbm
