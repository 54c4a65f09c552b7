// Two-dimensional Fourier transforms for dealiased products, which the threads of a team make together in their
// scratch.
#pragma once

#include <numbers>
#include <span>

#include "core/divisor.hpp"
#include "core/errors.hpp"
#include "numerics/fft_radices.hpp"

namespace tacit {

/// Complex numbers with their parts apart, so that neighbouring threads use all banks of a GPU's shared memory.
template <class Real>
struct SplitComplex {
  Real* re;
  Real* im;

  TACIT_INLINE Complex<Real> operator[](int n) const { return {re[n], im[n]}; }
  TACIT_INLINE void set(int n, const Complex<Real>& value) const {
    re[n] = value.re;
    im[n] = value.im;
  }
};

/// Takes the modes (−nx … nx, −ny … ny) to a sheet of points, and a real function back to its modes with j ≥ 0. Lines
/// that hold only zeros, or modes that are not wanted, are left out.
///
/// As in LaneFft, the way there is a forward transform in place, the way back retraces it, neither is normalised, and
/// the points lie in an order of their own.
template <class Real>
class SheetFft {
 public:
  /// The sizes are above three times the modes, and ones that fast_fft_size returns.
  SheetFft(Index x_points, Index y_points, Index nx, Index ny)
      : x_points_(int(x_points)), y_points_(int(y_points)), nx_(int(nx)), ny_(int(ny)) {
    add_passes({.points = x_points_,
                .stride = 1,
                .line_stride = pitch(),
                .lines = 2 * ny_ + 1,
                .lines_back = ny_ + 1,
                .last_before_gap = ny_,
                .gap = y_points_ - 2 * ny_ - 1,
                .first_root = 0},
               nx_);
    x_passes_ = count_;
    add_passes({.points = y_points_,
                .stride = pitch(),
                .line_stride = 1,
                .lines = x_points_,
                .lines_back = x_points_ / 2,
                .last_before_gap = x_points_,
                .gap = 0,
                .first_root = x_points_},
               ny_);
  }

  /// The roots of unity along x, and then those along y.
  TACIT_INLINE int root_count() const { return x_points_ + y_points_; }
  Complex<Real> root(Index n) const {
    const double turns = n < x_points_ ? double(n) / x_points_ : double(n - x_points_) / y_points_;
    return {Real(std::cos(2 * std::numbers::pi * turns)), Real(-std::sin(2 * std::numbers::pi * turns))};
  }

  struct Work {
    SplitComplex<Real> sheet;
    SplitComplex<Real> roots;  ///< The caller fills them in.
  };

  /// It is odd, so that the threads of a warp can take a row each.
  TACIT_INLINE int pitch() const { return x_points_ + 1; }
  TACIT_INLINE int sheet_size() const { return y_points_ * pitch(); }

  /// Puts a real function's modes into the sheet, each times factor(i, j). mode(i, j) is asked only for j ≥ 0.
  template <class Team, class Mode, class Factor>
  TACIT_INLINE void put_modes(Team& team, const Work& work, Mode mode, Factor factor) const {
    for_each(team, ny_ + 1, 2 * nx_ + 1, [&](int j, int column) TACIT_INLINE_LAMBDA {
      const int i = column - nx_;
      const Complex<Real> value = mode(i, j);
      work.sheet.set(place_of(i, j), factor(i, j) * value);
      if (j > 0) work.sheet.set(place_of(-i, -j), factor(-i, -j) * conjugate(value));
    });
  }
  TACIT_INLINE Complex<Real> mode(const Work& work, int i, int j) const { return work.sheet[place_of(i, j)]; }

  /// Rows that are shifted along x, round the sheet, before they are transformed along y.
  struct Shifts {
    const int* by_row = nullptr;  ///< Mode (i, j) counts as (i − by_row[j], j). Each is at least 0, and below x_points.
    const int* places = nullptr;  ///< See place_along_x().
  };

  /// Where a column of the sheet really lies.
  int place_along_x(int column) const {
    int place = 0;
    for (int n = 0; n < x_passes_; ++n)
      place += int(column / passes_[n].apart) % passes_[n].radix * passes_[n].root_step;
    return place;
  }

  template <class Team>
  TACIT_INLINE void to_points(Team& team, const Work& work, Shifts shifts = {}) const {
    split_up_to(count_, team, work, shifts);
  }

  /// Replaces the modes by twice those of the real function(value at the point, y, x). The points themselves stay in
  /// registers, and two real columns go back as one complex one.
  template <class Team, class Function>
  TACIT_INLINE void apply_at_points(Team& team, const Work& work, Function function, Shifts shifts = {}) const {
    split_up_to(count_ - 1, team, work, shifts);
    apply_to_blocks(team, work, function);
    for (int n = count_ - 2; n >= 0; --n) {
      if (n + 1 == x_passes_) part_columns(team, work);
      if (n + 1 == x_passes_ && shifts.by_row != nullptr) shift_rows(team, work, shifts, true);
      join(team, work, passes_[n]);
    }
  }

 private:
  /// Of butterflies along all lines in one direction.
  struct Pass {
    int points;
    int stride;
    int line_stride;
    int lines;
    int lines_back;
    int last_before_gap;  ///< Between the lines.
    int gap;
    int first_root;
    int radix = 0;
    int root_step = 0;
    int first_zero = 0;  ///< The points of a line that are taken as zero, and are not wanted back.
    int zeros = 0;
    Divisor apart{};

    TACIT_INLINE bool holds(int point) const { return unsigned(point - first_zero) >= unsigned(zeros); }
  };

  /// One butterfly's points and twiddle factors.
  struct Butterfly {
    TACIT_INLINE Butterfly(const Pass& of_pass, const Work& in_work, int radix, int number, int line)
        : pass(of_pass), work(in_work), apart(int(pass.apart.value())) {
      const int part = int(number / pass.apart);
      first = number + part * (radix - 1) * apart;
      root_step = (number - part * apart) * pass.root_step;
      start = (line > pass.last_before_gap ? line + pass.gap : line) * pass.line_stride + first * pass.stride;
    }

    TACIT_INLINE int place(int k) const { return start + k * (apart * pass.stride); }
    TACIT_INLINE bool holds(int k) const { return pass.holds(first + k * apart); }
    TACIT_INLINE Complex<Real> twiddle(int k) const { return work.roots[pass.first_root + k * root_step]; }

    template <int Radix>
    TACIT_INLINE Points<Real, Radix> transformed() const {
      Points<Real, Radix> x;
      unroll<Radix>([&](int k) TACIT_INLINE_LAMBDA { x[k] = holds(k) ? work.sheet[place(k)] : Complex<Real>{}; });
      butterfly<Radix>(x);
      return x;
    }
    template <int Radix>
    TACIT_INLINE void transform_back(Points<Real, Radix>& x) const {
      backward_butterfly<Radix>(x);
      unroll<Radix>([&](int k) TACIT_INLINE_LAMBDA {
        if (holds(k)) work.sheet.set(place(k), x[k]);
      });
    }

    const Pass& pass;
    const Work& work;
    int apart;
    int first;
    int root_step;
    int start;
  };

  using AllRadices = Radices<3, 4, 5, 6, 8, 12>;

  void add_passes(Pass pass, int most) {
    std::vector<int> radices = radices_of(pass.points);
    std::erase(radices, 1);
    int length = pass.points;
    pass.first_zero = most + 1;
    pass.zeros = pass.points - 2 * most - 1;
    for (std::size_t n = 0; length > 1; ++n, length /= pass.radix, pass.zeros = 0) {
      pass.radix = n < radices.size() ? radices[n] : length;
      pass.root_step = pass.points / length;
      pass.apart = Divisor(length / pass.radix);
      passes_.at(count_++) = pass;
    }
    expect(pass.radix == 4 || pass.radix == 8, "a transform has small factors");
  }

  TACIT_INLINE int place_of(int i, int j) const {
    return (j < 0 ? j + y_points_ : j) * pitch() + (i < 0 ? i + x_points_ : i);
  }

  template <class Team, class Visit>
  TACIT_INLINE static void for_each(Team& team, int rows, int columns, Visit visit) {
    team.for_each(rows, columns, [&](Index row, auto lanes) TACIT_INLINE_LAMBDA {
      lanes.each_scalar([&](Index column) TACIT_INLINE_LAMBDA { visit(int(row), int(column)); });
    });
  }

  template <class Team>
  TACIT_INLINE void split_up_to(int end, Team& team, const Work& work, Shifts shifts) const {
    for (int n = 0; n < end; ++n) {
      split(team, work, passes_[n]);
      if (n + 1 == x_passes_ && shifts.by_row != nullptr) shift_rows(team, work, shifts, false);
    }
  }

  /// At the points along x, a shift of the modes is a phase. Only the rows with j > 0 are shifted back.
  template <class Team>
  TACIT_INLINE void shift_rows(Team& team, const Work& work, Shifts shifts, bool back) const {
    for_each(team, ny_, x_points_, [&](int row, int x) TACIT_INLINE_LAMBDA {
      const int j = row + 1;
      const Complex<Real> phase = work.roots[shifts.by_row[j] * shifts.places[x] % x_points_];
      work.sheet.set(place_of(x, j), mode(work, x, j) * (back ? phase : conjugate(phase)));
      if (!back) work.sheet.set(place_of(x, -j), mode(work, x, -j) * phase);
    });
  }

  /// By decimation in frequency.
  template <class Team>
  TACIT_INLINE static void split(Team& team, const Work& work, const Pass& pass) {
    AllRadices::choose(pass.radix, [&](auto radix) TACIT_INLINE_LAMBDA {
      constexpr int count = radix;
      for_each(team, pass.points / count, pass.lines, [&](int number, int line) TACIT_INLINE_LAMBDA {
        const Butterfly one(pass, work, count, number, line);
        Points<Real, count> x = one.template transformed<count>();
        if (one.apart > 1)
          unroll<count - 1>([&](int k) TACIT_INLINE_LAMBDA { x[k + 1] = x[k + 1] * one.twiddle(k + 1); });
        unroll<count>([&](int k) TACIT_INLINE_LAMBDA { work.sheet.set(one.place(k), x[k]); });
      });
    });
  }

  /// Undoes that.
  template <class Team>
  TACIT_INLINE static void join(Team& team, const Work& work, const Pass& pass) {
    AllRadices::choose(pass.radix, [&](auto radix) TACIT_INLINE_LAMBDA {
      constexpr int count = radix;
      for_each(team, pass.points / count, pass.lines_back, [&](int number, int line) TACIT_INLINE_LAMBDA {
        const Butterfly one(pass, work, count, number, line);
        Points<Real, count> x;
        unroll<count>([&](int k) TACIT_INLINE_LAMBDA { x[k] = work.sheet[one.place(k)]; });
        if (one.apart > 1)
          unroll<count - 1>([&](int k) TACIT_INLINE_LAMBDA { x[k + 1] = x[k + 1] * conjugate(one.twiddle(k + 1)); });
        one.template transform_back<count>(x);
      });
    });
  }

  /// The last pass there and the first one back. The right half of the sheet becomes the imaginary part of the left.
  template <class Team, class Function>
  TACIT_INLINE void apply_to_blocks(Team& team, const Work& work, Function function) const {
    const Pass& pass = passes_[count_ - 1];
    const int half = x_points_ / 2;
    Radices<4, 8>::choose(pass.radix, [&](auto radix) TACIT_INLINE_LAMBDA {
      constexpr int count = radix;
      for_each(team, y_points_ / count, half, [&](int number, int x) TACIT_INLINE_LAMBDA {
        const Butterfly left(pass, work, count, number, x);
        Points<Real, count> both;
        const Points<Real, count> on_left = left.template transformed<count>();
        unroll<count>([&](int k) TACIT_INLINE_LAMBDA { both[k].re = function(on_left[k], left.first + k, x); });
        const Points<Real, count> on_right =
            Butterfly(pass, work, count, number, x + half).template transformed<count>();
        unroll<count>([&](int k) TACIT_INLINE_LAMBDA { both[k].im = function(on_right[k], left.first + k, x + half); });
        left.template transform_back<count>(both);
      });
    });
  }

  /// By the symmetry of a real line's modes.
  template <class Team>
  TACIT_INLINE void part_columns(Team& team, const Work& work) const {
    for_each(team, ny_ + 1, x_points_ / 2, [&](int j, int x) TACIT_INLINE_LAMBDA {
      const Complex<Real> plus = mode(work, x, j);
      const Complex<Real> minus = conjugate(mode(work, x, -j));
      work.sheet.set(place_of(x, j), plus + minus);
      work.sheet.set(place_of(x + x_points_ / 2, j), times_i(minus - plus));
    });
  }

  int x_points_;
  int y_points_;
  int nx_;
  int ny_;
  int count_ = 0;
  int x_passes_ = 0;
  std::array<Pass, 12> passes_{};  ///< Enough for any sheet that fits into shared memory.
};

}  // namespace tacit
