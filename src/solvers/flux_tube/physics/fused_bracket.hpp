// The bracket in a GPU's shared memory, for planes that fit there. The distribution is read once and written once.
#pragma once

#include "numerics/sheet_fft.hpp"
#include "solvers/flux_tube/physics/bracket.hpp"

namespace tacit::flux_tube {

/// So many threads can each keep a butterfly of 12 points in their registers, on the way there and back.
inline constexpr int sheet_threads = 384;
/// The way there alone needs fewer registers.
inline constexpr int one_way_threads = 640;

/// What the two kernels below have in common.
template <class Real>
struct SheetTransforms {
  using Work = typename SheetFft<Real>::Work;

  BracketGrid grid;
  SheetFft<Real> fft;
  View<const Complex<Real>, 1> roots;
  View<const int, 1> places;  ///< Of the columns along x.

  TACIT_INLINE typename SheetFft<Real>::Shifts shifts() const { return {grid.shifts.first, places.first}; }

  template <class Team>
  TACIT_INLINE Work prepare(Team& team) const {
    const Scratch<Real> sheet = team.scratch(2, fft.sheet_size(), 0);
    const Scratch<Real> own_roots = team.scratch(2, fft.root_count(), 0);
    const Work work{{sheet[0], sheet[1]}, {own_roots[0], own_roots[1]}};
    team.together(fft.root_count(), [&](auto lanes) TACIT_INLINE_LAMBDA {
      lanes.each_scalar([&](Index n) TACIT_INLINE_LAMBDA { work.roots.set(int(n), roots(n)); });
    });
    return work;
  }

  template <class Team, class Value>
  TACIT_INLINE void put_gradients(Team& team, const Work& work, Value value) const {
    fft.put_modes(
        team, work, [&](int i, int j) TACIT_INLINE_LAMBDA { return value(j, grid.nx + i); },
        [&](int i, int j) TACIT_INLINE_LAMBDA { return grid.gradient<Real>(i, j); });
  }
};

/// Such a plane needs no bracket.
template <class Team, class Real>
TACIT_INLINE bool is_weightless(Team& team, const Coefficients<Real>& c, const RowIndex& plane) {
  bool found = false;  // the host goes through a kernel too, and cannot read its tables
  team.together(1, [&](auto /*lanes*/) TACIT_INLINE_LAMBDA { found = c.plane(plane).is_weightless(); });
  return found;
}

/// Takes the gradients of each plane's χ to real space, and finds the fastest advection there. They get the factor that
/// the transforms leave out.
template <class Real>
struct FindFlow {
  using Form = TeamKernel<1, Real, one_way_threads>;
  using Work = typename SheetFft<Real>::Work;
  static constexpr GpuHints gpu_hints{.scratch_is_shared = true};

  Coefficients<Real> c;
  SheetTransforms<Real> sheets;
  double v_max;
  AveragedFields<Real> averaged;
  View<Real, 5> flow;  ///< By plane, part of χ, direction of the gradient, y and x.
  View<double, 3> rates;

  /// There are few planes, so each takes all the threads that its last pass, of 4 or 8 points, has work for.
  Index useful_threads() const { return sheets.grid.points() / 4; }

  /// The transform needs all registers. In this order, and without a loop, nvcc spills none.
  template <class Team>
  TACIT_INLINE void operator()(Team& team, Index number) const {
    const int plane = int(number);
    const Work work = sheets.prepare(team);
    Complex<Real>* const largest = team.complex_scratch(1, 2)[0];  // by part of χ
    if (is_weightless(team, c, row_of_plane(plane))) return;
    if (c.fields > 1) find_part(team, work, plane, 1, largest);
    find_part(team, work, plane, 0, largest);
    team.alone(1, [&](auto /*lanes*/) TACIT_INLINE_LAMBDA { store_rate(row_of_plane(plane), largest); });
  }

  template <class Team>
  TACIT_INLINE void find_part(Team& team, const Work& work, int plane, int part, Complex<Real>* largest) const {
    sheets.put_gradients(team, work, [&, at = row_of_plane(plane)](Index ky, Index kx) TACIT_INLINE_LAMBDA {
      const ByParity<Real> chi = averaged(at, ky, kx);
      return part == 0 ? chi.even : chi.odd;
    });
    sheets.fft.to_points(team, work, sheets.shifts());
    team.together(sheets.grid.x_points, [&](auto lanes) TACIT_INLINE_LAMBDA {
      const Complex<Real> most = store(work.sheet, plane, part, lanes);
      if (lanes.lead()) largest[part] = most;
    });
  }

  TACIT_INLINE RowIndex row_of_plane(int plane) const {
    const int mus = int(c.mu.size());
    const int species = int(c.species.size());
    return {c.z.begin + plane / mus / species, c.species.begin + plane / mus % species, c.mu.begin + plane % mus};
  }

  /// Returns the largest magnitude of each gradient.
  template <class Lanes>
  TACIT_INLINE Complex<Real> store(const SplitComplex<Real>& sheet, int plane, int part, Lanes lanes) const {
    const Real scale(0.5 / static_cast<double>(sheets.grid.points()));
    Complex<Real> most{};
    lanes.template each_row<32>({0, sheets.grid.y_points}, [&](Index y, auto row) TACIT_INLINE_LAMBDA {
      row.each_scalar([&](Index x) TACIT_INLINE_LAMBDA {
        const Complex<Real> gradient = sheet[int(y * sheets.fft.pitch() + x)];
        most = largest_parts(most, gradient);
        flow(plane, part, 0, y, x) = scale * gradient.re;
        flow(plane, part, 1, y, x) = scale * gradient.im;
      });
    });
    return {lanes.max(most.re), lanes.max(most.im)};
  }

  TACIT_INLINE void store_rate(const RowIndex& at, const Complex<Real>* largest) const {
    Complex<double> bound = as<double>(largest[0]);
    if (c.fields > 1) bound = multiply_add(c.plane(at).speed * v_max, as<double>(largest[1]), bound);
    rates(at.z, at.s, at.mu) = sheets.grid.rate(bound.re, bound.im);
  }
};

/// An item is a group of neighbouring v in a plane. Their modes are fetched together, since they share sectors of
/// memory, and then take turns in the sheet.
template <class Real>
struct FusedBracket {
  using Form = TeamKernel<4, Real, sheet_threads>;
  using Work = typename SheetFft<Real>::Work;
  static constexpr GpuHints gpu_hints{.scratch_is_shared = true};

  Coefficients<Real> c;
  SheetTransforms<Real> sheets;
  int group_bits;  ///< A group has 2 to this power of v.
  View<const Real, 5> flow;
  WholePlanes<Real, 7> planes;

  /// Most passes have about so many butterflies, or twice as many.
  Index useful_threads() const { return sheets.grid.points() / 12; }

  /// Between the modes of successive v, which puts them into different banks.
  TACIT_INLINE static Index modes_apart(const BracketGrid& grid) {
    return round_up(grid.nkx() * (grid.ny + 1), 32) + 4;
  }

  /// With room for the alignment of the three parts.
  static Index scratch_bytes(const BracketGrid& grid, int group_bits) {
    const Index values =
        (grid.x_points + 1) * grid.y_points + grid.x_points + grid.y_points + (modes_apart(grid) << group_bits);
    return values * Index{sizeof(Complex<Real>)} + 3 * ScratchPool::alignment;
  }

  template <class Team>
  TACIT_INLINE void operator()(Team& team, Index z, Index s, Index mu, Index group) const {
    const int apart = int(modes_apart(sheets.grid));
    const Scratch<Real> scratch = team.scratch(2, apart << group_bits, 0);
    const SplitComplex<Real> modes{scratch[0], scratch[1]};
    const Work work = sheets.prepare(team);
    const RowIndex at{z, s, mu};
    const Index first = group << group_bits;
    if (is_weightless(team, c, at)) return;
    team.together(sheets.grid.nkx() << group_bits, [&](auto lanes) TACIT_INLINE_LAMBDA {
      each_mode(
          lanes, [&](Index ky) TACIT_INLINE_LAMBDA { return planes(z, s, mu).source(ky) + first; },
          [&](const Real* value, int n) TACIT_INLINE_LAMBDA { modes.set(n, load_row<Real>(value, c.v_stride)); });
    });
    for (int v = 0; v < 1 << group_bits; ++v)
      form_bracket(team, work, {modes.re + v * apart, modes.im + v * apart}, at, first + v);
    team.together(sheets.grid.nkx() << group_bits, [&](auto lanes) TACIT_INLINE_LAMBDA {
      each_mode(
          lanes, [&](Index ky) TACIT_INLINE_LAMBDA { return planes(z, s, mu).target(ky) + first; },
          [&](Real* value, int n) TACIT_INLINE_LAMBDA { store_row(value, c.v_stride, modes[n]); });
    });
  }

  /// Calls visit(where a mode of a v lies in its row, and where among the group's modes).
  template <class Lanes, class RowOf, class Visit>
  TACIT_INLINE void each_mode(Lanes lanes, RowOf row_of_ky, Visit visit) const {
    const BracketGrid& grid = sheets.grid;
    lanes.template each_row<32>({0, grid.ny + 1}, [&](Index ky, auto row) TACIT_INLINE_LAMBDA {
      auto* const values = row_of_ky(ky);
      row.each_scalar([&](Index n) TACIT_INLINE_LAMBDA {
        const int kx = int(n) >> group_bits;
        const int v = int(n) - (kx << group_bits);
        visit(values + 2 * c.v_stride * kx + v, int(v * modes_apart(grid) + ky * grid.nkx()) + kx);
      });
    });
  }

  /// Of one v, in place. The row ky = 0 gets exact conjugate symmetry, and no mean.
  template <class Team>
  TACIT_INLINE void form_bracket(Team& team, const Work& work, const SplitComplex<Real>& modes, const RowIndex& at,
                                 Index v) const {
    const BracketGrid& grid = sheets.grid;
    const int points = int(grid.points());
    const Real* chi = nullptr;
    Real velocity = 0;
    team.together(1, [&](auto /*lanes*/) TACIT_INLINE_LAMBDA {
      chi = flow.row(planes(at.z, at.s, at.mu).number);
      velocity = c.plane(at).speed * Velocity<Real>(c, v).v;
    });
    sheets.put_gradients(team, work,
                         [&](Index ky, Index kx) TACIT_INLINE_LAMBDA { return modes[int(ky * grid.nkx() + kx)]; });
    sheets.fft.apply_at_points(
        team, work,
        [&](const Complex<Real>& of_g, int y, int x) TACIT_INLINE_LAMBDA {
          const Real* here = chi + (y * int(grid.x_points) + x);
          Complex<Real> of_chi = load_row<Real>(here, points);
          if (c.fields > 1) of_chi = multiply_subtract(velocity, load_row<Real>(here + 2 * points, points), of_chi);
          return advection(of_chi, of_g);
        },
        sheets.shifts());
    team.for_each(grid.ny + 1, grid.nkx(), [&](Index j, auto lanes) TACIT_INLINE_LAMBDA {
      lanes.each_scalar([&](Index kx) TACIT_INLINE_LAMBDA {
        const int i = int(kx - grid.nx);
        Complex<Real> bracket{};
        if (j > 0 || i > 0) bracket = sheets.fft.mode(work, i, int(j));
        if (j == 0 && i < 0) bracket = conjugate(sheets.fft.mode(work, -i, 0));
        modes.set(int(j * grid.nkx() + kx), bracket);
      });
    });
  }
};

}  // namespace tacit::flux_tube
