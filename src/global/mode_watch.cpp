#include "global/mode_watch.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <numeric>

namespace tacit::global {
namespace {

/// By least squares. Null with fewer than three points.
Json fitted_slope(std::span<const double> x, std::span<const double> y, double scale) {
  if (x.size() < 3) return nullptr;
  const double mean = std::accumulate(x.begin(), x.end(), 0.0) / static_cast<double>(x.size());
  double spread = 0;
  double rise = 0;
  for (std::size_t n = 0; n < x.size(); ++n) {
    spread += (x[n] - mean) * (x[n] - mean);
    rise += (x[n] - mean) * (y[n] - y[0]);
  }
  return scale * rise / spread;
}

}  // namespace

void ModeWatch::look(std::span<const double> potential, Range planes, const Communicator& group) {
  const Index points = plasma_.nr() * plasma_.ntheta;
  shape_.assign(points, 0);
  for (Index k = planes.begin; k < planes.end; ++k) {
    const std::complex<double> wave =
        std::polar(1 / static_cast<double>(plasma_.nphi), -static_cast<double>(mode_.n * k) * plasma_.dphi());
    for (Index point = 0; point < points; ++point)
      shape_[point] += wave * potential[(k - planes.begin) * points + point];
  }
  if (mode_.m) shape_ = along_radius(shape_);
  group.sum(std::span(reinterpret_cast<double*>(shape_.data()), 2 * shape_.size()));
}

ModeWatch::Shape ModeWatch::along_radius(const Shape& plane) const {
  Shape profile(plasma_.nr());
  for (Index j = 0; j < plasma_.ntheta; ++j) {
    const std::complex<double> wave = std::polar(1 / static_cast<double>(plasma_.ntheta), -plasma_.theta(*mode_.m * j));
    for (Index r = 0; r < plasma_.nr(); ++r) profile[r] += wave * plane[r * plasma_.ntheta + j];
  }
  return profile;
}

std::complex<double> ModeWatch::overlap(const Shape& a, const Shape& b) const {
  const std::size_t columns = a.size() / plasma_.surfaces.size();
  std::complex<double> sum;
  double weights = 0;
  for (std::size_t point = 0; point < a.size(); ++point) {
    const double r = plasma_.surfaces[point / columns].r;
    sum += r * std::conj(a[point]) * b[point];
    weights += r;
  }
  return sum / weights;
}

std::vector<double> ModeWatch::amplitudes() const {
  const std::size_t columns = shape_.size() / plasma_.surfaces.size();
  std::vector<double> values(plasma_.surfaces.size());
  for (std::size_t point = 0; point < shape_.size(); ++point) values[point / columns] += std::norm(shape_[point]);
  for (double& value : values) value = std::sqrt(value / static_cast<double>(columns));
  return values;
}

double ModeWatch::amplitude() const { return std::sqrt(overlap(shape_, shape_).real()); }

void ModeWatch::sample(Index step) {
  const double size = amplitude();
  if (!(size > 0) || (!steps_.empty() && steps_.back() >= static_cast<double>(step))) return;
  phases_.push_back(steps_.empty() ? 0 : phases_.back() + std::arg(overlap(sampled_shape_, shape_)));
  steps_.push_back(static_cast<double>(step));
  log_amplitudes_.push_back(std::log(size));
  sampled_shape_ = shape_;
}

Json ModeWatch::result(Index first_step) const {
  const std::size_t first =
      std::lower_bound(steps_.begin(), steps_.end(), static_cast<double>(first_step)) - steps_.begin();
  const auto rate = [&](const std::vector<double>& values, double sign) {
    return fitted_slope(std::span(steps_).subspan(first), std::span(values).subspan(first),
                        sign / plasma_.timetable.time_step);
  };
  const bool is_real = mode_.n == 0 && mode_.m.value_or(0) == 0;
  return {{"m", mode_.m ? Json(*mode_.m) : Json()},
          {"n", mode_.n},
          {"growth_rate", rate(log_amplitudes_, 1)},
          {"frequency", is_real ? Json() : rate(phases_, -1)}};
}

Json ModeWatch::notes() const {
  std::vector<double> parts;
  for (const std::complex<double>& value : sampled_shape_) parts.insert(parts.end(), {value.real(), value.imag()});
  return {{"steps", steps_}, {"log_amplitudes", log_amplitudes_}, {"phases", phases_}, {"shape", parts}};
}

void ModeWatch::resume(const Json& notes) {
  notes.at("steps").get_to(steps_);
  notes.at("log_amplitudes").get_to(log_amplitudes_);
  notes.at("phases").get_to(phases_);
  const auto parts = notes.at("shape").get<std::vector<double>>();
  for (std::size_t n = 0; n + 1 < parts.size(); n += 2) sampled_shape_.emplace_back(parts[n], parts[n + 1]);
}

}  // namespace tacit::global
