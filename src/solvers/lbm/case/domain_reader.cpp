#include "solvers/lbm/case/domain_reader.hpp"

#include <fmt/format.h>

#include "solvers/lbm/case/body_reader.hpp"
#include "solvers/lbm/case/image_body.hpp"
#include "solvers/lbm/case/shape_kind.hpp"

namespace tacit::lbm {
namespace {

using surface::Bounds;

/// Finds the box, and makes it a whole number of cells long along each axis.
class BoxReader {
 public:
  BoxReader(const CaseFile& file, FlowCase& flow) : file_(file), flow_(flow) {
    for (const Setting& body : file["body"].items()) {
      if (shape_kind(body) == ShapeKind::image) {
        images_.emplace_back(body);
      } else if (body["inside"].flag(false)) {
        containers_.push_back(body);
      }
    }
  }

  std::vector<PlacedImage> read() && {
    const bool follows_container = leaves_out_box(file_) && images_.empty() && !containers_.empty();
    if (follows_container) {
      take_box_of_containers();
    } else if (leaves_out_box(file_) && !images_.empty()) {
      take_box_of_images();
    } else {
      read_corners();
    }
    std::optional<double> finest_voxel;
    if (!images_.empty()) finest_voxel = std::ranges::min(images_, {}, &PlacedImage::voxel_size).voxel_size;
    units_.length = domain_["cell_size"].positive(finest_voxel);
    flow_.grid.periodic = read_axes(domain_["periodic"], units_.dimensions);
    for (int axis = 0; axis < units_.dimensions; ++axis) {
      if (!(cells(axis) <= static_cast<double>(most_cells_per_axis))) {
        domain_["cell_size"].refuse(
            fmt::format("gives {:.3g} cells along {}, more than any memory holds; raise it", cells(axis), "xyz"[axis]));
      }
      follows_container ? fit_round_container(axis) : grow_to_fit(axis);
      flow_.grid.size[axis] = std::llround(cells(axis));
    }
    if (leaves_out_box(file_)) {
      notes_.insert(notes_.begin(), fmt::format("from {} to {}, taken from the {}", units_.describe({}),
                                                units_.describe(to_point(flow_.grid.size)),
                                                follows_container ? "body that holds the fluid" : "image"));
    }
    return std::move(images_);
  }

 private:
  void read_corners() {
    const auto dimensions = static_cast<int>(domain_["min"].items().size());
    if (dimensions != 2 && dimensions != 3) {
      domain_["min"].refuse(fmt::format("{}; give the box's lower corner as [x, y] or [x, y, z]{}",
                                        domain_["min"] ? "is not a point" : "is missing",
                                        file_["opening"] && file_["body"] && leaves_out_box(file_)
                                            ? ", or inside = true for the body that holds the fluid"
                                            : ""));
    }
    units_ = {dimensions, domain_["min"].point(dimensions), domain_["max"].point(dimensions)};
    for (int axis = 0; axis < dimensions; ++axis) {
      if (units_.max[axis] <= units_.min[axis])
        domain_["max"].refuse(fmt::format("is not above domain.min along {}; raise it", "xyz"[axis]));
    }
  }

  void take_box(Bounds box, int dimensions) {
    if (dimensions == 2) box.min.z = box.max.z = 0;
    units_ = {dimensions, box.min, box.max};
    for (int axis = 0; axis < dimensions; ++axis) {
      if (std::isfinite(box.size()[axis]) && box.size()[axis] > 0) continue;
      domain_["min"].refuse(
          fmt::format("is missing, and the bodies give the fluid no finite extent along {}; give the "
                      "box's corners",
                      "xyz"[axis]));
    }
  }

  void take_box_of_images() {
    Bounds box;
    for (const PlacedImage& image : images_) box.include(image.extent());
    take_box(box, images_[0].dimensions);
  }

  void take_box_of_containers() {
    const int dimensions = dimensions_of_body(containers_[0]);
    Bounds box = fluid_extent(dimensions);
    const Bounds discs = extent_of_discs(dimensions);
    for (int axis = 0; axis < dimensions; ++axis) {
      if (std::isfinite(box.size()[axis])) continue;
      box.min[axis] = discs.min[axis];
      box.max[axis] = discs.max[axis];
    }
    take_box(box, dimensions);
  }

  /// They may end a cylinder.
  Bounds extent_of_discs(int dimensions) const {
    Bounds all;
    for (const Setting& opening : file_["opening"].items()) {
      if (!opening["center"]) continue;
      const Point normal = read_axis(opening["normal"], dimensions);
      Point reach;
      for (int axis = 0; axis < dimensions; ++axis)
        reach[axis] = opening["radius"].positive() * std::sqrt(std::max(1 - normal[axis] * normal[axis], 0.0));
      all.include({opening["center"].point(dimensions) - reach, opening["center"].point(dimensions) + reach});
    }
    return all;
  }

  /// What all containers have in common. It has no end if there is none.
  Bounds fluid_extent(int dimensions) const {
    Bounds common = Bounds{{}, {}}.grown(surface::infinity);
    for (const Setting& body : containers_) {
      const Bounds extent = extent_of_body(body, dimensions);
      for (int axis = 0; axis < dimensions; ++axis) {
        common.min[axis] = std::max(common.min[axis], extent.min[axis]);
        common.max[axis] = std::min(common.max[axis], extent.max[axis]);
      }
    }
    return common;
  }

  double cells(int axis) const { return (units_.max[axis] - units_.min[axis]) / units_.length; }
  double& place_of(int face) { return (face % 2 == 1 ? units_.max : units_.min)[face / 2]; }
  static double outward_sign(int face) { return face % 2 == 1 ? 1 : -1; }
  void move_out(int face, double by_cells) { place_of(face) += outward_sign(face) * by_cells * units_.length; }

  Setting face_table(int face) const { return file_["boundary"][face_names[face]]; }
  bool is_resting_wall(int face) const {
    return read_face_type(face_table(face)) == FaceKind::wall && !face_table(face)["velocity"];
  }

  /// How little it matters where a face lies. 0 if it must stay.
  int freedom_of(int face) {
    const FaceKind kind = read_face_type(face_table(face));
    if (is_open(kind)) return 3;
    if (kind == FaceKind::velocity) return 2;
    // A slip face through the origin is likely a plane of symmetry, and beside an image it keeps the flow in the pores.
    return kind == FaceKind::slip && place_of(face) != 0 && images_.empty() ? 1 : 0;
  }

  /// Beyond a container's end, even a wall is free. A face that fluid passes must not leave the container.
  int freedom_to_grow(int face, double by_cells) {
    const Bounds fluid = fluid_extent(units_.dimensions);
    const double end = (face % 2 == 1 ? fluid.max : fluid.min)[face / 2];
    const double overhang = outward_sign(face) * (end - place_of(face)) / units_.length;
    if (overhang < 1e-6 && is_resting_wall(face)) return 4;
    return overhang >= by_cells ? freedom_of(face) : 0;
  }

  void grow_to_fit(int axis) {
    const double given = cells(axis);
    if (std::abs(given - std::round(given)) <= 1e-6 * given && given >= 0.5) return;
    if (flow_.grid.periodic[axis] || given < 0.5) refuse_fraction(axis);
    const double lack = std::ceil(given) - given;
    const int low = freedom_to_grow(face_number(axis, false), lack);
    const int high = freedom_to_grow(face_number(axis, true), lack);
    if (low == 0 && high == 0) refuse_fraction(axis);
    const int face = face_number(axis, high >= low);
    const double before = place_of(face);
    move_out(face, lack);
    notes_.push_back(fmt::format("grown to a whole number of cells along {}: {} lies at {:.7g} instead of {:.7g}",
                                 "xyz"[axis], face_names[face], place_of(face), before));
  }

  /// A wall of the box keeps a cell away, so that the fluid feels the body's own. Any other face must cut the body or
  /// lie on its end, so between two of them the box can only shrink.
  void fit_round_container(int axis) {
    const int low = face_number(axis, false);
    const int high = face_number(axis, true);
    const double given = cells(axis);
    // A file's numbers have seven digits.
    const double round_off = 1e-6 * (std::abs(units_.min[axis]) + std::abs(units_.max[axis])) / units_.length;
    const double fewer = std::floor(given + std::min(round_off, 1e-3));
    const double more = std::ceil(given - std::min(round_off, 1e-3));
    if (flow_.grid.periodic[axis] || (!is_resting_wall(low) && !is_resting_wall(high))) {
      if (fewer < 1 || (flow_.grid.periodic[axis] && fewer != more)) refuse_fraction(axis);
      const int face = fewer == more || freedom_of(high) >= freedom_of(low) ? high : low;
      move_out(face, fewer - given);
      if (fewer == more) return;
      notes_.push_back(fmt::format("cut to a whole number of cells along {}: {} lies {:.3g} within the body's end",
                                   "xyz"[axis], face_names[face], (given - fewer) * units_.length));
      return;
    }
    const double share = is_resting_wall(low) && is_resting_wall(high) ? 0.5 : 1;
    for (const int face : {low, high}) {
      if (is_resting_wall(face)) move_out(face, 1 + share * (more - given));
    }
  }

  [[noreturn]] void refuse_fraction(int axis) const {
    const double length = units_.max[axis] - units_.min[axis];
    const double fewer = std::max(1.0, std::floor(cells(axis)));
    const char* cause = flow_.grid.periodic[axis] ? ", and a periodic axis cannot grow"
                        : cells(axis) < 0.5       ? ""
                                                  : ", and walls, planes of symmetry or a body's ends fix that length";
    domain_["cell_size"].refuse(fmt::format(
        "gives {:.7g} cells along {}, which is no whole number{}; change the box, or use {:.10g} or {:.10g}",
        cells(axis), "xyz"[axis], cause, length / fewer, length / (fewer + 1)));
  }

  const CaseFile& file_;
  FlowCase& flow_;
  Setting domain_ = file_["domain"];
  Units& units_ = flow_.units;
  std::vector<std::string>& notes_ = flow_.box_notes;
  std::vector<PlacedImage> images_;
  std::vector<Setting> containers_;
};

Index3 read_block_cells(const Setting& block, int dimensions) {
  Index3 cells{1, 1, 1};
  for (int axis = 0; axis < dimensions; ++axis)
    cells[axis] = (block.is_list() ? block.items(dimensions)[axis] : block).integer(1, most_cells_per_axis);
  return cells;
}

}  // namespace

Vec3<bool> read_axes(const Setting& list, int dimensions) {
  const std::vector<std::string> names{"x", "y", "z"};
  Vec3<bool> is_named;
  for (const Setting& axis : list.items())
    is_named[static_cast<int>(axis.choose({names.begin(), names.begin() + dimensions}))] = true;
  return is_named;
}

FaceKind read_face_type(const Setting& face) {
  return face["type"].choice<FaceKind>({{"wall", FaceKind::wall},
                                        {"slip", FaceKind::slip},
                                        {"velocity", FaceKind::velocity},
                                        {"pressure", FaceKind::pressure},
                                        {"outflow", FaceKind::outflow}},
                                       FaceKind::wall);
}

bool leaves_out_box(const CaseFile& file) { return !file["domain"]["min"] && !file["domain"]["max"]; }

std::shared_ptr<const void> read_domain(const CaseFile& file, FlowCase& flow) {
  const auto images = std::make_shared<const std::vector<PlacedImage>>(BoxReader(file, flow).read());
  const Point cells = to_point(flow.grid.size);
  if (cells.x * cells.y * cells.z > 1e14) {
    file["domain"]["cell_size"].refuse(
        fmt::format("gives {:.3g} cells, more than any memory holds; raise it", cells.x * cells.y * cells.z));
  }
  if (const Setting block = file["domain"]["block_cells"])
    flow.block_cells = read_block_cells(block, flow.dimensions());
  return images;
}

}  // namespace tacit::lbm
