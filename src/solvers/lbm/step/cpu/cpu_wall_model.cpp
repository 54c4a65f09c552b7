#include "solvers/lbm/step/cpu/cpu_storage.hpp"
// Next, so that its templates see the SIMD overloads.
#include "solvers/lbm/step/cpu/cpu_wall_model.hpp"

#include "solvers/lbm/physics/wall_model.hpp"

namespace tacit::lbm {
namespace {

void move_walls(WallLayer& layer, Index first, Index count, DriveTable drive) {
  for (Index n = first; n < first + count; ++n) {
    if (layer.extras[n].drive == LayerExtras::none) continue;
    const Point motion = drive.parts(layer.extras[n].drive);
    for (int axis = 0; axis < 3; ++axis) layer.columns[4 + axis][n] = static_cast<float>(motion[axis]);
  }
}

template <class Real>
TACIT_INLINE void follow(const WallModel<Real>& model, std::span<const LayerExtras> cells,
                         const Vec3<Batch<Real>>& asked, Slip* slips) {
  Vec3<std::array<Real, Batch<Real>::size>> lanes;
  unroll<3>([&](auto axis) TACIT_INLINE_LAMBDA { asked[axis].store_unaligned(lanes[axis].data()); });
  for (std::size_t n = 0; n < cells.size(); ++n) {
    if (cells[n].slip != LayerExtras::none) model.follow(slips[cells[n].slip], {lanes.x[n], lanes.y[n], lanes.z[n]});
  }
}

/// One loop serves whole and partial batches, since most runs are short.
template <int Q, class Stored, class Real = Arithmetic<Stored>>
void mix_cells(const WallModel<Real>& model, WallLayer& layer, Populations<Stored> g, CellAddress address, Index first,
               Index count, bool advances) {
  using V = Batch<Real>;
  constexpr Index width = V::size;
  for (Index n = 0; n < count; n += width) {
    const FirstLanes<Stored> lanes(count - n);
    const auto column = [&](int which)
                            TACIT_INLINE_LAMBDA { return V::load_unaligned(&layer.columns[which][first + n]); };
    std::array<V, Q> values{V(0.0F)};
    unroll<Q - 1>([&](auto i) TACIT_INLINE_LAMBDA { values[i + 1] = lanes.load(&g.written(address + n, i + 1)); });
    const Vec3<V> asked =
        model.template mix<Q>(values, NearWall<V>::from(column), [&](auto i, V value) TACIT_INLINE_LAMBDA {
          if (advances) lanes.store(&g.written(address + n, i), value);
        });
    follow(model, std::span(layer.extras).subspan(first + n, std::min(count - n, width)), asked, layer.slips.data());
  }
}

}  // namespace

template <class Stored>
void CpuWallModel<Stored>::add_slips(const Rows& rows, bool are_whole, Populations<Stored> g) const {
  const std::span<const SlipLink> links = layer_.links.rows(rows.first, rows.count());
  if (links.empty()) return;
  std::array<Stored*, 27> arrays;
  for (int i = 1; i < level_.flow.q; ++i) arrays[i] = g.array(i);
  for (const SlipLink& link : links) {
    if (are_whole || rows.hold(layer_.slipping_cells[link.slip].x))
      add_slip(link, layer_.slips.data(), arrays[link.direction]);
  }
}

template <class Stored>
void CpuWallModel<Stored>::mix(const Rows& rows, Populations<Stored> g, DriveTable drive, bool advances) const {
  const auto model = level_.wall_model<Arithmetic<Stored>>(layer_.law.data(), advances);
  with_stencil(level_.flow.q, [&]<int Q>(std::integral_constant<int, Q> /*q*/) {
    for (const LayerRun& run : layer_.runs.rows(rows.first, rows.count())) {
      const Index skipped = std::max<Index>(rows.cells.lo.x - run.x, 0);
      const Index count = std::min<Index>(rows.cells.hi.x - run.x, run.length) - skipped;
      if (layer_.is_driven) move_walls(layer_, run.first + skipped, count, drive);
      mix_cells<Q>(model, layer_, g, run.address + skipped, run.first + skipped, count, advances);
    }
  });
}

template class CpuWallModel<double>;
template class CpuWallModel<float>;
template class CpuWallModel<Half>;

}  // namespace tacit::lbm
