#include "io/hdf5.hpp"

#include <hdf5_hl.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <exception>
#include <stdexcept>

namespace tacit::hdf5 {
namespace {

template <class Status>
Status checked(Status status) {
  if (status < 0) throw std::runtime_error(errno != 0 ? std::strerror(errno) : "HDF5 cannot make sense of it");
  return status;
}

/// Closing a parallel file waits for all ranks, so one that is on its way out with an error leaves it open.
std::shared_ptr<hid_t> own(hid_t id, bool parallel = false) {
  return {new hid_t(checked(id)), [parallel](const hid_t* owned) {
            if (!parallel || std::uncaught_exceptions() == 0) H5Idec_ref(*owned);
            delete owned;
          }};
}

std::shared_ptr<hid_t> creation_properties(hid_t kind) {
  constexpr unsigned ordered = H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED;  // as netCDF demands
  auto properties = own(H5Pcreate(kind));
  checked(H5Pset_attr_creation_order(*properties, ordered));
  checked(H5Pset_obj_track_times(*properties, false));
  checked(kind == H5P_DATASET_CREATE ? H5Pset_fill_time(*properties, H5D_FILL_TIME_NEVER)
                                     : H5Pset_link_creation_order(*properties, ordered));
  return properties;
}

std::shared_ptr<hid_t> space_of(const Shape& shape) {
  return own(shape.empty() ? H5Screate(H5S_SCALAR)
                           : H5Screate_simple(static_cast<int>(shape.size()), shape.data(), nullptr));
}

/// Returns the space of the selected values in memory.
std::shared_ptr<hid_t> select(hid_t in_file, const Selection& selection, hsize_t values) {
  // HDF5 is many times faster when the two selections have the same shape.
  const bool one_stretch = selection.count.empty();
  auto in_memory = space_of(one_stretch ? selection.length : Shape{values});
  if (selection.start.empty()) {
    checked(H5Sselect_none(in_file));
    checked(H5Sselect_none(*in_memory));
  } else if (one_stretch) {
    checked(H5Sselect_hyperslab(in_file, H5S_SELECT_SET, selection.start.data(), nullptr, selection.length.data(),
                                nullptr));
  } else {
    checked(H5Sselect_hyperslab(in_file, H5S_SELECT_SET, selection.start.data(), selection.stride.data(),
                                selection.count.data(), selection.length.data()));
  }
  return in_memory;
}

Shape listed(Index cells, hsize_t components, const GlobalArray& array) {
  return array.components > 1 ? Shape{static_cast<hsize_t>(cells), components} : Shape{static_cast<hsize_t>(cells)};
}

}  // namespace

Object write_boxes(const Object& group, const std::string& name, const std::vector<Box>& boxes, bool is_writer) {
  std::vector<double> bounds;
  for (const Box& box : std::span(boxes).first(is_writer ? boxes.size() : 0)) {
    for (int n = 0; n < 3; ++n) bounds.insert(bounds.end(), {to_point(box.lo)[n], to_point(box.hi)[n] - 1});
  }
  const Shape shape{boxes.size(), 6};
  Object dataset = group.create_dataset(name, H5T_NATIVE_INT, shape);
  if (!boxes.empty()) dataset.write(bounds.empty() ? Selection{} : Selection{{0, 0}, shape}, bounds);
  return dataset;
}

Shape listed_shape(const GlobalArray& array) { return listed(array.cell_count(), array.components, array); }

Selection listed_cells(const Box& slab, const GlobalArray& array) {
  // A patchwork has many small boxes, each in one piece in the file, so collective output would only add waits.
  Selection cells{.independent = array.patchwork != nullptr};
  if (slab.empty()) return cells;
  Box whole{{}, array.size};
  Index start = 0;
  if (array.patchwork) {
    const int number = array.patchwork->boxes.holding(slab.lo).value();
    whole = array.patchwork->boxes.boxes()[number];
    start = array.patchwork->starts[number];
  }
  const bool is_one_stretch = slab.size().x == whole.size().x;
  cells.start = listed(start + whole.offset_of(slab.lo), 0, array);
  cells.length = listed(is_one_stretch ? slab.volume() : slab.size().x, array.components, array);
  if (!is_one_stretch) {
    cells.stride = listed(whole.size().x, array.components, array);
    cells.count = listed(slab.size().y * slab.size().z, 1, array);
  }
  return cells;
}

hid_t stored_type(NumberType type) {
  if (type == NumberType::u8) return H5T_NATIVE_UINT8;
  return type == NumberType::f32 ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE;
}

Object::Object(hid_t id, bool parallel) : id_(own(id, parallel)), parallel_(parallel) {}

Object Object::create_file(const std::filesystem::path& path, MPI_Comm ranks) {
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  int size = 0;
  MPI_Comm_size(ranks, &size);
  const auto access = own(H5Pcreate(H5P_FILE_ACCESS));
  checked(H5Pset_libver_bounds(*access, H5F_LIBVER_V18, H5F_LIBVER_V18));  // the first with large attributes
  checked(H5Pset_file_locking(*access, false, true));                      // the run has locked its folder
  if (size > 1) checked(H5Pset_fapl_mpio(*access, ranks, MPI_INFO_NULL));
  errno = 0;
  return {H5Fcreate(path.c_str(), H5F_ACC_TRUNC, *creation_properties(H5P_FILE_CREATE), *access), size > 1};
}

Object Object::open_file(const std::filesystem::path& path) {
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  const auto access = own(H5Pcreate(H5P_FILE_ACCESS));
  checked(H5Pset_file_locking(*access, false, true));
  // A plane across x takes one cell from each row. With its usual buffer, HDF5 would read the whole array for that.
  checked(H5Pset_sieve_buf_size(*access, 2048));
  errno = 0;
  return {H5Fopen(path.c_str(), H5F_ACC_RDONLY, *access), false};
}

bool Object::has(const std::string& name) const { return checked(H5Lexists(*id_, name.c_str(), H5P_DEFAULT)) > 0; }

Object Object::open(const std::string& name) const { return {H5Oopen(*id_, name.c_str(), H5P_DEFAULT), parallel_}; }

Shape Object::shape() const {
  const auto space = own(H5Dget_space(*id_));
  Shape extents(checked(H5Sget_simple_extent_ndims(*space)));
  checked(H5Sget_simple_extent_dims(*space, extents.data(), nullptr));
  return extents;
}

template <class T>
std::vector<T> Object::values_of(const std::string& attribute, hid_t type) const {
  const auto opened = own(H5Aopen(*id_, attribute.c_str(), H5P_DEFAULT));
  const hssize_t count = H5Sget_simple_extent_npoints(*own(H5Aget_space(*opened)));
  checked(count >= 1 && count <= 64 ? 0 : -1);  // more than any of ours has
  std::vector<T> values(count);
  checked(H5Aread(*opened, type, values.data()));
  return values;
}

Index Object::integer(const std::string& attribute) const { return values_of<Index>(attribute, H5T_NATIVE_INT64)[0]; }

std::vector<double> Object::numbers(const std::string& attribute) const {
  if (checked(H5Aexists(*id_, attribute.c_str())) == 0) return {};
  return values_of<double>(attribute, H5T_NATIVE_DOUBLE);
}

void Object::read(const Selection& selection, std::span<double> values) const {
  const auto in_file = own(H5Dget_space(*id_));
  const auto in_memory = select(*in_file, selection, values.size());
  checked(H5Dread(*id_, H5T_NATIVE_DOUBLE, *in_memory, *in_file, H5P_DEFAULT, values.data()));
}

Object Object::create_group(const std::string& name) const {
  return {H5Gcreate2(*id_, name.c_str(), H5P_DEFAULT, *creation_properties(H5P_GROUP_CREATE), H5P_DEFAULT), parallel_};
}

Object Object::create_dataset(const std::string& name, hid_t type, const Shape& shape) const {
  return {H5Dcreate2(*id_, name.c_str(), type, *space_of(shape), H5P_DEFAULT, *creation_properties(H5P_DATASET_CREATE),
                     H5P_DEFAULT),
          parallel_};
}

void Object::link(const std::string& name, const Object& target) const {
  checked(H5Lcreate_hard(*target.id_, ".", *id_, name.c_str(), H5P_DEFAULT, H5P_DEFAULT));
}

void Object::set(const std::string& attribute, hid_t type, const Shape& shape, const void* data) const {
  const auto created = own(H5Acreate2(*id_, attribute.c_str(), type, *space_of(shape), H5P_DEFAULT, H5P_DEFAULT));
  checked(H5Awrite(*created, type, data));
}

void Object::set(const std::string& attribute, const std::string& text, H5T_cset_t encoding) const {
  const auto type = own(H5Tcopy(H5T_C_S1));
  checked(H5Tset_size(*type, std::max<std::size_t>(text.size(), 1)));
  checked(H5Tset_strpad(*type, H5T_STR_NULLPAD));  // VTK rejects a terminator
  checked(H5Tset_cset(*type, encoding));
  set(attribute, *type, {}, text.c_str());
}

void Object::set(const std::string& attribute, double value) const { set(attribute, H5T_NATIVE_DOUBLE, {}, &value); }
void Object::set(const std::string& attribute, Index value) const { set(attribute, H5T_NATIVE_INT64, {}, &value); }

void Object::set(const std::string& attribute, const std::vector<double>& values) const {
  set(attribute, H5T_NATIVE_DOUBLE, {values.size()}, values.data());
}

void Object::set(const std::string& attribute, const std::vector<int>& values) const {
  set(attribute, H5T_NATIVE_INT, {values.size()}, values.data());
}

void Object::make_scale(const std::string& name) const { checked(H5DSset_scale(*id_, name.c_str())); }
void Object::attach_scale(unsigned axis, const Object& scale) const {
  checked(H5DSattach_scale(*id_, *scale.id_, axis));
}

void Object::write(const Selection& selection, std::span<const double> values) const {
  const auto in_file = own(H5Dget_space(*id_));
  const auto in_memory = select(*in_file, selection, values.size());

  // Converting while writing would make HDF5 give up collective output, so it is done beforehand.
  const auto type = own(H5Dget_type(*id_));
  std::vector<double> converted(values.size() + 1);  // never a null pointer
  std::copy(values.begin(), values.end(), converted.begin());
  checked(H5Tconvert(H5T_NATIVE_DOUBLE, *type, values.size(), converted.data(), nullptr, H5P_DEFAULT));
  const auto transfer = own(H5Pcreate(H5P_DATASET_XFER));
  if (parallel_ && !selection.independent) checked(H5Pset_dxpl_mpio(*transfer, H5FD_MPIO_COLLECTIVE));
  errno = 0;
  checked(H5Dwrite(*id_, *type, *in_memory, *in_file, *transfer, converted.data()));
}

void Object::flush() const { checked(H5Fflush(*id_, H5F_SCOPE_LOCAL)); }

}  // namespace tacit::hdf5
