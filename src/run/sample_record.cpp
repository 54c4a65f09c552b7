#include "run/sample_record.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "run/statistics.hpp"

namespace tacit {

void SampleRecord::Interval::join(const Interval& next) {
  time.to = next.time.to;
  for (std::size_t n = 0; n < integrals.size(); ++n) integrals[n] += next.integrals[n];
  for (std::size_t n = 0; n < maxima.size(); ++n) maxima[n] = std::max(maxima[n], next.maxima[n]);
}

void SampleRecord::add(double time, Values sample) {
  if (!empty()) {
    if (time <= last_time_) return;
    Interval interval{{last_time_, time}, Values(sample.size()), Values(peaks_)};
    for (std::size_t n = 0; n < sample.size(); ++n)
      interval.integrals[n] = (sample[n] + last_[n]) / 2 * interval.time.length();
    for (std::size_t n = 0; n < peaks_; ++n) interval.maxima[n] = std::max(sample[n], last_[n]);
    list_.add(std::move(interval));
  }
  last_time_ = time;
  last_ = std::move(sample);
}

void SampleRecord::start_at(double time) {
  list_.start_at(time);
  if (last_time_ < time) last_.clear();
}

std::optional<double> SampleRecord::mean(std::size_t quantity) const {
  if (!window()) return std::nullopt;
  double integral = 0;
  for (const Interval& interval : list_.intervals()) integral += interval.integrals[quantity];
  return integral / window()->length();
}

std::optional<double> SampleRecord::maximum(std::size_t quantity) const {
  if (!window()) return std::nullopt;
  double highest = last_[quantity];
  for (const Interval& interval : list_.intervals()) highest = std::max(highest, interval.maxima[quantity]);
  return highest;
}

double SampleRecord::drift(std::size_t quantity) const {
  if (!window()) return 0;
  Values bounds{window()->from};
  Values means;
  for (const Interval& interval : list_.intervals()) {
    bounds.push_back(interval.time.to);
    means.push_back(interval.integrals[quantity] / interval.time.length());
  }
  return drift_of_mean(bounds, means);
}

Json SampleRecord::to_json() const {
  Json intervals = Json::array();
  for (const auto& [time, integrals, maxima] : list_.intervals())
    intervals.push_back(Json::array({time.from, time.to, integrals, maxima}));
  return {{"last_time", last_time_}, {"last", last_}, {"intervals", std::move(intervals)}};
}

void SampleRecord::restore(const Json& json) {
  last_time_ = json.at("last_time");
  json.at("last").get_to(last_);
  for (const Json& row : json.at("intervals")) list_.add({{row.at(0), row.at(1)}, row.at(2), row.at(3)});
}

}  // namespace tacit
