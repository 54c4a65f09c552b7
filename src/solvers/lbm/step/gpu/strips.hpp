// How a sweep's cells are dealt out to warps. A warp takes a strip of cells together with their links, so that each
// population passes through the GPU's main memory once in a step.
#pragma once

#include <span>

#include "solvers/lbm/mesh/mesh.hpp"
#include "solvers/lbm/step/gpu/gpu_tables.hpp"

namespace tacit::lbm {

/// In half precision a thread takes a second cell, a warp further along the row, which shares the first one's
/// addresses and doubles the bytes that are under way. Two cells of D3Q27 would not fit into its registers.
TACIT_HD constexpr int cells_per_thread(int q, Index value_bytes) { return value_bytes == 2 && q < 27 ? 2 : 1; }

inline constexpr int strips_per_block = 8;

/// A warp's cells: part of a long span, or several short ones. Its shape and its copies are relative to `place`, so
/// the strips of a regular grid share a few of them, which stay in the cache.
struct alignas(16) Strip {
  std::uint32_t place;
  std::uint32_t shape;       ///< Where its group begins in the table.
  std::uint32_t first_copy;  ///< Those of an odd step follow those of an even one.
  std::uint16_t copies;
  std::uint16_t cells;  ///< More than a warp has lanes only if they lie in one span.
};

/// One link of a CopyRun whose drive never changes, in a step of known parity. Its slots are offsets in bytes.
struct SteadyCopy {
  Index target;
  Index source;
  double push;  ///< Without a drive it is −0, which changes no bit of a sum.
};

/// One link of a CopyRun that is `swapped`.
struct SeamLink {
  Slot target;
  Slot buffer;
};

/// Where a strip's other links begin in their tables. They end where those of the next strip begin.
struct alignas(16) StripLinks {
  std::uint32_t seam_links;
  std::uint32_t changing_copies;
  std::uint32_t walls;
  std::uint32_t general_walls;
};

/// The strips of a sweep, as a kernel sees them.
struct StripView {
  const Strip* strips;           ///< Empty ones fill up the last block.
  ByColumn<CellAddress> shapes;  ///< A record for each lane.
  ByColumn<SteadyCopy> copies;
  const StripLinks* links;  ///< Only if there are any.
  ByColumn<SeamLink> seam_links;
  ByColumn<CopyRun> changing_copies;  ///< Each has one link, whose drive depends on time.
  ByColumn<WallLink> walls;
  ByColumn<Index> general_walls;     ///< Places in the mesh's list, since these have a state.
  const std::uint32_t* slip_starts;  ///< As `links`, and only if there are any.
  ByColumn<SlipLink> slip_links;
  const Slip* slips;
};

class Strips {
 public:
  Strips(const Mesh& mesh, const FlowCase& flow, std::span<const Piece> swept, gpu::Device& device);

  Index threads() const { return strips_.size * warp_lanes; }
  bool are_linked() const { return links_.size > 0; }
  StripView view(const Slip* slips) const;

 private:
  gpu::Array<Strip> strips_;
  DeviceRecords<CellAddress> shapes_;
  DeviceRecords<SteadyCopy> copies_;
  gpu::Array<StripLinks> links_;
  DeviceRecords<SeamLink> seam_links_;
  DeviceRecords<CopyRun> changing_copies_;
  DeviceRecords<WallLink> walls_;
  DeviceRecords<Index> general_walls_;
  gpu::Array<std::uint32_t> slip_starts_;
  DeviceRecords<SlipLink> slip_links_;
};

}  // namespace tacit::lbm
