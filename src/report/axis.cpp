#include "report/axis.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/text.hpp"
#include "report/html.hpp"

namespace tacit::report {
namespace {

int decade_of(double value) { return static_cast<int>(std::floor(std::log10(value) + 1e-9)); }

Range with_width(Range range) {
  if (range.empty()) return {0, 1};
  if (range.magnitude() < 1e-280) return {-1, 1};
  if (range.width() > round_off_share * range.magnitude()) return range;
  return {range.low - 0.1 * range.magnitude(), range.high + 0.1 * range.magnitude()};
}

/// The least of 1, 2 or 5 times a power of ten that is no less than `least`.
double round_step(double least) {
  const double power = std::pow(10.0, decade_of(least));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= least * (1 - 1e-9)) return factor * power;
  }
  return 10 * power;
}

/// With just the digits that tell it from its neighbours.
std::string tick_label(double value, double step, double magnitude) {
  if (value == 0) return "0";
  if (magnitude >= 1e-3 && magnitude < 1e6)
    return typeset(fmt::format("{:.{}f}", value, std::max(0, -decade_of(step))));
  return typeset(fmt::format("{:.{}e}", value, std::max(0, decade_of(std::abs(value)) - decade_of(step))));
}

}  // namespace

Range without_round_off(Range range, double round_off) {
  if (!range.is_flat(round_off)) return range;
  const double middle = (range.low + range.high) / 2;
  const double reach = std::max(1000 * round_off, 0.1 * std::abs(middle));
  return std::abs(middle) < reach / 2 ? Range{-reach, reach} : Range{middle - reach, middle + reach};
}

double Axis::share(double value) const {
  if (!logarithmic) return (value - range.low) / range.width();
  return (std::log(value) - std::log(range.low)) / (std::log(range.high) - std::log(range.low));
}

Axis linear_axis(std::string title, Range range, int max_intervals) {
  Axis axis{std::move(title), with_width(range)};
  const double step = round_step(axis.range.width() / max_intervals);
  const auto last = static_cast<long long>(std::floor(axis.range.high / step + 1e-6));
  for (auto n = static_cast<long long>(std::ceil(axis.range.low / step - 1e-6)); n <= last; ++n) {
    const double value = static_cast<double>(n) * step;
    axis.ticks.push_back({axis.share(value), tick_label(value, step, axis.range.magnitude())});
  }
  return axis;
}

Axis logarithmic_axis(std::string title, Range range) {
  const double decades = std::log10(range.high) - std::log10(range.low);
  const double margin = std::pow(10.0, std::min(0.05 * decades, 1.0));
  Axis axis{std::move(title), {range.low / margin, range.high * margin}, true};
  const std::vector<double> factors = decades < 2 ? std::vector<double>{1, 2, 5} : std::vector<double>{1};
  const int stride = 1 + static_cast<int>(decades / 6);
  for (int decade = decade_of(range.low) - 1; decade <= decade_of(range.high) + 1; decade += stride) {
    for (const double factor : factors) {
      const double value = factor * std::pow(10.0, decade);
      if (value >= axis.range.low && value <= axis.range.high)
        axis.ticks.push_back({axis.share(value), number_text(value, 3)});
    }
  }
  return axis;
}

Axis category_axis(std::string title, const std::vector<std::string>& names) {
  constexpr std::size_t max_labels = 8;
  constexpr std::size_t letters_across = 40;  // on a phone
  Axis axis{std::move(title), {-0.5, static_cast<double>(std::max<std::size_t>(names.size(), 1)) - 0.5}};
  for (std::size_t n = 0; n < names.size(); n += (names.size() + max_labels - 1) / max_labels) {
    const std::size_t letters = std::max<std::size_t>(8, letters_across / names.size());
    axis.ticks.push_back({axis.share(static_cast<double>(n)), printable(names[n], letters)});
  }
  return axis;
}

}  // namespace tacit::report
