// The mesh as flat tables, with an entry for each GPU thread or warp.
#pragma once

#include <span>
#include <vector>

#include "gpu/device.hpp"
#include "solvers/lbm/mesh/mesh.hpp"
#include "solvers/lbm/physics/by_column.hpp"

namespace tacit::lbm {

template <class T>
struct List {
  T* items;
  Index size;
};

template <class T>
List<T> list_of(const gpu::Array<T>& array) {
  return {array.data(), array.size};
}

template <class Record>
class DeviceRecords {
 public:
  DeviceRecords() = default;
  DeviceRecords(std::span<const Record> records, gpu::Device& device)
      : words_(device.upload(ByColumn<Record>::arrange(records))), size_(std::ssize(records)) {}

  Index size() const { return size_; }
  ByColumn<Record> view() const { return {words_.data()}; }

 private:
  gpu::Array<typename ByColumn<Record>::Word> words_;
  Index size_ = 0;
};

/// The fluid cells that lie both in the boxes and in the pieces, a warp's at a time.
std::vector<Stretch> warp_stretches(const Layout& layout, std::span<const Box> boxes, std::span<const Piece> swept);

/// A cell of the wall layer, with all that its thread needs.
struct LayerRecord {
  CellAddress address;
  NearWall<float> wall;
  LayerExtras extras;
  std::int32_t padding = 0;
};

/// What a sweep does after its strips: it pushes with a force that varies, damps the cells of the sponges, mixes the
/// wall layer, and saves the open cells and the openings.
struct SweepTables {
  /// The strips save all their walls, so a step saves again only those whose cells may have changed since.
  enum class Walls { changed, all };

  SweepTables(const Mesh& mesh, const Level& level, std::span<const Piece> swept, Walls saved, gpu::Device& device);

  gpu::Array<Stretch> pushed;  ///< None is longer than a warp, nor is one of the next.
  gpu::Array<Stretch> sponge;
  gpu::Array<Stretch> gripped;  ///< That moving bodies sweep.
  DeviceRecords<LayerRecord> wall_layer;
  DeviceRecords<WallLink> walls;
  // Places in the mesh's lists, since these have a state.
  gpu::Array<Index> general_walls;
  gpu::Array<Index> open_cells;
  gpu::Array<Index> opening_cells;
  gpu::Array<LeakyCell> leaky_cells;
};

/// The slot of each value of the halo messages.
gpu::Array<Slot> message_slots(const HaloPlan::Messages& messages, gpu::Device& device);

}  // namespace tacit::lbm
