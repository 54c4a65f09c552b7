#include "io/snapshot.hpp"

#include <optional>

#include "io/hdf5.hpp"
#include "io/parallel_writing.hpp"

namespace tacit {
namespace {

using hdf5::Object;
using hdf5::Selection;
using hdf5::Shape;

const std::vector<int> format_version{1, 0};

class SnapshotWriter {
 public:
  SnapshotWriter(const std::filesystem::path& path, const Snapshot& snapshot, MPI_Comm ranks)
      : snapshot_(snapshot), ranks_(ranks), file_(Object::create_file(path, ranks)) {
    MPI_Comm_rank(ranks, &rank_);
  }

  void write(const SnapshotOrigin& origin) {
    file_.set("tacit_format", "snapshot");
    file_.set("format_version", format_version);
    file_.set("tacit_version", TACIT_VERSION);
    file_.set("step", origin.step);
    file_.set("time", origin.time);
    file_.set("title", origin.title);
    file_.set("case", origin.case_text);

    for (int axis = snapshot_.dimensions - 1; axis >= 0; --axis) {
      scales_.push_back(
          write_scale(std::string(1, "xyz"[axis]), snapshot_.cells[axis], first_centre()[axis], snapshot_.cell_size));
    }
    scales_.push_back(write_scale("component", 3, 0, 1));

    const Object vtk = file_.create_group("VTKHDF");
    vtk.set("Version", std::vector{1, 0});
    const Object vtk_arrays = snapshot_.dimensions == 3 ? describe_image(vtk) : describe_flat_level(vtk);
    for (const GlobalArray& array : snapshot_.arrays) write_array(array, vtk_arrays);
    file_.flush();
  }

 private:
  Point first_centre() const { return snapshot_.corner + snapshot_.cell_size * Point{0.5, 0.5, 0.5}; }
  std::vector<double> spacing() const { return {snapshot_.cell_size, snapshot_.cell_size, snapshot_.cell_size}; }

  std::vector<int> extent() const {
    const Vec3<Index> last = snapshot_.cells - Index3{1, 1, 1};
    return {0, static_cast<int>(last.x), 0, static_cast<int>(last.y), 0, static_cast<int>(last.z)};
  }

  Object write_whole(const Object& group, const std::string& name, hid_t type, const Shape& shape,
                     std::vector<double> values) const {
    Object dataset = group.create_dataset(name, type, shape);
    if (rank_ != 0) values.clear();
    dataset.write(rank_ == 0 ? Selection{Shape(shape.size(), 0), shape} : Selection{}, values);
    return dataset;
  }

  Object write_scale(const std::string& name, Index count, double first, double step) const {
    std::vector<double> values(count);
    for (Index i = 0; i < count; ++i) values[i] = first + static_cast<double>(i) * step;
    Object scale = write_whole(file_, name, H5T_NATIVE_DOUBLE, {values.size()}, values);
    scale.make_scale(name);
    return scale;
  }

  /// The values are points, not cells: ParaView 5.11 fails on the cell data of an image.
  Object describe_image(const Object& vtk) const {
    vtk.set("Type", "ImageData", H5T_CSET_ASCII);
    vtk.set("WholeExtent", extent());
    vtk.set("Origin", std::vector{first_centre().x, first_centre().y, first_centre().z});
    vtk.set("Spacing", spacing());
    vtk.set("Direction", std::vector<double>{1, 0, 0, 0, 1, 0, 0, 0, 1});
    return vtk.create_group("PointData");
  }

  /// ParaView 5.11 crashes on a flat image, but reads a one-level AMR data set that is one cell thick.
  Object describe_flat_level(const Object& vtk) const {
    vtk.set("Type", "OverlappingAMR", H5T_CSET_ASCII);
    vtk.set("GridDescription", "XYZ", H5T_CSET_ASCII);
    vtk.set("Origin", std::vector{snapshot_.corner.x, snapshot_.corner.y, -snapshot_.cell_size / 2});
    const Object level = vtk.create_group("Level0");
    level.set("Spacing", spacing());
    const std::vector<int> box = extent();
    write_whole(level, "AMRBox", H5T_NATIVE_INT, {1, box.size()}, {box.begin(), box.end()});
    level.create_group("PointData");
    level.create_group("FieldData");
    return level.create_group("CellData");
  }

  /// Slowest axis first, and then `components` if the array has several.
  Shape in_file_order(Index3 index, const GlobalArray& array, hsize_t components) const {
    Shape shape;
    for (int axis = snapshot_.dimensions - 1; axis >= 0; --axis) shape.push_back(index[axis]);
    if (array.components > 1) shape.push_back(components);
    return shape;
  }

  /// The cells of a box in the AMR form, which numbers all cells along one axis.
  static Selection flat_selection(const Box& box, const GlobalArray& array) {
    const auto along = [&](Index cells, hsize_t components) {
      return array.components > 1 ? Shape{static_cast<hsize_t>(cells), components} : Shape{static_cast<hsize_t>(cells)};
    };
    return {along(box.lo.y * array.size.x + box.lo.x, 0), along(box.size().x, array.components),
            along(array.size.x, array.components), along(box.size().y, 1)};
  }

  void write_array(const GlobalArray& array, const Object& vtk_arrays) const {
    const hid_t type = hdf5::stored_type(array.type);
    const Shape shape = in_file_order(array.size, array, array.components);
    const Object dataset = file_.create_dataset(array.name, type, shape);
    for (unsigned axis = 0; axis < shape.size(); ++axis) dataset.attach_scale(axis, scales_[axis]);
    dataset.set("long_name", array.long_name);
    dataset.set("units", array.units);
    std::optional<Object> flat_copy;
    if (snapshot_.dimensions == 3) {
      vtk_arrays.link(array.name, dataset);
    } else {
      Shape flat_shape(shape.begin() + 1, shape.end());
      flat_shape[0] *= shape[0];
      flat_copy = vtk_arrays.create_dataset(array.name, type, flat_shape);
    }

    for_each_slab_together(array, ranks_, [&](const Box& slab, std::span<const double> values) {
      const Selection cells{in_file_order(slab.lo, array, 0), in_file_order(slab.size(), array, array.components)};
      dataset.write(slab.empty() ? Selection{} : cells, values);
      if (flat_copy) flat_copy->write(slab.empty() ? Selection{} : flat_selection(slab, array), values);
    });
  }

  const Snapshot& snapshot_;
  MPI_Comm ranks_;
  int rank_ = 0;
  Object file_;
  std::vector<Object> scales_;
};

}  // namespace

void write_snapshot(const std::filesystem::path& path, const Snapshot& snapshot, const SnapshotOrigin& origin,
                    MPI_Comm ranks) {
  write_together(
      path, snapshot.arrays, ranks, "free some space, or raise output.fields_every",
      [&](const std::filesystem::path& temporary) { SnapshotWriter(temporary, snapshot, ranks).write(origin); });
}

}  // namespace tacit
