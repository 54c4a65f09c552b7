#include "io/hdf5.hpp"

#include <hdf5_hl.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <exception>
#include <stdexcept>
#include <string_view>
#include <system_error>
#include <utility>

namespace tacit::hdf5 {
namespace {

/// The error number of the call to the system that made HDF5 fail, or 0. It is only in the text of HDF5's messages,
/// and `errno` itself may stem from any earlier call.
int system_error_number() {
  const auto look = [](unsigned /*depth*/, const H5E_error2_t* error, void* number) -> herr_t {
    constexpr std::string_view label = ", errno = ";
    const std::string_view text = error->desc != nullptr ? error->desc : "";
    const std::size_t at = text.rfind(label);
    if (at != std::string_view::npos) *static_cast<int*>(number) = std::atoi(error->desc + at + label.size());
    return 0;
  };
  int number = 0;
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_DOWNWARD, look, &number);
  return number;
}

template <class Status>
Status checked(Status status) {
  if (status >= 0) return status;
  if (const int number = system_error_number()) throw std::system_error(number, std::generic_category());
  throw std::runtime_error("HDF5 cannot make sense of it");
}

/// MPI-IO passes no error number on to HDF5, so for a call that writes, `errno` is the best that there is.
template <class Call>
auto checked_writing(Call call) {
  errno = 0;
  const auto status = call();
  if (status < 0 && errno != 0) throw std::system_error(errno, std::generic_category());
  return checked(status);
}

/// Closing a parallel file waits for all ranks, so one that is on its way out with an error leaves it open.
std::shared_ptr<hid_t> own(hid_t id, bool parallel = false) {
  return {new hid_t(checked(id)), [parallel](const hid_t* owned) {
            if (*owned >= 0 && (!parallel || std::uncaught_exceptions() == 0)) H5Idec_ref(*owned);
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

void use_mpi_io(hid_t access, MPI_Comm ranks) {
  // Our pieces are long and whole. To gather them again, or to read and lock what lies between them, would only cost.
  MPI_Info hints = MPI_INFO_NULL;
  MPI_Info_create(&hints);
  MPI_Info_set(hints, "collective_buffering", "false");
  MPI_Info_set(hints, "romio_cb_write", "disable");
  MPI_Info_set(hints, "romio_ds_write", "disable");
  checked(H5Pset_fapl_mpio(access, ranks, hints));
  MPI_Info_free(&hints);
  checked(H5Pset_coll_metadata_write(access, true));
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

Selection listed_cells(Range cells, const GlobalArray& array) {
  if (cells.empty()) return {};
  return {listed(cells.begin, 0, array), listed(cells.size(), array.components, array)};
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
  constexpr hsize_t stripe = 1 << 20;                                      // Lustre's default
  checked(H5Pset_alignment(*access, 8 * stripe, stripe));
  if (size > 1) use_mpi_io(*access, ranks);
  const auto creation = creation_properties(H5P_FILE_CREATE);
  return {checked_writing([&] { return H5Fcreate(path.c_str(), H5F_ACC_TRUNC, *creation, *access); }), size > 1};
}

Object Object::open_file(const std::filesystem::path& path) {
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  const auto access = own(H5Pcreate(H5P_FILE_ACCESS));
  checked(H5Pset_file_locking(*access, false, true));
  // A plane across x takes one cell from each row. With its usual buffer, HDF5 would read the whole array for that.
  checked(H5Pset_sieve_buf_size(*access, 2048));
  errno = 0;
  const hid_t file = H5Fopen(path.c_str(), H5F_ACC_RDONLY, *access);
  // HDF5 gives no number for a failed lstat. After any failure it may look for plugins, and leave ENOENT behind.
  if (file < 0 && errno != 0 && errno != ENOENT) throw std::system_error(errno, std::generic_category());
  return {file, false};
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
  if (parallel_) checked(H5Pset_dxpl_mpio(*transfer, H5FD_MPIO_COLLECTIVE));
  checked_writing([&] { return H5Dwrite(*id_, *type, *in_memory, *in_file, *transfer, converted.data()); });
}

void Object::close() {
  checked_writing([&] { return H5Fclose(std::exchange(*id_, H5I_INVALID_HID)); });
}

}  // namespace tacit::hdf5
