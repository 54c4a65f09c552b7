#include "numerics/sheet_fft.hpp"

#include <gtest/gtest.h>

#include <random>

#include "numerics/fft_size.hpp"

namespace tacit {
namespace {

struct OneThread {
  Index columns = 0;

  static void for_each(Index rows, Index columns, auto body) {
    for (Index row = 0; row < rows; ++row) body(row, OneThread{columns});
  }
  void each_scalar(auto body) const {
    for (Index column = 0; column < columns; ++column) body(column);
  }
};

/// What is not written holds NaN, so that a transform which reads it shows.
struct Sheet {
  explicit Sheet(const SheetFft<double>& fft) : values(2 * Index{fft.sheet_size() + fft.root_count()}, std::nan("")) {
    double* const roots = &values[2 * Index{fft.sheet_size()}];
    work = {{values.data(), &values[fft.sheet_size()]}, {roots, roots + fft.root_count()}};
    for (int n = 0; n < fft.root_count(); ++n) work.roots.set(n, fft.root(n));
  }

  std::vector<double> values;
  SheetFft<double>::Work work{};
};

struct Modes {
  Modes(int most_x, int most_y, std::mt19937& random) : nx(most_x), ny(most_y) {
    std::uniform_real_distribution<double> number(-1, 1);
    for (int n = 0; n < (2 * nx + 1) * (2 * ny + 1); ++n) values.push_back({number(random), number(random)});
  }

  Complex<double> operator()(int i, int j) const {
    return std::abs(i) > nx || std::abs(j) > ny ? Complex<double>{} : values[(j + ny) * (2 * nx + 1) + i + nx];
  }

  int nx;
  int ny;
  std::vector<Complex<double>> values;
};

Complex<double> mode_of_product(const Modes& a, const Modes& b, int i, int j) {
  Complex<double> sum{};
  for (int q = -a.ny; q <= a.ny; ++q) {
    for (int p = -a.nx; p <= a.nx; ++p) sum = sum + a(p, q) * b(i - p, j - q);
  }
  return sum;
}

void check_product(int nx, int ny, std::mt19937& random) {
  const Index x_points = fast_fft_size(3 * nx + 1);
  const Index y_points = fast_fft_size(3 * ny + 1);
  const SheetFft<double> fft(x_points, y_points, nx, ny);
  const Modes a(nx, ny, random);
  const Modes b(nx, ny, random);
  const Sheet first(fft);
  const Sheet second(fft);
  OneThread team;
  const auto one = [](int /*i*/, int /*j*/) { return Complex<double>{1, 0}; };
  fft.put_modes(team, first.work, one, a);
  fft.to_points(team, first.work);
  fft.put_modes(team, second.work, one, b);
  fft.apply_at_points(team, second.work, [&](const Complex<double>& value, int y, int x) {
    return (value * first.work.sheet[y * fft.pitch() + x]).re / static_cast<double>(x_points * y_points);
  });
  for (int j = 0; j <= ny; ++j) {
    for (int i = -nx; i <= nx; ++i) {
      const Complex<double> error =
          fft.mode(second.work, i, j) - mode_of_product(a, b, i, j) - conjugate(mode_of_product(a, b, -i, -j));
      ASSERT_LT(dot(error, error), 1e-22) << "mode " << i << ", " << j << " of " << nx << ", " << ny;
    }
  }
}

TEST(SheetFft, AProductOfPointsIsTheConvolutionOfModesAtEverySize) {
  std::mt19937 random(1);
  for (int most = 0; most <= 140; ++most) {
    check_product(most, most % 4, random);
    check_product(most % 4, most, random);
  }
  check_product(31, 15, random);
}

}  // namespace
}  // namespace tacit
