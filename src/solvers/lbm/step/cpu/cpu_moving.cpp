#include "solvers/lbm/step/cpu/cpu_storage.hpp"
// Next, so that its templates see the SIMD overloads.
#include "solvers/lbm/step/cpu/cpu_moving.hpp"

namespace tacit::lbm {
namespace {

template <class CoverAt, class Visit>
TACIT_INLINE void trace(Index length, CoverAt cover_at, Visit visit) {
  for (Index n = 0; n < length;) {
    const Cover cover = cover_at(n);
    if (cover.clearance < 1) {  // a branch, so that the next cell need not wait for this one
      if (cover.is_gripped()) visit(cover, n, 1);
      ++n;
      continue;
    }
    const Index alike = std::min(1 + static_cast<Index>(cover.clearance), length - n);
    if (cover.is_gripped()) visit(cover, n, alike);
    n += alike;
  }
}

/// Calls visit(cover, offset, length) for the runs of a stretch that a body grips. Only the arm changes along each.
template <int Dimensions, class Visit>
TACIT_INLINE void for_each_gripped_run(const MovingView& view, const Pose* poses, Index3 first, Index length,
                                       Visit visit) {
  int near = 0;
  int count = 0;
  for (int body = 0; view.count > 1 && body < view.count; ++body) {
    const Cover cover = view.row<Dimensions>(body, first, poses).at(first.x);
    if (!cover.is_gripped() && cover.clearance >= static_cast<float>(length)) continue;
    near = body;
    ++count;
  }
  if (count > 1) {
    return trace(
        length,
        [&](Index n) {
          return view.cover<Dimensions>(first + Index3{n, 0, 0}, poses);
        },
        visit);
  }
  const BodyRow<Dimensions> row = view.row<Dimensions>(near, first, poses);
  trace(
      length, [&](Index n) TACIT_INLINE_LAMBDA { return row.at(first.x + n); }, visit);
}

/// Collects gripped cells that follow each other, and pushes them a batch at a time. No other cell is touched, so
/// that the state has the same bits wherever a row is cut.
template <int Q, class Stored>
class GripBatch {
 public:
  using Real = Arithmetic<Stored>;
  using V = Batch<Real>;

  GripBatch(const CoveredCells<Stored>& cells, CellAddress origin) : cells_(cells), origin_(origin) {}

  TACIT_INLINE void add(const Cover& cover, Index offset, Index length) {
    const Pose& pose = cells_.poses[cover.body];
    const Real grip = cover.gap > 0 ? cells_.view.grip(cover.gap) : core_grip_;
    const Vec3<Real> normal = normal_of_plate<Real>(cover, pose);
    if (offset != first_ + count_) flush();
    const bool slips = normal != Vec3<Real>{};
    Point arm = cover.arm;
    for (Index n = offset; n < offset + length; ++n, ++arm.x) {
      if (count_ == 0) first_ = n;
      const Point wall = pose.velocity_at(arm);
      grips_[count_] = grip;
      unroll<3>([&](auto axis) TACIT_INLINE_LAMBDA {
        normals_[axis][count_] = normal[axis];
        walls_[axis][count_] = static_cast<Real>(wall[axis]);
      });
      slips_ = slips_ || slips;
      if (++count_ == width) flush();
    }
  }

  void flush() {
    if (count_ == 0) return;
    const Populations<Stored> g = cells_.g;
    const CellAddress first = origin_ + first_;
    for_each_batch<Stored>(count_, [&](Index /*offset*/, auto lanes) TACIT_INLINE_LAMBDA {
      std::array<V, Q> values;
      unroll<Q>([&](auto i) TACIT_INLINE_LAMBDA { values[i] = lanes.load(&g.written(first, i)); });
      const Vec3<V> momentum = momentum_of<Q>(values);
      const Grip<V> grip{load(grips_), slips_ ? grips_along(momentum) : load(grips_), load(normals_), load(walls_)};
      push<Q, Real>(values, grip.pull(momentum), [&](auto i, V value) TACIT_INLINE_LAMBDA {
        lanes.store(&g.written(first, i), value);
        return value;
      });
    });
    count_ = 0;
    slips_ = false;
  }

 private:
  static constexpr Index width = V::size;
  using Lanes = std::array<Real, width>;

  TACIT_INLINE static V load(const Lanes& lanes) { return V::load_unaligned(lanes.data()); }
  TACIT_INLINE static Vec3<V> load(const Vec3<Lanes>& lanes) { return {load(lanes.x), load(lanes.y), load(lanes.z)}; }

  V grips_along(const Vec3<V>& momentum) const {
    Vec3<Lanes> momenta;
    for (int axis = 0; axis < 3; ++axis) momentum[axis].store_unaligned(momenta[axis].data());
    Lanes along = grips_;
    for (Index n = 0; n < count_; ++n) {
      const auto lane = [n](const Vec3<Lanes>& lanes) { return Vec3<Real>{lanes.x[n], lanes.y[n], lanes.z[n]}; };
      if (lane(normals_) != Vec3<Real>{})
        along[n] = grip_along_plate<Real>(cells_.view, {grips_[n], 0, lane(normals_), lane(walls_)}, lane(momenta));
    }
    return load(along);
  }

  const CoveredCells<Stored>& cells_;
  CellAddress origin_;
  Real core_grip_ = cells_.view.grip(0);
  Index first_ = 0;
  Index count_ = 0;
  bool slips_ = false;
  Lanes grips_{};
  Vec3<Lanes> normals_;
  Vec3<Lanes> walls_;
};

template <int Q, class Stored>
void grip_stretch(const CoveredCells<Stored>& cells, const Stretch& stretch) {
  GripBatch<Q, Stored> batch(cells, stretch.address);
  for_each_gripped_run<dimensions_of(Q)>(cells.view, cells.poses, stretch.first, stretch.length,
                                         [&](const Cover& cover, Index offset, Index length)
                                             TACIT_INLINE_LAMBDA { batch.add(cover, offset, length); });
  batch.flush();
}

/// An exact sum takes its terms far faster in batches.
class LoadColumns {
 public:
  explicit LoadColumns(std::span<BodyLoad> loads) : loads_(loads) {}

  void add(int body, const std::array<double, 6>& terms) {
    if (body != body_ || count_ == capacity) flush();
    body_ = body;
    for (std::size_t n = 0; n < terms.size(); ++n) columns_[n][count_] = terms[n];
    ++count_;
  }

  void flush() {
    for (std::size_t n = 0; n < columns_.size(); ++n) loads_[body_][n].add(std::span(columns_[n]).first(count_));
    count_ = 0;
  }

 private:
  static constexpr std::size_t capacity = 256;

  std::span<BodyLoad> loads_;
  int body_ = 0;
  std::size_t count_ = 0;
  std::array<std::array<double, capacity>, 6> columns_;
};

template <int Q, class Stored>
void add_stretch_loads(const CoveredCells<Stored>& cells, const Stretch& stretch,
                       const CellForce<Arithmetic<Stored>>& force, LoadColumns& columns) {
  for_each_gripped_run<dimensions_of(Q)>(
      cells.view, cells.poses, stretch.first, stretch.length, [&](Cover cover, Index offset, Index length) {
        for (Index n = offset; n < offset + length; ++n, ++cover.arm.x) {
          columns.add(cells.view.bodies[cover.body].number,
                      covered_load<Q>(cells.view, cover, cells.poses[cover.body], cells.g, stretch.address + n, force));
        }
      });
}

}  // namespace

template <class Stored>
void CoveredCells<Stored>::grip(const Rows& rows) const {
  const Box cells = intersection(swept, rows.cells);
  if (cells.empty()) return;
  with_stencil(q, [&]<int Q>(std::integral_constant<int, Q> /*q*/) {
    for (Index y = cells.lo.y; y < cells.hi.y; ++y) {
      for (const Span& span : layout.spans(rows.first + y - rows.cells.lo.y)) {
        const Index begin = std::max<Index>(span.begin, cells.lo.x);
        const Index end = std::min<Index>(span.end, cells.hi.x);
        grip_stretch<Q>(*this, {span.address + (begin - span.begin), {begin, y, cells.lo.z}, end - begin, 0});
      }
    }
  });
}

template <class Stored>
void CoveredCells<Stored>::add_loads(const Box& cells, const CellForce<Arithmetic<Stored>>& force,
                                     std::span<BodyLoad> loads) const {
  if (!overlap(swept, cells)) return;
  LoadColumns columns(loads);
  with_stencil(q, [&]<int Q>(std::integral_constant<int, Q> /*q*/) {
    for (const Stretch& stretch : layout.stretches(intersection(swept, cells)))
      add_stretch_loads<Q>(*this, stretch, force, columns);
  });
  columns.flush();
}

template struct CoveredCells<double>;
template struct CoveredCells<float>;
template struct CoveredCells<Half>;

}  // namespace tacit::lbm
