#include "lbm/cpu_rows.hpp"

#include <limits>

#include "core/page_array.hpp"
#include "lbm/lattice.hpp"

namespace tacit::lbm {
namespace {

template <int Q, class Stored>
class CpuLattice final : public Lattice {
 public:
  CpuLattice(const FlowCase& flow, Mesh& mesh, const HaloPlan& halos, ThreadPool& pool)
      : mesh_(mesh),
        halos_(halos),
        pool_(pool),
        rows_(flow.relaxation),
        values_(mesh.layout.value_count()),
        earlier_velocity_(flow.steady_change ? dimensions_of(Q) * mesh.layout.direction_stride() : 0),
        drive_factors_(max_host_steps * mesh.drive.factor_count()),
        drive_{mesh.drive.entries().data(), drive_factors_.data(), mesh.drive.factor_count(),
               mesh.drive.changes() ? max_host_steps : 1},
        pieces_(mesh.pieces(piece_cells)) {}

  HaloKernels halo_kernels() override {
    const auto pack = [this](int part, std::byte* message, Index step) {
      auto* next = reinterpret_cast<Stored*>(message);
      for (const MessageRun& run : halos_.sent.runs[part]) next = std::copy_n(&at(step)[run.slot], run.length, next);
    };
    const auto unpack = [this](int part, const std::byte* message, Index step) {
      for (const auto* next = reinterpret_cast<const Stored*>(message);
           const MessageRun& run : halos_.received.runs[part]) {
        std::copy_n(next, run.length, &at(step)[run.slot]);
        next += run.length;
      }
    };
    return HostHaloKernels{pack, unpack};
  }

  void record_drive(Recorder& step, Field drive) override {
    step.task("drive faces", {writes(step.field("face formulas")), writes(drive)},
              [this](Index n) { mesh_.drive.compute_factors(n, drive_.factors_of(n)); });
  }

  SweepWork stream_and_collide() override {
    return [this](const Piece& piece, Index step) { sweep(piece, at(step)); };
  }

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

  void note_links(Index step) override {
    mesh_.drive.compute_factors(step, drive_.factors_of(step));
    const FlushDenormals flush;
    note_links({0, mesh_.layout.row_count(), 0, std::numeric_limits<Index>::max()}, at(step));
  }

  void read_moments(std::span<const Stretch> cells, Index step, std::span<Moments<double>> moments) override {
    for (const Stretch& stretch : cells) {
      for_each_chunk(stretch, step, [&](const Stretch& chunk, const Chunk& values) {
        for (Index n = 0; n < chunk.length; ++n)
          moments[chunk.offset + n] = {values[0][n], {values[1][n], values[2][n], values[3][n]}};
      });
    }
  }

  Survey survey(Index step, bool compare) override {
    std::vector<Survey> by_thread(pool_.size());
    pool_.for_each(pieces_.size(), [&](std::size_t piece, int thread) {
      Survey part;
      mesh_.for_each_fluid_stretch(pieces_[piece], [&](const Stretch& stretch) {
        for_each_chunk(stretch, step, [&](const Stretch& chunk, const Chunk& values) {
          add_to_survey(chunk, values, part);
          if (compare) add_change(chunk.address.place, chunk.length, values, part);
        });
      });
      by_thread[thread] += part;
    });
    Survey all;
    for (const Survey& part : by_thread) all += part;
    return all;
  }

  void add_forces(std::span<ExactSum> forces) override {
    for (const CutLink& link : mesh_.cuts.items) add_exchanged_momentum(link, &forces[3 * link.body]);
  }

 private:
  using Real = Arithmetic<Stored>;
  static constexpr Index piece_cells = 16384;
  static constexpr Index chunk_cells = 512;
  using Column = std::array<double, chunk_cells>;
  using Chunk = std::array<Column, 4>;  // δρ and the velocity

  Populations<Stored> at(Index step) const { return {values_.data(), mesh_.layout.direction_stride(), step}; }

  Real* earlier_velocity_at(int axis, Index place) const {
    return earlier_velocity_.data() + axis * mesh_.layout.direction_stride() + place;
  }

  template <class Visit>
  void with_array(int array, Index step, CellAddress cell, Visit visit) const {
    array < Q ? visit(&at(step).written(cell, array)) : visit(earlier_velocity_at(array - Q, cell.place));
  }

  /// Consecutive rows, from x = begin up to end.
  struct Rows {
    Index first;
    Index count;
    Index begin;
    Index end;

    bool hold(Index x) const { return x >= begin && x < end; }
  };

  void sweep(const Piece& piece, Populations<Stored> g) {
    const FlushDenormals flush;
    const Box& cells = piece.cells;
    // Links lie scattered. A plane's worth in one loop lets their cache misses overlap.
    for (Index3 corner = cells.lo; corner.z < cells.hi.z; ++corner.z) {
      const Rows rows{mesh_.layout.row(piece.block, corner), cells.size().y, cells.lo.x, cells.hi.x};
      const CellAddress first = mesh_.layout.address(piece.block, corner);
      fill_links(rows, g);
      for (Index y = 0; y < rows.count; ++y)
        collide_fluid(rows.first + y, first + Index3{0, y, 0}, rows.begin, rows.end, g);
      note_links(rows, g);
    }
  }

  void fill_links(Rows rows, Populations<Stored> g) {
    const DriveTable drive = drive_.table(g.step);
    for (const CopyRun& run : mesh_.copies.rows(rows.first, rows.count)) {
      if (run.length > 1) {
        fill(run, std::max<Index>(rows.begin - run.x, 0), std::min<Index>(rows.end - run.x, run.length), g, drive);
      } else if (rows.hold(run.x)) {
        fill(run, 0, 1, g, drive);
      }
    }
    for (CutLink& link : mesh_.cuts.rows(rows.first, rows.count)) {
      if (rows.hold(link.x)) fill(link, g);
    }
  }

  void note_links(Rows rows, Populations<Stored> g) {
    for (CutLink& link : mesh_.cuts.rows(rows.first, rows.count)) {
      if (rows.hold(link.x)) note(link, g);
    }
    for (const OpenCell& cell : mesh_.open_cells.rows(rows.first, rows.count)) {
      if (rows.hold(cell.x)) note<Q>(cell, g, drive_.table(g.step));
    }
  }

  /// Solid cells are skipped in whole batches. Those that remain collide like fluid, and nobody reads the result.
  void collide_fluid(Index row, CellAddress first, Index begin, Index end, Populations<Stored> g) const {
    constexpr Index width = RowKernels<Q, Stored>::width;
    Index done = 0;
    for (const FluidSpan& span : mesh_.fluid.rows(row, 1)) {
      const Index from = std::max(floor_div(span.begin - begin, width) * width, done);
      const Index to = std::min(round_up(span.end - begin, width), end - begin);
      if (to <= from) continue;
      rows_.stream_and_collide(g, first + Index3{from, 0, 0}, to - from);
      done = to;
    }
  }

  template <class Visit>
  void for_each_chunk(const Stretch& stretch, Index step, Visit visit) const {
    std::array<std::array<Real, chunk_cells>, 4> computed;
    Chunk values;
    for (Index x = 0; x < stretch.length; x += chunk_cells) {
      const Index3 along{x, 0, 0};
      const Stretch chunk{stretch.address + along, stretch.first + along, std::min(chunk_cells, stretch.length - x),
                          stretch.offset + x};
      rows_.moments(at(step), chunk.address, chunk.length,
                    {computed[0].data(), computed[1].data(), computed[2].data(), computed[3].data()});
      for (int n = 0; n < 4; ++n) std::copy_n(computed[n].begin(), chunk.length, values[n].begin());
      visit(chunk, values);
    }
  }

  static void add_to_survey(const Stretch& chunk, const Chunk& values, Survey& survey) {
    const auto length = static_cast<std::size_t>(chunk.length);
    Column squares;
    for (std::size_t n = 0; n < length; ++n)
      squares[n] = speed_squared({values[0][n], {values[1][n], values[2][n], values[3][n]}});
    for (int n = 0; n <= dimensions_of(Q); ++n) survey.sums[Survey::density + n].add({values[n].data(), length});
    survey.sums[Survey::speed_squared].add({squares.data(), length});
    for (Index n = 0; n < chunk.length; ++n) {
      if (squares[n] <= survey.top_speed_squared) continue;
      survey.top_speed_squared = std::isnan(squares[n]) ? std::numeric_limits<double>::infinity() : squares[n];
      survey.fastest_cell = chunk.first + Index3{n, 0, 0};
    }
  }

  void add_change(Index place, Index length, const Chunk& values, Survey& survey) {
    Column squares{};
    for (int axis = 0; axis < dimensions_of(Q); ++axis) {
      Real* earlier = earlier_velocity_at(axis, place);
      for (Index n = 0; n < length; ++n) {
        const double change = values[axis + 1][n] - earlier[n];
        squares[n] += change * change;
        earlier[n] = static_cast<Real>(values[axis + 1][n]);
      }
    }
    survey.sums[Survey::change_squared].add({squares.data(), static_cast<std::size_t>(length)});
  }

  Mesh& mesh_;
  const HaloPlan& halos_;
  ThreadPool& pool_;
  RowKernels<Q, Stored> rows_;
  PageArray<Stored> values_;
  PageArray<Real> earlier_velocity_;
  std::vector<double> drive_factors_;
  DriveRing drive_;
  std::vector<Piece> pieces_;
};

}  // namespace

std::unique_ptr<Lattice> make_cpu_lattice(const FlowCase& flow, Mesh& mesh, const HaloPlan& halos, ThreadPool& pool) {
  return make_lattice<CpuLattice>(flow, mesh, halos, pool);
}

}  // namespace tacit::lbm
