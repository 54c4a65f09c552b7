#include "run/running_means.hpp"

#include <array>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>

namespace tacit {

void RunningMeans::add(double time, const Values& sample) {
  constexpr std::size_t most_marks = 257;
  Values integral(sample.size());
  if (!marks_.empty()) {
    const Mark& last = marks_.back();
    for (std::size_t n = 0; n < sample.size(); ++n)
      integral[n] = last.integral[n] + (time - last.time) * (sample[n] + last.sample[n]) / 2;
    if ((samples_ - 1) % stride_ != 0) marks_.pop_back();
  }
  marks_.push_back({time, sample, integral});
  if (samples_++ % stride_ != 0 || marks_.size() < most_marks) return;
  for (std::size_t n = 1; n <= most_marks / 2; ++n) marks_[n] = marks_[2 * n];
  marks_.resize(most_marks / 2 + 1);
  stride_ *= 2;
  samples_ = 1;
}

void RunningMeans::start_at(double time) {
  std::erase_if(marks_, [&](const Mark& mark) { return mark.time < time; });
  if (marks_.empty()) *this = {};
}

std::optional<TimeWindow> RunningMeans::window() const {
  if (marks_.size() < 2) return std::nullopt;
  return TimeWindow{marks_.front().time, marks_.back().time};
}

std::optional<RunningMeans::Values> RunningMeans::mean() const {
  if (marks_.size() < 2) return std::nullopt;
  Values means = marks_.back().integral;
  for (std::size_t n = 0; n < means.size(); ++n) means[n] = (means[n] - marks_[0].integral[n]) / duration();
  return means;
}

std::vector<double> RunningMeans::excesses(const Quantity& quantity) const {
  const double average = quantity(*mean());
  std::vector<double> excess;
  for (std::size_t n = 1; n < marks_.size(); ++n)
    excess.push_back(quantity(marks_[n].integral) - quantity(marks_[n - 1].integral) -
                     average * (marks_[n].time - marks_[n - 1].time));
  return excess;
}

// The autocovariance of the means between marks, summed while it is positive (Geyer, Stat. Sci. 7, 473 (1992)). That
// misses a slow wander beneath fast oscillations, so the scatter of a few long batches is a floor.
std::optional<double> RunningMeans::standard_error(const Quantity& quantity) const {
  if (marks_.size() < 9) return std::nullopt;
  const std::vector<double> excess = excesses(quantity);
  double variance = 0;
  for (auto lagged = excess.begin(); lagged != excess.end(); ++lagged) {
    const double covariance = std::inner_product(lagged, excess.end(), excess.begin(), 0.0);
    if (covariance <= 0) break;
    variance += lagged == excess.begin() ? covariance : 2 * covariance;
  }
  std::array<double, 4> batches{};
  for (std::size_t n = 0; n < excess.size(); ++n) batches[n * batches.size() / excess.size()] += excess[n];
  const double scatter = std::inner_product(batches.begin(), batches.end(), batches.begin(), 0.0) * 4 / 3;
  return std::sqrt(std::max(variance, scatter)) / duration();
}

double RunningMeans::independent_samples(const Quantity& quantity) const {
  const std::optional<double> error = standard_error(quantity);
  if (!error) return 0;
  const std::vector<double> excess = excesses(quantity);
  const double squares = std::inner_product(excess.begin(), excess.end(), excess.begin(), 0.0);
  return static_cast<double>(excess.size()) * (*error > 0 ? squares / std::pow(*error * duration(), 2) : 1);
}

double RunningMeans::mean_slope(const Quantity& quantity) const {
  return (quantity(marks_.back().sample) - quantity(marks_[0].sample)) / duration();
}

Json RunningMeans::to_json() const {
  Json marks = Json::array();
  for (const Mark& mark : marks_)
    marks.push_back({{"time", mark.time}, {"sample", mark.sample}, {"integral", mark.integral}});
  return {{"samples", samples_}, {"stride", stride_}, {"marks", marks}};
}

RunningMeans RunningMeans::from_json(const Json& json) {
  RunningMeans means;
  for (const Json& mark : json.at("marks"))
    means.marks_.push_back({mark.at("time"), mark.at("sample"), mark.at("integral")});
  means.samples_ = json.at("samples");
  means.stride_ = json.at("stride");
  return means;
}

}  // namespace tacit
