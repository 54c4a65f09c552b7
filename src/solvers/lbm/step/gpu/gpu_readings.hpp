// What the measurements of a level need on a GPU, and how their numbers come back.
#pragma once

#include "gpu/device.hpp"
#include "solvers/lbm/mesh/mesh.hpp"
#include "solvers/lbm/step/measures.hpp"

namespace tacit::lbm {

struct DeviceCellSums {
  static constexpr unsigned offset_bits = 36;

  std::array<ExactSum, CellSums::sum_count> sums;
  /// The leading bits of the largest speed squared, and below them the offset of its cell.
  unsigned long long fastest = 0;
};

/// A wall link with all that its load takes.
struct PlacedWallLink {
  WallLink link;
  Vec3<std::int32_t> cell;
};

/// Body after body.
std::vector<PlacedWallLink> placed_wall_links(const Mesh& mesh);

struct PlacedSlipLink {
  SlipLink link;
  Vec3<std::int32_t> cell;
  const Slip* slips;  ///< On the device.
};

/// Those of bodies, in their order.
std::vector<PlacedSlipLink> placed_slip_links(const WallLayer& layer, const Slip* slips);

/// The device memory that the kernels of one measurement fill, and a ring of pinned copies of it. A copy is queued
/// behind its kernels, and so the host may go on and read it later.
class DeviceReadings {
 public:
  /// `fluid` are the stretches that are summed, with ascending offsets. They must outlast this.
  DeviceReadings(gpu::Device& device, std::span<const Stretch> fluid, Index bodies, Index probed, Index copies);

  DeviceCellSums* sums() const { return reinterpret_cast<DeviceCellSums*>(buffer_.data()); }
  BodyLoad* loads() const { return reinterpret_cast<BodyLoad*>(buffer_.data() + loads_start); }
  Moments<double>* probed() const { return reinterpret_cast<Moments<double>*>(buffer_.data() + probed_start_); }

  PendingReading take(const Measures& measures);

 private:
  static constexpr Index loads_start = sizeof(DeviceCellSums);

  Reading read(const std::byte* copy, const Measures& measures) const;
  CellSums to_cell_sums(const DeviceCellSums& found) const;

  gpu::Device& device_;
  std::span<const Stretch> fluid_;
  Index probed_start_;
  gpu::Array<std::byte> buffer_;
  gpu::Array<std::byte> copies_;
  Index next_copy_ = 0;  ///< Its start.
};

}  // namespace tacit::lbm
