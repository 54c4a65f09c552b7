#include "solvers/lbm/step/gpu/strips.hpp"

#include <algorithm>
#include <list>
#include <string_view>
#include <unordered_map>
#include <utility>

namespace tacit::lbm {
namespace {

/// A table that holds each different list of records once.
template <class Record>
class SharedLists {
 public:
  /// Returns where the list begins.
  std::uint32_t add(std::span<const Record> list) {
    const std::size_t hash = std::hash<std::string_view>{}(bytes(list));
    const auto [known, is_new] = starts_.try_emplace(hash, records.size());
    if (!is_new && bytes(std::span(records).subspan(known->second)).starts_with(bytes(list))) return known->second;
    records.insert(records.end(), list.begin(), list.end());
    return static_cast<std::uint32_t>(records.size() - list.size());
  }

  std::vector<Record> records;

 private:
  static std::string_view bytes(std::span<const Record> list) {
    return {reinterpret_cast<const char*>(list.data()), list.size_bytes()};
  }

  std::unordered_map<std::size_t, std::uint32_t> starts_;
};

/// Calls visit(link) for each link of the copies in a row of a piece, as a run of one.
template <class Visit>
void for_each_copy(const Mesh& mesh, const Piece& piece, Index3 first, Visit visit) {
  for (const CopyRun& run : mesh.copies.rows(mesh.layout.row(piece.block, first))) {
    const Index end = std::min<Index>(piece.cells.hi.x - run.x, run.length);
    for (auto n = static_cast<std::int32_t>(std::max<Index>(first.x - run.x, 0)); n < end; ++n)
      visit(CopyRun{run.target + n, run.source + n, run.x + n, 1, run.drive < 0 ? run.drive : run.drive + n});
  }
}

bool changes(const DriveEntry& entry) { return entry.factors != std::array<std::int32_t, 3>{}; }

/// The links that strips do not share.
struct OwnLinks {
  std::vector<SeamLink> seam_links;
  std::vector<CopyRun> changing_copies;
  std::vector<WallLink> walls;
  std::vector<Index> general_walls;
  std::vector<SlipLink> slip_links;

  bool empty() const {
    return seam_links.empty() && changing_copies.empty() && walls.empty() && general_walls.empty() &&
           slip_links.empty();
  }

  StripLinks ends() const {
    const auto end = [](const auto& list) { return static_cast<std::uint32_t>(list.size()); };
    return {end(seam_links), end(changing_copies), end(walls), end(general_walls)};
  }

  void append(const OwnLinks& more) {
    const auto append_to = [](auto& list, const auto& tail) { list.insert(list.end(), tail.begin(), tail.end()); };
    append_to(seam_links, more.seam_links);
    append_to(changing_copies, more.changing_copies);
    append_to(walls, more.walls);
    append_to(general_walls, more.general_walls);
    append_to(slip_links, more.slip_links);
  }
};

/// A strip that is still taking cells or links.
struct Draft {
  std::array<CellAddress, warp_lanes> lanes{};  ///< Relative to `place`.
  std::uint32_t place = 0;
  Index cells = 0;
  std::vector<CopyRun> copies;
  OwnLinks own;

  void add_cells(CellAddress first, Index count) {
    if (cells == 0) place = first.place();
    for (Index n = 0; n < count && cells + n < warp_lanes; ++n) lanes[cells + n] = first + (n - place);
    cells += count;
  }
};

/// Goes through the rows in order. A span gives as many whole strips as it can. What is left of it shares a strip with
/// what is left of the next ones.
class StripBuilder {
 public:
  StripBuilder(const Mesh& mesh, const FlowCase& flow)
      : mesh_(mesh),
        value_bytes_(flow.value_bytes()),
        most_cells_(Index{warp_lanes} * cells_per_thread(flow.q, flow.value_bytes())) {}

  void add_row(const Piece& piece, Index3 first) {
    owners_.resize(piece.cells.size().x);
    for (const Span& span : mesh_.layout.spans(mesh_.layout.row(piece.block, first))) {
      const Index end = std::min<Index>(span.end, piece.cells.hi.x);
      for (Index x = std::max<Index>(span.begin, first.x); x < end;) {
        Draft& draft = draft_for(end - x);
        const Index count = std::min(end - x, &draft == shared_ ? warp_lanes - draft.cells : most_cells_);
        draft.add_cells(span.address + (x - span.begin), count);
        std::fill_n(owners_.begin() + (x - first.x), count, &draft);
        x += count;
      }
    }
    add_links(piece, first);
    close_drafts();
  }

  void finish() {
    shared_ = nullptr;
    close_drafts();
    strips.resize(round_up(std::ssize(strips), strips_per_block));
    links.resize(own.empty() ? 0 : strips.size() + 1, own.ends());
    slip_starts.resize(own.slip_links.empty() ? 0 : links.size(), static_cast<std::uint32_t>(own.slip_links.size()));
  }

  std::vector<Strip> strips;
  SharedLists<CellAddress> shapes;
  SharedLists<SteadyCopy> copies;
  std::vector<StripLinks> links;
  std::vector<std::uint32_t> slip_starts;
  OwnLinks own;

 private:
  Draft& draft_for(Index cells) {
    if (cells >= warp_lanes) return drafts_.emplace_back();
    if (shared_ == nullptr || shared_->cells == warp_lanes) shared_ = &drafts_.emplace_back();
    return *shared_;
  }

  void add_links(const Piece& piece, Index3 first) {
    const auto owner = [&](Index x) -> Draft& { return *owners_[x - first.x]; };
    for_each_copy(mesh_, piece, first, [&](const CopyRun& link) {
      Draft& draft = owner(link.x);
      if (link.drive == swapped) return draft.own.seam_links.push_back({link.target, link.source});
      const bool is_steady = link.drive == undriven || !changes(mesh_.drive.entries()[link.drive]);
      (is_steady ? draft.copies : draft.own.changing_copies).push_back(link);
    });
    mesh_.for_each_wall_link({piece.block, single_cell(first).with(0, first.x, piece.cells.hi.x)},
                             [&](const WallLink& link, Index3 cell) { owner(cell.x).own.walls.push_back(link); });
    for (const GeneralWallLink& link : mesh_.general_walls.rows(mesh_.layout.row(piece.block, first))) {
      if (link.cell.x >= first.x && link.cell.x < piece.cells.hi.x)
        owner(link.cell.x).own.general_walls.push_back(&link - mesh_.general_walls.items.data());
    }
    if (mesh_.wall_layer.empty()) return;
    for (const SlipLink& link : mesh_.wall_layer.links.rows(mesh_.layout.row(piece.block, first))) {
      const Index x = mesh_.wall_layer.slipping_cells[link.slip].x;
      if (x >= first.x && x < piece.cells.hi.x) owner(x).own.slip_links.push_back(link);
    }
  }

  void close_drafts() {
    for (Draft& draft : drafts_) {
      if (&draft != shared_) close(draft);
    }
    drafts_.remove_if([&](const Draft& draft) { return &draft != shared_; });
  }

  void close(Draft& draft) {
    // So that neighbouring lanes touch the same array.
    std::ranges::sort(draft.copies, {}, [](const CopyRun& link) { return link.target.code; });
    std::ranges::sort(draft.own.walls, {},
                      [](const WallLink& link) { return std::pair(link.cut.direction(), link.place); });
    strips.push_back({draft.place, ByColumn<CellAddress>::start_of(shapes.add(draft.lanes)),
                      draft.copies.empty() ? 0 : copies.add(steady_copies(draft)),
                      static_cast<std::uint16_t>(draft.copies.size()), static_cast<std::uint16_t>(draft.cells)});
    std::ranges::sort(draft.own.slip_links, {},
                      [](const SlipLink& link) { return std::pair(link.direction, link.place); });
    links.push_back(own.ends());
    slip_starts.push_back(static_cast<std::uint32_t>(own.slip_links.size()));
    own.append(draft.own);
  }

  std::vector<SteadyCopy> steady_copies(const Draft& draft) const {
    constexpr double constant_factor = 1;
    const DriveTable drive{mesh_.drive.entries().data(), &constant_factor};
    std::vector<SteadyCopy> steady;
    for (const Index step : {0, 1}) {
      const auto offset = [&](Slot slot) {
        return (slot.place(step, mesh_.layout.direction_stride()) - draft.place) * value_bytes_;
      };
      for (const CopyRun& link : draft.copies)
        steady.push_back({offset(link.target), offset(link.source), link.drive == undriven ? -0.0 : drive[link.drive]});
    }
    return steady;
  }

  const Mesh& mesh_;
  Index value_bytes_;
  Index most_cells_;
  std::list<Draft> drafts_;
  Draft* shared_ = nullptr;     ///< The one that takes the remainders of spans.
  std::vector<Draft*> owners_;  ///< Of the cells of the present row.
};

}  // namespace

Strips::Strips(const Mesh& mesh, const FlowCase& flow, std::span<const Piece> swept, gpu::Device& device) {
  StripBuilder built(mesh, flow);
  for (const Piece& piece : swept) for_each_row(piece.cells, [&](Index3 first) { built.add_row(piece, first); });
  built.finish();
  strips_ = device.upload(built.strips);
  shapes_ = {built.shapes.records, device};
  copies_ = {built.copies.records, device};
  links_ = device.upload(built.links);
  seam_links_ = {built.own.seam_links, device};
  changing_copies_ = {built.own.changing_copies, device};
  walls_ = {built.own.walls, device};
  general_walls_ = {built.own.general_walls, device};
  slip_starts_ = device.upload(built.slip_starts);
  slip_links_ = {built.own.slip_links, device};
}

StripView Strips::view(const Slip* slips) const {
  return {strips_.data(),
          shapes_.view(),
          copies_.view(),
          links_.data(),
          seam_links_.view(),
          changing_copies_.view(),
          walls_.view(),
          general_walls_.view(),
          slip_starts_.size > 0 ? slip_starts_.data() : nullptr,
          slip_links_.view(),
          slips};
}

}  // namespace tacit::lbm
