#include "run/cycle_counter.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numbers>

#include "run/statistics.hpp"

namespace tacit {

void CycleCounter::Cycles::join(const Cycles& next) {
  constexpr double ripple = 0.35;  // a sine of this share does not fall to half the other's root mean square
  time.to = next.time.to;
  if (next.swing < ripple * swing) return;
  if (swing < ripple * next.swing) count = duration = 0;
  swing = (duration * swing + next.duration * next.swing) / (duration + next.duration);
  count += next.count;
  duration += next.duration;
}

void CycleCounter::add(double time, double value) {
  if (!times_.empty() && time <= times_.back()) return;
  times_.push_back(time);
  values_.push_back(value);
}

void CycleCounter::make_room(double noise) {
  constexpr double samples_per_cycle = 32;
  const auto [rises, swing] = find_oscillation(times_, values_, noise);
  const auto cycles = static_cast<double>(rises.size()) - 1;
  if (cycles >= 2 && rises.back() - rises.front() < cycles * samples_per_cycle * spacing_when_thinned()) {
    for (std::size_t n = 1; n < rises.size(); ++n)
      counted_.add({{rises[n - 1], rises[n]}, 1, rises[n] - rises[n - 1], swing});
    drop_samples_before(rises[rises.size() - 2]);  // so that the last rise is found again, and starts the next cycle
  }
  if (times_.size() > most_samples_ / 2) thin_samples();
}

double CycleCounter::spacing_when_thinned() const {
  return 2 * (times_.back() - times_.front()) / static_cast<double>(most_samples_);
}

void CycleCounter::thin_samples() {
  const double spacing = spacing_when_thinned();
  const std::vector<double> times = std::exchange(times_, {});
  const std::vector<double> values = std::exchange(values_, {});
  // One sample in each cell of a grid, and the last.
  const auto cell = [&](double time) { return std::floor((time - times.front()) / spacing); };
  for (std::size_t n = 0; n < times.size(); ++n) {
    if (n == 0 || n + 1 == times.size() || cell(times[n]) > cell(times[n - 1])) add(times[n], values[n]);
  }
}

void CycleCounter::drop_samples_before(double time) {
  const auto early = std::ranges::lower_bound(times_, time) - times_.begin();
  times_.erase(times_.begin(), times_.begin() + early);
  values_.erase(values_.begin(), values_.begin() + early);
}

void CycleCounter::start_at(double time) {
  drop_samples_before(time);
  counted_.start_at(time);
}

std::optional<double> CycleCounter::frequency(double noise) const {
  std::optional<Cycles> all = counted_.whole();
  if (all && std::numbers::sqrt2 * all->swing <= noise) all.reset();  // the noise was less when they were counted
  if (const auto [rises, swing] = find_oscillation(times_, values_, noise); rises.size() > 1) {
    const TimeWindow time{rises.front(), rises.back()};
    const Cycles latest{time, static_cast<double>(rises.size() - 1), time.length(), swing};
    if (all) {
      all->join(latest);
    } else {
      all = latest;
    }
  }
  if (!all || all->count < 2) return std::nullopt;
  return all->count / all->duration;
}

Json CycleCounter::to_json() const {
  Json counted = Json::array();
  for (const auto& [time, count, duration, swing] : counted_.intervals())
    counted.push_back({time.from, time.to, count, duration, swing});
  return {{"times", times_}, {"values", values_}, {"counted", std::move(counted)}};
}

void CycleCounter::restore(const Json& json) {
  json.at("times").get_to(times_);
  json.at("values").get_to(values_);
  for (const Json& row : json.at("counted")) counted_.add({{row.at(0), row.at(1)}, row.at(2), row.at(3), row.at(4)});
}

}  // namespace tacit
