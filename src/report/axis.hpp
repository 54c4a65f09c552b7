#pragma once

#include <cmath>
#include <limits>
#include <string>
#include <vector>

namespace tacit::report {

/// False for NaN and infinity, and for numbers so large that their differences could overflow.
inline bool is_drawable(double value) { return std::abs(value) < 1e300; }

/// The span of the drawable numbers that it has been given.
struct Range {
  double low = std::numeric_limits<double>::infinity();
  double high = -std::numeric_limits<double>::infinity();

  void include(double value) {
    if (!is_drawable(value)) return;
    low = value < low ? value : low;
    high = value > high ? value : high;
  }
  void include(const Range& other) {
    include(other.low);
    include(other.high);
  }
  bool empty() const { return !(low <= high); }
  double width() const { return high - low; }
  double magnitude() const { return std::fmax(std::abs(low), std::abs(high)); }
  /// Whether all of it is within `round_off` of one value.
  bool is_flat(double round_off) const { return !empty() && width() <= 2 * round_off; }
  /// With this share of its width added at each end.
  Range padded(double share) const { return empty() ? *this : Range{low - share * width(), high + share * width()}; }
};

/// Numbers that differ by less than this share of their size differ by round-off.
inline constexpr double round_off_share = 1e-12;
/// So does a vector's component from zero, below this share of the others. Sums and derivatives have cost it digits.
inline constexpr double component_round_off_share = 1e-9;

/// A range on which values within `round_off` of a constant look flat. Any wider range is returned as it is.
Range without_round_off(Range range, double round_off);

struct Tick {
  double share;  ///< Of the way along the axis.
  std::string label;
};

struct Axis {
  std::string title;
  Range range;
  bool logarithmic = false;
  std::vector<Tick> ticks;
  std::string unit;

  /// 0 at the low end, 1 at the high.
  double share(double value) const;
};

/// With at most so many intervals between round ticks. A range that is empty or has no width is given one.
Axis linear_axis(std::string title, Range range, int max_intervals = 6);

/// For a positive range that spans a decade or more.
Axis logarithmic_axis(std::string title, Range range);

/// The names stand at 0, 1, 2 and so on.
Axis category_axis(std::string title, const std::vector<std::string>& names);

}  // namespace tacit::report
