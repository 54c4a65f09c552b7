#include "lbm/cpu_rows.hpp"

#include <cstring>
#include <limits>

#include "core/page_array.hpp"
#include "lbm/lattice.hpp"

namespace tacit::lbm {
namespace {

template <int Q, class Real>
class CpuLattice final : public Lattice {
 public:
  CpuLattice(const FlowCase& flow, Mesh& mesh, ThreadPool& pool)
      : mesh_(mesh),
        pool_(pool),
        rows_(flow.relaxation),
        values_(mesh.layout.value_count()),
        pieces_(mesh.pieces(piece_cells)) {
    for (const Piece& piece : pieces_) piece_starts_.push_back(piece_starts_.back() + piece.cells.volume());
    if (flow.steady_change) earlier_velocity_.resize(dimensions_of(Q) * piece_starts_.back());
  }

  void stream_and_collide(const Piece& piece, Index step) override {
    const FlushDenormals flush;
    const Populations<Real> g = at(step);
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

  void pack(std::span<const MessageRun> runs, std::byte* message, Index step) const override {
    for (const MessageRun& run : runs) {
      std::memcpy(message, &at(step)[run.slot], run.length * sizeof(Real));
      message += run.length * sizeof(Real);
    }
  }

  void unpack(std::span<const MessageRun> runs, const std::byte* message, Index step) override {
    for (const MessageRun& run : runs) {
      std::memcpy(&at(step)[run.slot], message, run.length * sizeof(Real));
      message += run.length * sizeof(Real);
    }
  }

  void read(std::span<const Stretch> cells, int direction, Index step, std::span<double> values) const override {
    for (const Stretch& stretch : cells) {
      std::copy_n(&at(step).written(stretch.address, direction), stretch.length, &values[stretch.offset]);
    }
  }

  void write(std::span<const Stretch> cells, int direction, Index step, std::span<const double> values) override {
    for (const Stretch& stretch : cells) {
      std::copy_n(&values[stretch.offset], stretch.length, &at(step).written(stretch.address, direction));
    }
  }

  void note_links(Index step) override {
    const FlushDenormals flush;
    note_links({0, mesh_.layout.row_count(), 0, std::numeric_limits<Index>::max()}, at(step));
  }

  void read_moments(std::span<const Stretch> cells, Index step, std::span<Moments<double>> moments) const override {
    for (const Stretch& stretch : cells) {
      for_each_chunk(stretch, step, [&](const Stretch& chunk, const Chunk& values) {
        for (Index n = 0; n < chunk.length; ++n) {
          moments[chunk.offset + n] = {values[0][n], {values[1][n], values[2][n], values[3][n]}};
        }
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
          if (compare) add_change(piece_starts_[piece] + chunk.offset, chunk.length, values, part);
        });
      });
      by_thread[thread] += part;
    });
    Survey all;
    for (const Survey& part : by_thread) all += part;
    return all;
  }

  void add_forces(std::span<ExactSum> forces) const override { add_exchanged_momentum(mesh_.cuts.items, forces); }

 private:
  static constexpr Index piece_cells = 16384;
  static constexpr Index chunk_cells = 512;
  using Column = std::array<double, chunk_cells>;
  using Chunk = std::array<Column, 4>;  // δρ and the velocity

  Populations<Real> at(Index step) const { return {values_.data(), mesh_.layout.direction_stride(), step}; }

  /// Consecutive rows, from x = begin up to end.
  struct Rows {
    Index first;
    Index count;
    Index begin;
    Index end;

    bool hold(Index x) const { return x >= begin && x < end; }
  };

  void fill_links(Rows rows, Populations<Real> g) {
    const double* drive = mesh_.drive.table(g.step).data();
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

  void note_links(Rows rows, Populations<Real> g) {
    for (CutLink& link : mesh_.cuts.rows(rows.first, rows.count)) {
      if (rows.hold(link.x)) note(link, g);
    }
    for (const OpenCell& cell : mesh_.open_cells.rows(rows.first, rows.count)) {
      if (rows.hold(cell.x)) note<Q>(cell, g, mesh_.drive.table(g.step).data());
    }
  }

  /// Solid cells are skipped in whole batches. Those that remain collide like fluid, and nobody reads the result.
  void collide_fluid(Index row, CellAddress first, Index begin, Index end, Populations<Real> g) const {
    constexpr Index width = RowKernels<Q, Real>::width;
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

  void add_change(Index first_cell, Index length, const Chunk& values, Survey& survey) {
    Column squares{};
    for (int axis = 0; axis < dimensions_of(Q); ++axis) {
      Real* earlier = &earlier_velocity_[axis * piece_starts_.back() + first_cell];
      for (Index n = 0; n < length; ++n) {
        const double change = values[axis + 1][n] - earlier[n];
        squares[n] += change * change;
        earlier[n] = static_cast<Real>(values[axis + 1][n]);
      }
    }
    survey.sums[Survey::change_squared].add({squares.data(), static_cast<std::size_t>(length)});
  }

  Mesh& mesh_;
  ThreadPool& pool_;
  RowKernels<Q, Real> rows_;
  PageArray<Real> values_;
  std::vector<Piece> pieces_;
  std::vector<Index> piece_starts_{0};
  std::vector<Real> earlier_velocity_;
};

}  // namespace

std::unique_ptr<Lattice> make_cpu_lattice(const FlowCase& flow, Mesh& mesh, ThreadPool& pool) {
  return with_stencil(flow.q, [&](auto q) -> std::unique_ptr<Lattice> {
    if (flow.precision == NumberType::f32) return std::make_unique<CpuLattice<q, float>>(flow, mesh, pool);
    return std::make_unique<CpuLattice<q, double>>(flow, mesh, pool);
  });
}

}  // namespace tacit::lbm
