#include <algorithm>
#include <memory>
#include <vector>

#include "numerics/lane_fft.hpp"
// The batch's overloads come first.
#include "flux_tube/bracket.hpp"
#include "flux_tube/equations.hpp"

namespace tacit::flux_tube {
namespace {

template <class Place>
std::vector<int> places_of(Index size, Place place) {
  std::vector<int> places(size);
  for (Index n = 0; n < size; ++n) places[n] = static_cast<int>(place(n));
  return places;
}

/// Modes −most … most lie `stride` apart from `−most` on; all the padding is the zero after them.
std::vector<int> padded_places(Index size, Index most, Index stride) {
  return places_of(size, [&](Index n) {
    return stride * (n <= most ? most + n : n >= size - most ? most + n - size : 2 * most + 1);
  });
}

/// One plane at a time, for a batch of v at a time, while it is in the cache. Only the rows that hold modes are
/// transformed along x. Every transform is a forward one: that mirrors real space, which a product does not mind, and
/// leaves the conjugate of the result.
template <class Real>
class HostBracket {
 public:
  HostBracket(const BracketInputs<Real>& inputs, int threads)
      : in_(inputs),
        grid_(inputs.grid),
        pitch_(grid_.x_points + 1),
        spread_x_(grid_.x_points, padded_places(grid_.x_points, grid_.nx, 1)),
        spread_y_(grid_.y_points, padded_places(grid_.y_points, grid_.ny, pitch_)),
        gather_x_(grid_.x_points, places_of(grid_.x_points, std::identity{})),
        gather_y_(grid_.y_points, places_of(grid_.y_points, std::identity{})),
        scratch_(threads) {
    for (Index i = -grid_.nx; i <= grid_.nx; ++i) kx_.push_back(grid_.template gradient<Real>(i, 0).im);
    const Index longest = std::max(grid_.x_points, grid_.y_points);
    for (Scratch& own : scratch_) {
      own = {Lines(2 * grid_.ny * pitch_ + 2 * pitch_), Lines(2 * grid_.nkx() + 2), Lines(2 * longest),
             Lines(2 * longest)};
      own.chi.resize(grid_.points() * (in_.c.electromagnetic ? 2 : 1));
    }
  }

  void work_on(const PlaneView& view, Index plane, int thread) {
    Scratch& own = scratch_[thread];
    find_gradients_of_chi(plane, own);
    const Index stride = in_.c.layout.v_stride;
    for (Index n = 0; n < stride; n += lanes) {
      spread_along_x(own, [&](Index j) {
        return [=, this, row = view.source<Real>(plane, j) + n](Index i) {
          prefetch_next_ky(row + 2 * stride * i);
          return load_row<V>(row + 2 * stride * i, stride);
        };
      });
      const V velocity = V(in_.c.planes[plane].speed) * Velocity<V>(in_.c, n).v;
      in_.c.electromagnetic ? multiply<true>(own, velocity) : multiply<false>(own, velocity);
      for (Index j = 0; j <= grid_.ny; ++j) gather_along_x(own, j, view.target<Real>(plane, j) + n);
    }
  }

 private:
  using V = Batch<Real>;
  using Element = Complex<V>;
  static constexpr Index lanes = V::size;

  struct Lines : std::vector<Element, xsimd::aligned_allocator<Element, 64>> {
    explicit Lines(Index size = 0) { this->resize(size, {V(0), V(0)}); }
  };

  struct Scratch {
    Lines mixed;  ///< By ky from −ny, and x. The last row stays zero.
    Lines modes;  ///< Two rows of kx, each with a zero after it.
    Lines lines;
    Lines passes;
    std::vector<Complex<Real>> chi;  ///< The gradients of J0 φ, and then of J0 A, by x and y.
  };

  Element* mixed_row(Scratch& own, Index j) const { return &own.mixed[(grid_.ny + j) * pitch_]; }

  void prefetch_next_ky(const Real* row) const {
    prefetch<V>(row + next_ky_);
    prefetch<V>(row + next_ky_ + in_.c.layout.v_stride);
  }

  /// `row(j)(i)` is the field in column i of row j.
  template <class RowOf>
  void spread_along_x(Scratch& own, RowOf row) const {
    Element* upper = own.modes.data();
    Element* lower = upper + grid_.nkx() + 1;
    const Index last = 2 * grid_.nx;
    const Real* kxs = kx_.data();
    for (Index j = 0; j <= grid_.ny; ++j) {
      const auto mode = row(j);
      const V ky(grid_.template gradient<Real>(0, -j).re);
      for (Index i = 0; i <= last; ++i) {
        const V kx(kxs[i]);
        const Element value = mode(i);
        const V across = kx * value.im;
        const V along = kx * value.re;
        upper[i].re = xsimd::fnms(ky, value.re, across);
        upper[i].im = xsimd::fnma(ky, value.im, along);
        lower[last - i].re = xsimd::fms(ky, value.re, across);
        lower[last - i].im = xsimd::fnms(ky, value.im, along);
      }
      spread_x_.transform(upper, mixed_row(own, j), own.passes.data());
      if (j > 0) spread_x_.transform(lower, mixed_row(own, -j), own.passes.data());
    }
  }

  /// J0 φ goes through the first lane, and J0 A through the second.
  void find_gradients_of_chi(Index plane, Scratch& own) const {
    std::array<Real, lanes + 1> unit{0, 1};
    const V first = load<V>(&unit[1]);
    const V second = load<V>(unit.data());
    spread_along_x(own, [&](Index j) {
      return [&, j](Index i) {
        const Potentials<Real> fields = in_.averaged(plane, j, i);
        return multiply_add(first, as<V>(fields.phi), second * as<V>(fields.a));
      };
    });
    Element largest{V(0), V(0)};
    Element* line = own.lines.data();
    for (Index x = 0; x < grid_.x_points; ++x) {
      spread_y_.transform(&own.mixed[x], line, own.passes.data());
      for (Index y = 0; y < grid_.y_points; ++y) {
        largest = {xsimd::max(largest.re, xsimd::abs(line[y].re)), xsimd::max(largest.im, xsimd::abs(line[y].im))};
        own.chi[x * grid_.y_points + y] = lane(line[y], 0);
        if (in_.c.electromagnetic) own.chi[grid_.points() + x * grid_.y_points + y] = lane(line[y], 1);
      }
    }
    const double fastest = in_.c.planes[plane].speed * in_.v_max;
    const Complex<double> bound = multiply_add(fastest, as<double>(lane(largest, 1)), as<double>(lane(largest, 0)));
    in_.rates[plane - in_.planes.begin] = grid_.rate(bound.re, bound.im);
  }

  static Complex<Real> lane(const Element& element, Index n) {
    return {reinterpret_cast<const Real*>(&element.re)[n], reinterpret_cast<const Real*>(&element.im)[n]};
  }

  /// Takes two columns to real space, and their two real products back as one complex line. Rows 0 to ny of `mixed`
  /// then hold twice the products' transforms along y.
  template <bool Electromagnetic>
  void multiply(Scratch& own, V velocity) const {
    const Index height = grid_.y_points;
    Element* left = own.lines.data();
    Element* right = left + height;
    const Index to_a = grid_.points();
    const auto product = [&](const Element& g, const Complex<Real>* chi) {
      if constexpr (Electromagnetic) {
        const Element both = multiply_subtract(velocity, as<V>(chi[to_a]), as<V>(*chi));
        return xsimd::fms(both.im, g.re, both.re * g.im);
      }
      return xsimd::fms(V(chi->im), g.re, V(chi->re) * g.im);
    };
    for (Index x = 0; x < grid_.x_points; x += 2) {
      spread_y_.transform(&own.mixed[x], left, own.passes.data());
      spread_y_.transform(&own.mixed[x + 1], right, own.passes.data());
      const Complex<Real>* chi = &own.chi[x * height];
      for (Index y = 0; y < height; ++y) {
        left[y].re = product(left[y], chi + y);
        left[y].im = product(right[y], chi + height + y);
      }
      gather_y_.transform(left, right, own.passes.data());
      Element* out = mixed_row(own, 0) + x;
      for (Index j = 0, rows = grid_.ny + 1, pitch = pitch_; j < rows; ++j, out += pitch) {
        const Element& plus = right[j];
        const Element& minus = right[j == 0 ? 0 : height - j];
        out[0].re = plus.re + minus.re;
        out[0].im = plus.im - minus.im;
        out[1].re = plus.im + minus.im;
        out[1].im = minus.re - plus.re;
      }
    }
  }

  /// The row ky = 0 is written with exact conjugate symmetry, and the mean as zero.
  void gather_along_x(Scratch& own, Index j, Real* target) const {
    Element* line = own.lines.data();
    gather_x_.transform(mixed_row(own, j), line, own.passes.data());
    const Index stride = in_.c.layout.v_stride;
    const Index nx = grid_.nx;
    const V scale(Real(0.5 / static_cast<double>(grid_.points())));
    Real* middle = target + 2 * stride * nx;
    store_row(middle, stride, j == 0 ? Element{V(0), V(0)} : scale * conjugate(line[0]));
    const Element* end = line + grid_.x_points;
    for (Index i = 1; i <= nx; ++i) {
      prefetch_next_ky(middle + 2 * stride * i);
      prefetch_next_ky(middle - 2 * stride * i);
      store_row(middle + 2 * stride * i, stride, scale * conjugate(line[i]));
      store_row(middle - 2 * stride * i, stride, j == 0 ? scale * line[i] : scale * conjugate(end[-i]));
    }
  }

  BracketInputs<Real> in_;
  BracketGrid grid_;
  Index pitch_;  ///< Of the rows of `mixed`: odd, so that a column is spread over the cache.
  Index next_ky_ = grid_.nkx() * in_.c.layout.row_values();
  LaneFft<Real> spread_x_;
  LaneFft<Real> spread_y_;
  LaneFft<Real> gather_x_;
  LaneFft<Real> gather_y_;
  std::vector<Real> kx_;
  std::vector<Scratch> scratch_;
};

}  // namespace

template <class Real>
BracketLoop host_bracket(const BracketInputs<Real>& inputs, int threads) {
  return [bracket = std::make_shared<HostBracket<Real>>(inputs, threads)](const PlaneView& view) {
    return LoopKernel([=](Range planes, Index /*step*/, int thread) {
      const FlushDenormals flush;
      for (Index plane = planes.begin; plane < planes.end; ++plane) bracket->work_on(view, plane, thread);
    });
  };
}

template BracketLoop host_bracket(const BracketInputs<float>&, int);
template BracketLoop host_bracket(const BracketInputs<double>&, int);

}  // namespace tacit::flux_tube
