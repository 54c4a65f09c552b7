#include "solvers/lbm/case/synthetic_turbulence.hpp"

#include <algorithm>
#include <array>
#include <numbers>

#include "core/hash.hpp"

namespace tacit::lbm {
namespace {

constexpr double full_turn = 2 * std::numbers::pi;

/// Between 0 and 1.
class UniformNumbers {
 public:
  double operator()() { return std::ldexp(static_cast<double>(mix_bits(++count_) >> 11U), -53); }

 private:
  std::uint64_t count_ = 0;
};

Point random_direction(UniformNumbers& random, int dimensions) {
  const double height = dimensions == 3 ? 2 * random() - 1 : 0;
  const double angle = full_turn * random();
  const double radius = std::sqrt(1 - height * height);
  return {radius * std::cos(angle), radius * std::sin(angle), height};
}

/// A wave and its images under this turn have the same energy in every component.
Point turned(Point a, int dimensions) { return dimensions == 3 ? Point{a.y, a.z, a.x} : Point{-a.y, a.x, 0}; }

/// cos 2πx to 2e-4, in a form that vectorises. Any function of the phase would leave the field without divergence.
TACIT_INLINE float cosine_of_turns(float turns) {
  const float half_angle = std::numbers::pi_v<float> * (turns - std::rint(turns));
  const float square = half_angle * half_angle;
  const float sine =
      half_angle *
      (1 + square * (-1.0F / 6 + square * (1.0F / 120 + square * (-1.0F / 5040 + square * (1.0F / 362880)))));
  return 1 - 2 * sine * sine;
}

}  // namespace

SyntheticTurbulence::SyntheticTurbulence(double intensity, double integral_length, int dimensions, Point period)
    : length_(integral_length) {
  constexpr int shells = 64;
  const double peak = 0.747 / (full_turn * integral_length);
  const double highest = 1 / shortest_wave;
  const double lowest = std::min(peak / 2, highest / 2);
  UniformNumbers random;
  for (int shell = 0; shell < shells; ++shell) {
    const double number = lowest * std::pow(highest / lowest, (shell + 0.5) / shells);
    const double energy = std::pow(number / peak, 5) / std::pow(1 + std::pow(number / peak, 2), 17.0 / 6);
    Point along = random_direction(random, dimensions);
    Point across = cross(along, dimensions == 3 ? random_direction(random, 3) : Point{0, 0, 1});
    for (int image = 0; image < dimensions; ++image) {
      add_wave({number * along, std::sqrt(energy) / norm(across) * across, random()}, period);
      along = turned(along, dimensions);
      across = turned(across, dimensions);
    }
  }
  double variance = 0;
  for (const Wave& wave : waves_) variance += dot(wave.amplitude, wave.amplitude) / (2 * dimensions);
  for (Wave& wave : waves_) wave.amplitude = intensity / std::sqrt(variance) * wave.amplitude;
}

/// A wave is bent to fit a periodic box. If it then equals another, that takes its energy.
void SyntheticTurbulence::add_wave(Wave wave, Point period) {
  for (int axis = 0; axis < 3; ++axis) {
    if (period[axis] > 0) wave.number[axis] = std::round(wave.number[axis] * period[axis]) / period[axis];
  }
  if (wave.number == Point{}) return;
  const double size = norm(wave.amplitude);
  const auto same = std::ranges::find_if(
      waves_, [&](const Wave& other) { return other.number == wave.number || other.number == -wave.number; });
  if (same != waves_.end()) {
    same->amplitude = std::hypot(1, size / norm(same->amplitude)) * same->amplitude;
    return;
  }
  const Point across = cross(wave.number, cross(wave.amplitude, wave.number));
  if (norm(across) > 0) waves_.push_back({wave.number, size / norm(across) * across, wave.phase});
}

std::vector<Point> SyntheticTurbulence::sum(std::span<const Wave> waves, std::span<const Point> places) {
  constexpr std::size_t batch = 64;
  const auto single = [](double value) { return static_cast<float>(value); };
  std::vector<Point> sums(places.size());
  for (std::size_t first = 0; first < places.size(); first += batch) {
    const std::size_t count = std::min(batch, places.size() - first);
    Vec3<std::array<float, batch>> at;
    Vec3<std::array<float, batch>> total;
    for (std::size_t n = 0; n < count; ++n) {
      for (int axis = 0; axis < 3; ++axis) at[axis][n] = single(places[first + n][axis]);
    }
    for (const Wave& wave : waves) {
      const Vec3<float> number{single(wave.number.x), single(wave.number.y), single(wave.number.z)};
      const Vec3<float> amplitude{single(wave.amplitude.x), single(wave.amplitude.y), single(wave.amplitude.z)};
      const float phase = single(wave.phase - std::floor(wave.phase));
      for (std::size_t n = 0; n < batch; ++n) {
        const float cosine = cosine_of_turns(dot(number, Vec3<float>{at.x[n], at.y[n], at.z[n]}) + phase);
        total.x[n] += amplitude.x * cosine;
        total.y[n] += amplitude.y * cosine;
        total.z[n] += amplitude.z * cosine;
      }
    }
    for (std::size_t n = 0; n < count; ++n) sums[first + n] = {total.x[n], total.y[n], total.z[n]};
  }
  return sums;
}

std::vector<Point> SyntheticTurbulence::velocities(std::span<const Point> places, Point carried) const {
  std::vector<Wave> moved = waves_;
  for (Wave& wave : moved) wave.phase -= dot(wave.number, carried);
  return sum(moved, places);
}

std::vector<Point> SyntheticTurbulence::potentials(std::span<const Point> places) const {
  std::vector<Wave> integrated = waves_;
  for (Wave& wave : integrated) {
    wave.amplitude = 1 / (full_turn * dot(wave.number, wave.number)) * cross(wave.number, wave.amplitude);
    wave.phase += 0.25;
  }
  return sum(integrated, places);
}

void SyntheticTurbulence::average_over(std::span<const Point> places, std::span<const double> weights) {
  double total = 0;
  for (const double weight : weights) total += weight;
  for (Wave& wave : waves_) {
    for (std::size_t n = 0; total > 0 && n < places.size(); ++n) {
      const double angle = full_turn * (dot(wave.number, places[n]) + wave.phase);
      wave.mean_cosine += weights[n] / total * std::cos(angle);
      wave.mean_sine += weights[n] / total * std::sin(angle);
    }
  }
}

Point SyntheticTurbulence::mean_velocity(Point carried) const {
  Point mean;
  for (const Wave& wave : waves_) {
    const double lag = full_turn * dot(wave.number, carried);
    mean = mean + (wave.mean_cosine * std::cos(lag) + wave.mean_sine * std::sin(lag)) * wave.amplitude;
  }
  return mean;
}

std::vector<Point> TurbulentInflow::gusts(std::span<const Point> places, double time) const {
  const Point carried = speed * time * direction;
  const Point surge = dot(field.mean_velocity(carried), direction) * direction;
  std::vector<Point> all = field.velocities(places, carried);
  for (Point& gust : all) gust = gust - surge;
  return all;
}

}  // namespace tacit::lbm
