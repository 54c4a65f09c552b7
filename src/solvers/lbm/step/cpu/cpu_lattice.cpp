#include <limits>

#include "core/page_array.hpp"
#include "solvers/lbm/mesh/rate_table.hpp"
#include "solvers/lbm/step/cpu/cpu_force.hpp"
#include "solvers/lbm/step/cpu/cpu_moving.hpp"
#include "solvers/lbm/step/cpu/cpu_scalars.hpp"
#include "solvers/lbm/step/cpu/cpu_storage.hpp"
#include "solvers/lbm/step/cpu/cpu_wall_model.hpp"
#include "solvers/lbm/step/cpu/load_adder.hpp"
#include "solvers/lbm/step/lattice.hpp"

namespace tacit::lbm {
namespace {

/// Where many links lie scattered, a sweep takes so many cells at a time, and prefetches the next such band while
/// it collides one. Filling the links then finds their cache lines at hand.
constexpr Index band_cells = 512;

bool has_many_links(const Mesh& mesh) {
  const std::size_t lists = mesh.copies.items.size() + mesh.wall_link_count();
  return 10 * static_cast<Index>(lists) > mesh.layout.fluid_cells();
}

template <class Stored>
class CpuLattice final : public Lattice {
 public:
  CpuLattice(const Level& level, Mesh& mesh, ThreadPool& pool)
      : level_(level),
        mesh_(mesh),
        layout_(mesh.layout),
        pool_(pool),
        arrays_(level.flow),
        in_bands_(has_many_links(mesh)),
        rate_table_(make_rate_table(level)),
        rows_(make_row_kernels<Stored>(layout_, level.flow.q, with_rate_table(level, rate_table_.data()), level.sponge,
                                       in_bands_ ? band_cells * 3 / 2 : 512 / Index{sizeof(Stored)})),
        values_(layout_.value_count()),
        extras_((arrays_.count - level.flow.q) * layout_.direction_stride()),
        drive_{mesh.drive.entries().data(), nullptr, mesh.drive.factor_count(),
               mesh.drive.changes() ? std::max<Index>(max_host_steps, Index{1} << level.number) : 1},
        drive_factors_(drive_.steps * drive_.factor_count),
        pieces_(layout_.pieces(piece_cells)),
        samples_(pool.size()) {
    drive_.factors = drive_factors_.data();
  }

  HaloKernels halo_kernels(const HaloPlan& plan, Substep substep) override {
    const auto pack = [this, &plan, substep](int part, std::byte* message, Index step) {
      auto* next = reinterpret_cast<Stored*>(message);
      const Populations<Stored> g = at(substep.of(step));
      for (const MessageRun& run : plan.sent.runs[part]) next = std::copy_n(&g[run.slot], run.length, next);
    };
    const auto unpack = [this, &plan, substep](int part, const std::byte* message, Index step) {
      const Populations<Stored> g = at(substep.of(step));
      for (const auto* next = reinterpret_cast<const Stored*>(message);
           const MessageRun& run : plan.received.runs[part]) {
        std::copy_n(next, run.length, &g[run.slot]);
        next += run.length;
      }
    };
    return HostHaloKernels{pack, unpack};
  }

  void record_drive(Recorder& step, Field drive, Substep substep) override {
    step.task("drive faces", {writes(step.field("face formulas")), writes(drive)}, [this, substep](Index n) {
      mesh_.drive.compute_factors(substep.of(n), drive_.factors_of(substep.of(n)));
    });
  }

  SweepWork stream_and_collide(Substep substep) override {
    return [this, substep](const Piece& piece, Index step) {
      const FlushDenormals flush;
      const Populations<Stored> g = at(substep.of(step));
      for_each_band(piece, [&](const Rows& rows, bool are_whole) {
        fill_links(rows, are_whole, g);
        if (!mesh_.wall_layer.empty()) wall_model_.add_slips(rows, are_whole, g);
        rows_.stream_and_collide(g, rows);
        if (!level_.flow.forced_axes.empty())
          push_rows(layout_, level_.flow.q, g, rows, force_, drive_.factors_of(g.step));
        if (buoyancy_.size != nullptr) lift_rows(layout_, level_.flow.q, g, rows, buoyancy_);
        if (!level_.sponge.boxes.empty()) rows_.damp(g, rows, extra(arrays_.sponge_mean, {}));
        if (mesh_.moving->view.count > 0) covered_cells(g.step).grip(rows);
        save_links(rows, are_whole, g, MeanOutflow::advance);
      });
    };
  }

  void* values() const override { return values_.data(); }
  void* extras() const override { return extras_.data(); }

  void read(std::span<const Stretch> cells, int array, Index step, std::span<double> values) override {
    for (const Stretch& stretch : cells) {
      with_array(array, step, stretch.address, [&](const auto* held) {
        for (Index n = 0; n < stretch.length; ++n) values[stretch.offset + n] = static_cast<double>(held[n]);
      });
    }
  }

  void write(std::span<const Stretch> cells, int array, Index step, std::span<const double> values) override {
    for (const Stretch& stretch : cells) {
      with_array(array, step, stretch.address, [&]<class T>(T* held) {
        for (Index n = 0; n < stretch.length; ++n) held[n] = static_cast<T>(values[stretch.offset + n]);
      });
    }
  }

  bool takes_threads() const override { return true; }

  void save_links(Index step) override {
    mesh_.drive.compute_factors(step, drive_.factors_of(step));
    const FlushDenormals flush;
    for (const Piece& piece : pieces_)
      for_each_band(
          piece, [&](const Rows& rows, bool are_whole) { save_links(rows, are_whole, at(step), MeanOutflow::keep); });
  }

  void read_moments(std::span<const Stretch> cells, Index step, std::span<Moments<double>> moments) override {
    constexpr Index part = 256;  // stays in the first cache
    std::array<std::array<Real, part>, 4> columns;
    for (const Stretch& stretch : cells) {
      for (Index first = 0; first < stretch.length; first += part) {
        const Stretch some{stretch.address + first, {}, std::min(part, stretch.length - first), 0};
        compute_moments(step, {&some, 1}, {columns[0].data(), columns[1].data(), columns[2].data(), columns[3].data()});
        for (Index n = 0; n < some.length; ++n)
          moments[stretch.offset + first + n] = {columns[0][n], {columns[1][n], columns[2][n], columns[3][n]}};
      }
    }
  }

  void prepare_readings(std::vector<Stretch> probed, Index /*most_pending*/) override { probed_ = std::move(probed); }

  PendingReading take_reading(Index step, const Measures& measures) override {
    const Index own_step = step << level_.number;
    Reading reading;
    if (measures.sums) reading.cells = sum_cells(own_step, measures.change);
    if (measures.bodies_and_probes) {
      reading.loads.resize(level_.frames.size());
      if (!reading.loads.empty()) add_loads(own_step, reading.loads);
      reading.probed.resize(probed_.size());
      read_moments(probed_, own_step, reading.probed);
    }
    if (measures.adds_to_means()) add_to_means(own_step, measures.means.weight(step));
    return [taken = std::move(reading)]() mutable { return std::move(taken); };
  }

 private:
  using Real = Arithmetic<Stored>;
  static constexpr Index piece_cells = 4096;

  void compute_moments(Index step, std::span<const Stretch> cells, const std::array<Real*, 4>& out) const {
    rows_.moments(at(step), cells, out);
    for (int axis = 0; axis < 3; ++axis) {
      if (force_[axis].applied == nullptr && buoyancy_.component(axis) == 0) continue;
      for (const Stretch& stretch : cells) {
        for (Index n = 0; n < stretch.length; ++n) {
          take_half_force_off(force_[axis], stretch.address.place() + n, out[axis + 1][stretch.offset + n]);
          buoyancy_.take_half_off(axis, stretch.address.place() + n, out[axis + 1][stretch.offset + n]);
        }
      }
    }
  }

  CellSums sum_cells(Index step, bool compare) {
    std::vector<CellSums> by_thread(pool_.size());
    pool_.for_each(pieces_.size(), [&](std::size_t piece, int thread) {
      Sample& sample = take_sample(pieces_[piece], step, thread);
      add_to_sums(sample, by_thread[thread]);
      if (compare) add_change(sample, by_thread[thread]);
    });
    CellSums all;
    for (const CellSums& part : by_thread) all += part;
    return all;
  }

  void add_to_means(Index step, double weight) {
    pool_.for_each(pieces_.size(), [&](std::size_t piece, int thread) {
      const Sample& sample = take_sample(pieces_[piece], step, thread);
      const auto add = level_.flow.dimensions() == 2 ? add_stretch_to_means<2> : add_stretch_to_means<3>;
      for (const Stretch& stretch : sample.stretches)
        add(extra(arrays_.means, stretch.address), layout_.direction_stride(), sample, stretch, weight);
    });
  }

  void add_loads(Index step, std::span<BodyLoad> loads) {
    const Populations<Stored> g = at(step);
    std::vector<LoadAdder> by_thread(pool_.size(), LoadAdder(level_.frames));
    pool_.for_each(pieces_.size(), [&](std::size_t piece, int thread) {
      LoadAdder& adder = by_thread[thread];
      prefetch_wall_links(pieces_[piece], g);
      mesh_.for_each_wall_link(
          pieces_[piece], [&](const WallLink& link, Index3 cell) { adder.add(cell, link.cut, flow_across(link, g)); });
      covered_cells(step).add_loads(pieces_[piece].cells, force_, adder.loads());
      for (const GeneralWallLink& link : share_of<GeneralWallLink>(mesh_.general_walls.items, piece)) {
        if (link.cut.body() != Cut::no_body)
          adder.add({link.cell.x, link.cell.y, link.cell.z}, link.cut, flow_across(link, g));
      }
      for (const SlipLink& link : share_of<SlipLink>(mesh_.wall_layer.links.items, piece))
        adder.add(link, mesh_.wall_layer);
    });
    for (LoadAdder& adder : by_thread) adder.add_to(loads);
  }

  CoveredCells<Stored> covered_cells(Index step) const {
    const MovingBodies& moving = *mesh_.moving;
    return {layout_, level_.flow.q, moving.view, moving.swept, moving.view.poses(drive_.factors_of(step)), at(step)};
  }

  /// Splits a list evenly among the pieces.
  template <class Item>
  std::span<const Item> share_of(std::span<const Item> items, std::size_t piece) const {
    const auto start = [&](std::size_t n) { return n * items.size() / pieces_.size(); };
    return items.subspan(start(piece), start(piece + 1) - start(piece));
  }

  Populations<Stored> at(Index step) const { return {values_.data(), layout_.direction_stride(), step}; }

  Real* extra(int array, CellAddress cell) const {
    return extras_.data() + (array - level_.flow.q) * layout_.direction_stride() + cell.place();
  }

  template <class Visit>
  void with_array(int array, Index step, CellAddress cell, Visit visit) const {
    array < level_.flow.q ? visit(&at(step).written(cell, array)) : visit(extra(array, cell));
  }

  /// A band is part of a plane, or without in_bands_ all of it.
  template <class Visit>
  void for_each_band(const Piece& piece, Visit visit) const {
    const bool are_whole = piece.cells.size().x == layout_.patches()[piece.block].size().x;
    for (Index z = piece.cells.lo.z; z < piece.cells.hi.z; ++z) {
      const Box plane = piece.cells.with(2, z, z + 1);
      const Index row_at_0 = layout_.row(piece.block, plane.lo) - plane.lo.y;
      for (Index begin = plane.lo.y, end = in_bands_ ? begin : plane.hi.y; begin < plane.hi.y; begin = end) {
        for (Index cells = 0; end < plane.hi.y && cells < band_cells; ++end) {
          for (const Span& span : layout_.spans(row_at_0 + end)) cells += span.end - span.begin;
        }
        visit(Rows{row_at_0 + begin, plane.with(1, begin, end)}, are_whole);
      }
    }
  }

  /// Calls rule(link, array of its direction, array of the opposite one).
  template <class Link, class Rule>
  void apply(const RowLists<Link>& walls, const Rows& rows, bool are_whole, Populations<Stored> g, Rule rule) const {
    const std::span<const Link> links = walls.rows(rows.first, rows.count());
    if (links.empty()) return;
    std::array<std::array<Stored*, 2>, 27> arrays;
    for (int i = 1; i < level_.flow.q; ++i) arrays[i] = {g.array(i), g.array(opposite(i))};
    const auto visit = [&](const Link& link) { rule(link, arrays[link.direction()][0], arrays[link.direction()][1]); };
    if (are_whole) {
      for (const Link& link : links) visit(link);
      return;
    }
    for (Index row = rows.first; row < rows.first + rows.count(); ++row) {
      mesh_.for_each_in_row(walls, row, [&](const Link& link, Index x, CellAddress /*cell*/) {
        if (rows.hold(x)) visit(link);
      });
    }
  }

  /// As fill(), in whole batches: runs are too short for the loops that a compiler makes.
  TACIT_INLINE static void fill_run(const CopyRun& run, Index begin, Index end, Populations<Stored> g,
                                    DriveTable drive) {
    if (run.drive >= 0) return fill(run, begin, end, g, drive);
    Stored* target = &g[run.target] + begin;
    Stored* source = &g[run.source] + begin;
    const Stored* leaving = &g[run.target.one_step_earlier()] + begin;
    for_each_batch<Stored>(end - begin, [&](Index n, auto lanes) TACIT_INLINE_LAMBDA {
      lanes.store(target + n, lanes.load(source + n));
      if (run.drive == swapped) lanes.store(source + n, lanes.load(leaving + n));
    });
  }

  void fill_links(const Rows& rows, bool are_whole, Populations<Stored> g) {
    const DriveTable drive = drive_.table(g.step);
    const Index begin = rows.cells.lo.x;
    const Index end = rows.cells.hi.x;
    for (const CopyRun& run : mesh_.copies.rows(rows.first, rows.count())) {
      if (run.length > 1) {
        fill_run(run, std::max<Index>(begin - run.x, 0), std::min<Index>(end - run.x, run.length), g, drive);
      } else if (run.x >= begin && run.x < end) {
        fill(run, 0, 1, g, drive);
      }
    }
    apply(mesh_.interpolated_walls, rows, are_whole, g, [](auto&&... link) { fill(link...); });
    for (const GeneralWallLink& link : mesh_.general_walls.rows(rows.first, rows.count())) {
      if (rows.hold(link.cell.x)) g[link.slot] = returning(link, g);
    }
  }

  void save_links(const Rows& rows, bool are_whole, Populations<Stored> g, MeanOutflow mean) {
    if (!mesh_.wall_layer.empty()) wall_model_.mix(rows, g, drive_.table(g.step), mean == MeanOutflow::advance);
    apply(mesh_.halfway_walls, rows, are_whole, g, [](auto&&... link) { save(link...); });
    apply(mesh_.interpolated_walls, rows, are_whole, g, [](auto&&... link) { save(link...); });
    for (GeneralWallLink& link : mesh_.general_walls.rows(rows.first, rows.count())) {
      if (rows.hold(link.cell.x)) save(link, g);
    }
    if (!level_.flow.openings.empty()) save_openings(rows, g, mean);
    const std::span<OpenCell> open_cells = mesh_.open_cells.rows(rows.first, rows.count());
    if (open_cells.empty()) return;
    with_stencil(level_.flow.q, [&]<int Q>(std::integral_constant<int, Q> /*q*/) {
      for (OpenCell& cell : open_cells) {
        if (rows.hold(cell.x)) save<Q>(cell, g, drive_.table(g.step), mean);
      }
    });
  }

  void save_openings(const Rows& rows, Populations<Stored> g, MeanOutflow mean) {
    const DriveTable drive = drive_.table(g.step);
    for (const LeakyCell cell : mesh_.leaky_cells.rows(rows.first, rows.count())) {
      if (mean == MeanOutflow::advance && rows.hold(cell.x)) return_mass(cell, g, drive);
    }
    const OpeningLists lists{mesh_.opening_cells.items.data(), mesh_.opening_readings.data(),
                             mesh_.opening_links.data(), mesh_.general_walls.items.data()};
    with_stencil(level_.flow.q, [&]<int Q>(std::integral_constant<int, Q> /*q*/) {
      for (const OpeningCell& cell : mesh_.opening_cells.rows(rows.first, rows.count())) {
        if (rows.hold(cell.x)) save<Q>(lists, &cell - lists.cells, g, drive, mean);
      }
    });
  }

  /// A loop that does nothing else has many more of their scattered cache lines under way at once.
  TACIT_INLINE void prefetch_wall_links(const Piece& piece, Populations<Stored> g) const {
    constexpr int second_cache = 2;
    for (Index z = piece.cells.lo.z; z < piece.cells.hi.z; ++z) {
      const Index first = layout_.row(piece.block, {0, piece.cells.lo.y, z});
      const auto prefetch_both = [&](const auto& link) {
        __builtin_prefetch(g.array(link.direction()) + link.place, 0, second_cache);
        __builtin_prefetch(g.array(opposite(link.direction())) + link.place, 0, second_cache);
      };
      for (const HalfwayLink& link : mesh_.halfway_walls.rows(first, piece.cells.size().y)) prefetch_both(link);
      for (const WallLink& link : mesh_.interpolated_walls.rows(first, piece.cells.size().y)) {
        prefetch_both(link);
        __builtin_prefetch(g.array(link.direction()) + link.opposite_place, 0, second_cache);
      }
    }
  }

  /// The moments of some stretches, which follow each other in the columns. Each thread fills its own again and again.
  struct Sample {
    std::vector<Stretch> stretches;
    Index count = 0;
    std::vector<double> values;
    std::vector<Real> computed;  ///< Unless they are doubles.

    /// δρ, the velocity, and one for squares.
    std::span<double> column(int n) { return std::span(values).subspan(n * count, count); }
    Moments<double> operator[](Index n) const {
      return {values[n], {values[count + n], values[2 * count + n], values[3 * count + n]}};
    }
  };

  Sample& take_sample(const Piece& piece, Index step, int thread) {
    Sample& sample = samples_[thread];
    sample.stretches = layout_.stretches(piece.cells);
    Index& count = sample.count = 0;
    for (Stretch& stretch : sample.stretches) stretch.offset = std::exchange(count, count + stretch.length);
    sample.values.resize(std::max<std::size_t>(sample.values.size(), 5 * count));
    const auto compute = [&](Real* first) {
      compute_moments(step, sample.stretches, {first, first + count, first + 2 * count, first + 3 * count});
    };
    if constexpr (std::is_same_v<Real, double>) {
      compute(sample.values.data());
    } else {
      sample.computed.resize(sample.values.size());
      compute(sample.computed.data());
      std::copy_n(sample.computed.begin(), 4 * count, sample.values.begin());
    }
    return sample;
  }

  void add_to_sums(Sample& sample, CellSums& totals) const {
    const std::span<double> squares = sample.column(4);
    const double top = totals.top_speed_squared;
    Index faster = 0;
    for (Index n = 0; n < std::ssize(squares); ++n) {
      squares[n] = speed_squared(sample[n]);
      faster += squares[n] <= top ? 0 : 1;
    }
    for (int n = 0; n <= level_.flow.dimensions(); ++n) totals.sums[CellSums::density + n].add(sample.column(n));
    totals.sums[CellSums::speed_squared].add(squares);
    if (faster == 0) return;
    for (const Stretch& stretch : sample.stretches) {
      for (Index n = 0; n < stretch.length; ++n) {
        const double square = squares[stretch.offset + n];
        if (square <= totals.top_speed_squared) continue;
        totals.top_speed_squared = std::isnan(square) ? std::numeric_limits<double>::infinity() : square;
        totals.fastest_cell = stretch.first + Index3{n, 0, 0};
      }
    }
  }

  void add_change(Sample& sample, CellSums& totals) {
    const std::span<double> squares = sample.column(4);
    std::ranges::fill(squares, 0);
    for (int axis = 0; axis < level_.flow.dimensions(); ++axis) {
      for (const Stretch& stretch : sample.stretches) {
        Real* earlier = extra(arrays_.earlier_velocity + axis, stretch.address);
        for (Index n = 0; n < stretch.length; ++n) {
          const double now = sample.column(axis + 1)[stretch.offset + n];
          squares[stretch.offset + n] += (now - earlier[n]) * (now - earlier[n]);
          earlier[n] = static_cast<Real>(now);
        }
      }
    }
    totals.sums[CellSums::change_squared].add(squares);
  }

  template <int Dimensions>
  static void add_stretch_to_means(Real* first, Index stride, const Sample& sample, const Stretch& stretch,
                                   double weight) {
    for (Index n = 0; n < stretch.length; ++n)
      lbm::add_to_means<Dimensions>(first + n, stride, sample[stretch.offset + n], weight);
  }

  const Level& level_;
  Mesh& mesh_;
  const Layout& layout_;
  ThreadPool& pool_;
  CellArrays arrays_;
  bool in_bands_;
  std::vector<TableSegment> rate_table_;
  RowKernels<Stored> rows_;
  PageArray<Stored> values_;
  PageArray<Real> extras_;  ///< The arrays after the directions.
  CellForce<Real> force_ = mesh_.cell_force(level_.flow, extras_.data());
  BuoyantForce<Real> buoyancy_ = mesh_.buoyant_force(level_.flow, extras_.data());
  CpuWallModel<Stored> wall_model_{level_, mesh_.wall_layer};
  DriveRing drive_;
  std::vector<double> drive_factors_;
  std::vector<Piece> pieces_;
  std::vector<Stretch> probed_;
  std::vector<Sample> samples_;  ///< By thread.
};

}  // namespace

std::unique_ptr<Lattice> make_cpu_lattice(const Level& level, Mesh& mesh, ThreadPool& pool) {
  return with_storage(level.flow.execution.precision, [&]<class Stored>(Stored /*value*/) -> std::unique_ptr<Lattice> {
    return std::make_unique<CpuLattice<Stored>>(level, mesh, pool);
  });
}

}  // namespace tacit::lbm
