#include "solvers/lbm/results/wall_samples.hpp"

namespace tacit::lbm {
namespace {

constexpr std::size_t slots_per_link = 3;

/// All as the general kind, which names its slots.
std::vector<GeneralWallLink> body_links(const Mesh& mesh) {
  std::vector<GeneralWallLink> links;
  links.reserve(mesh.wall_link_count() + mesh.general_walls.items.size());
  const Index array_size = mesh.layout.direction_stride();
  for (const Piece& piece : mesh.layout.pieces(std::numeric_limits<Index>::max())) {
    mesh.for_each_wall_link(piece, [&](const WallLink& link, Index3 cell) {
      const Slot own = Slot::of(link.place, link.cut.direction(), array_size);
      const Slot opposed = Slot::of(link.opposite_place, opposite(link.cut.direction()), array_size);
      const auto narrow = [&](int axis) { return static_cast<std::int32_t>(cell[axis]); };
      links.push_back({own, own, opposed, opposed, link.cut, {narrow(0), narrow(1), narrow(2)}, {}, 0});
    });
  }
  std::ranges::copy_if(mesh.general_walls.items, std::back_inserter(links),
                       [](const GeneralWallLink& link) { return link.cut.body() != Cut::no_body; });
  std::ranges::sort(links, {}, [](const GeneralWallLink& link) {
    return std::tuple(link.cell.z, link.cell.y, link.cell.x, link.cut.direction());
  });
  return links;
}

}  // namespace

WallSampler::WallSampler(Subdomain& subdomain, const LocalLevel& local) : level_(local.level), law_(local) {
  Tap::Places places;
  const std::vector<GeneralWallLink> links = body_links(local.mesh);
  links_.reserve(links.size());
  places.slots.reserve(slots_per_link * links.size());
  for (const GeneralWallLink& link : links) {
    const Index3 cell{link.cell.x, link.cell.y, link.cell.z};
    if (const Index number = level_.grid.box().offset_of(cell); cells_.empty() || cells_.back().number != number) {
      cells_.push_back({number, law_.find(link.cell)});
      places.cells.push_back(local.mesh.layout.find(cell).value());
    }
    links_.push_back({link.cell, link.cut, link.push});
    cells_.back().end_of_links = links_.size();
    places.slots.insert(places.slots.end(),
                        {link.slot.one_step_earlier(), link.opposed.one_step_earlier(), link.behind});
  }
  tap_ = std::make_unique<Tap>(subdomain, local, std::move(places));
}

template <class Visit>
void WallSampler::for_each_load(Index step, Visit visit) {
  const std::vector<double> values = tap_->values(step);
  law_.measure(step);
  std::vector<WallLoad> loads;
  std::size_t n = 0;
  for (std::size_t next_density = slots_per_link * links_.size(); WallCell & cell : cells_) {
    const double pressure = values[next_density++] / 3;
    const std::optional<WallLawStress::Friction> friction = law_.friction(cell.slip);
    cell.is_modelled = friction.has_value();
    for (loads.clear(); n < cell.end_of_links; ++n) {
      const auto& [at, cut, push] = links_[n];
      const double* own = &values[slots_per_link * n];
      const double saved = cut.saved(own[0], own[1]);
      const LinkFlow flow{own[0], (cut.is_halfway() ? saved : cut.filled(saved, own[2])) + push};
      const BodyFrame& frame = level_.frames[cut.body()];
      const Point c = directions[cut.direction()].velocity;
      const auto terms = link_load(frame, frame.arm_to_centre({at.x, at.y, at.z}), c, cut, flow);
      const Point area = 6 * weight(level_.flow.q, cut.direction()) * c;
      const Point remainder = friction ? friction->on(area) : Point{terms[0], terms[1], terms[2]} - pressure * area;
      loads.push_back({static_cast<float>(pressure), in_single(remainder)});
    }
    visit(cell, loads, n - loads.size());
  }
}

void WallSampler::add_to_means(Index step, double weight) {
  const auto share = static_cast<float>(weight);
  for_each_load(step, [&](WallCell& cell, const std::vector<WallLoad>& loads, std::size_t /*first*/) {
    Vec3<float> remainder;
    for (const WallLoad& load : loads) remainder = remainder + load.remainder;
    WallLoad& mean = cell.mean = weight < 1 ? cell.mean : WallLoad{};
    mean.pressure += share * (loads.front().pressure - mean.pressure);
    mean.remainder = mean.remainder + share * (remainder - mean.remainder);
  });
}

std::vector<WallSample> WallSampler::samples(Index step) {
  std::vector<WallSample> all;
  all.reserve(links_.size());
  const auto weight_of = [&](std::size_t n) {
    return static_cast<float>(weight(level_.flow.q, links_[n].cut.direction()));
  };
  for_each_load(step, [&](const WallCell& cell, const std::vector<WallLoad>& loads, std::size_t first) {
    float weights = 0;
    for (std::size_t n = first; n < cell.end_of_links; ++n) weights += weight_of(n);
    for (std::size_t n = first; n < cell.end_of_links; ++n) {
      const Cut cut = links_[n].cut;
      all.push_back({.cell = links_[n].cell,
                     .body = static_cast<std::uint16_t>(cut.body()),
                     .level = static_cast<std::uint8_t>(level_.number),
                     .direction = static_cast<std::uint8_t>(cut.direction()),
                     .fraction = static_cast<float>(cut.fraction()),
                     .is_modelled = cell.is_modelled,
                     .now = loads[n - first],
                     .mean = {cell.mean.pressure, weight_of(n) / weights * cell.mean.remainder}});
    }
  });
  return all;
}

template <class Visit>
void WallSampler::for_each_mean(const Box& box, Visit visit) {
  for_each_row(box, [&](Index3 row) {
    const Index first = level_.grid.box().offset_of(row);
    for (auto cell = std::ranges::lower_bound(cells_, first, {}, &WallCell::number);
         cell != cells_.end() && cell->number < first + box.size().x; ++cell)
      visit(cell->mean, box.offset_of(row) + cell->number - first);
  });
}

GlobalArray WallSampler::state(const LevelArrays& arrays) {
  GlobalArray array = arrays.describe({.name = "mean_wall_load", .long_name = "over time", .auxiliary = true}, 4);
  array.type = NumberType::f32;
  if (array.patchwork) array.name = "level" + std::to_string(level_.number) + "_" + array.name;
  array.read = [this](const Box& box, std::span<double> values) {
    std::ranges::fill(values, 0);
    for_each_mean(box, [&](const WallLoad& mean, Index n) {
      std::ranges::copy(std::array{mean.pressure, mean.remainder.x, mean.remainder.y, mean.remainder.z},
                        &values[4 * n]);
    });
  };
  array.write = [this](const Box& box, std::span<const double> values) {
    for_each_mean(box, [&](WallLoad& mean, Index n) {
      mean = {static_cast<float>(values[4 * n]),
              in_single(Point{values[4 * n + 1], values[4 * n + 2], values[4 * n + 3]})};
    });
  };
  return array;
}

}  // namespace tacit::lbm
