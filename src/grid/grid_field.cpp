#include "grid/grid_field.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <tuple>
#include <utility>

#include "core/errors.hpp"
#include "grid/device_halo.hpp"

namespace tacit::grid {
namespace {

FieldView view_of(const gpu::Array<double>& values, const Partition& partition, const Box& block) {
  FieldView view{values.data(), block.grown(partition.reach()), {}, block};
  for (int axis = 0; axis < 3; ++axis) {
    if (!partition.wraps()[axis]) continue;
    view.period[axis] = partition.grid().size[axis];
    expect(view.period[axis] >= partition.reach(), "a periodic axis is as long as the reach");
    view.without_echo = view.without_echo.with(axis, partition.reach(), view.period[axis] - partition.reach());
  }
  return view;
}

/// Both ends of a message list its parts by the side on which they leave the sender.
std::vector<Border> in_order(HaloCopy way, const Partition& partition, int rank) {
  std::vector<Border> borders = partition.borders(rank);
  const auto place = [way](const Border& border) {
    return std::tuple(border.rank, neighbourhood.offset_of(way == HaloCopy::pack ? border.side : -border.side));
  };
  std::sort(borders.begin(), borders.end(), [&](const Border& a, const Border& b) { return place(a) < place(b); });
  return borders;
}

std::vector<Box> boxes_to(HaloCopy way, const Partition& partition, int rank) {
  std::vector<Box> boxes;
  for (const Border& border : in_order(way, partition, rank))
    boxes.push_back(way == HaloCopy::pack ? border.own : border.ghosts);
  return boxes;
}

std::vector<HaloPart> parts_to(HaloCopy way, const Partition& partition, int rank) {
  std::vector<HaloPart> parts;
  for (const Border& border : in_order(way, partition, rank)) {
    const Box origin = border.ghosts.shifted(partition.grid().wrap(border.ghosts.lo) - border.ghosts.lo);
    parts.push_back({border.rank, way == HaloCopy::pack ? border.own : origin, origin.volume() * sizeof(double)});
  }
  return parts;
}

HaloKernels make_halo_kernels(const FieldView& view, const Partition& partition, int rank, gpu::Device* device) {
  const auto on_host = [&](HaloCopy way) {
    return [=, boxes = boxes_to(way, partition, rank)](int part, std::byte* message, Index step) {
      auto* next = reinterpret_cast<double*>(message);
      const Index length = boxes[part].size().x;
      for_each_row(boxes[part], [&](Index3 first) {
        double* row = &view(step - 1, first);
        std::copy_n(way == HaloCopy::pack ? row : next, length, way == HaloCopy::pack ? next : row);
        next += length;
      });
    };
  };
  const auto on_device = [&](HaloCopy way) {
    const DeviceCells cells(boxes_to(way, partition, rank), *device);
    return [=](std::byte* messages, const DeviceCall& call) {
      queue_halo_copy(way, view, cells.list(), reinterpret_cast<double*>(messages), call);
    };
  };
  if (device == nullptr) return HostHaloKernels{on_host(HaloCopy::pack), on_host(HaloCopy::unpack)};
  return DeviceHaloKernels{on_device(HaloCopy::pack), on_device(HaloCopy::unpack)};
}

/// Writes one row, and its echoes, through copies that reach a GPU's memory too.
void write_row(const FieldView& view, gpu::Space space, Index step, Index3 first, std::span<const double> values) {
  const Box row{first, first + Index3{std::ssize(values), 1, 1}};
  view.for_each_shift([&](Index3 shift) {
    const Box image = row.shifted(shift);
    const Box kept = intersection(image, view.stored);
    if (!kept.empty()) space.copy(&view(step, kept.lo), &values[kept.lo.x - image.lo.x], kept.size().x);
  });
}

template <class Visit>
void for_each_value(const GlobalArray& array, Visit visit) {
  std::vector<double> values;
  for (const Box& slab : array.owned_slabs()) {
    values.resize(slab.volume());
    array.read(slab, values);
    for (const double value : values) visit(value);
  }
}

}  // namespace

GridField::GridField(std::string name, const Partition& partition, const Hardware& hardware,
                     const RunSettings& settings)
    : name_(std::move(name)),
      grid_(partition.grid()),
      ranks_(hardware.ranks),
      space_{hardware.gpu.get()},
      block_(partition.block(ranks_.rank())),
      values_(space_.allocate<double>(2 * block_.grown(partition.reach()).volume())),
      view_(view_of(values_, partition, block_)),
      halo_(ranks_, parts_to(HaloCopy::pack, partition, ranks_.rank()),
            parts_to(HaloCopy::unpack, partition, ranks_.rank()), settings.message_memory(space_.device)),
      halo_kernels_(make_halo_kernels(view_, partition, ranks_.rank(), space_.device)) {}

Field GridField::declare(Recorder& step, int index) const {
  return step.field(fmt::format("{} {}", name_, index % 2), grid_);
}

void GridField::fill(const std::function<double(Index3)>& value) const {
  std::vector<double> row(block_.size().x);
  ranks_.agree_on_input([&] {
    for_each_row(block_, [&](Index3 first) {
      for (Index x = 0; x < std::ssize(row); ++x) row[x] = value(first + Index3{x, 0, 0});
      write_row(view_, space_, 0, first, row);
    });
  });
}

GlobalArray GridField::array(Index step) const {
  GlobalArray all{.name = name_, .long_name = name_, .size = grid_.size, .owned = {block_}};
  all.read = [this, step](const Box& cells, std::span<double> values) {
    // With the ghosts between its rows, a slab is one copy from a GPU.
    const double* start = &view_(step, cells.lo);
    const std::vector<double> stretch = space_.download(start, &view_(step, cells.hi - Index3{1, 1, 1}) - start + 1);
    for_each_row(cells, [&](Index3 first) {
      std::copy_n(&stretch[&view_(step, first) - start], cells.size().x, &values[cells.offset_of(first)]);
    });
  };
  all.write = [this, step](const Box& cells, std::span<const double> values) {
    for_each_row(cells, [&](Index3 first) {
      write_row(view_, space_, step, first, values.subspan(cells.offset_of(first), cells.size().x));
    });
  };
  return all;
}

FieldSummary GridField::summary(Index step) const {
  std::array extremes{-HUGE_VAL, -HUGE_VAL};  // the largest of −value, and of value
  for_each_value(array(step), [&](double value) {
    extremes = {std::max(extremes[0], -value), std::isnan(value) ? HUGE_VAL : std::max(extremes[1], value)};
  });
  ranks_.max(extremes);
  const double scale = std::max(extremes[0], extremes[1]);
  if (!std::isfinite(scale))
    throw RunError(fmt::format("the run has diverged by step {}: the {} is no longer finite", step, name_));

  ExactSum sum;
  if (scale > 0) for_each_value(array(step), [&](double value) { sum.add(value / scale); });
  ranks_.sum(std::span(&sum, 1));
  return {-extremes[0], sum.value() / static_cast<double>(points()) * scale, extremes[1]};
}

}  // namespace tacit::grid
