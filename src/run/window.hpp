#pragma once

#include <optional>
#include <string>

#include "run/json.hpp"

namespace tacit {

/// The times of the first and the last sample of a mean.
struct TimeWindow {
  double from = 0;
  double to = 0;

  double length() const { return to - from; }
};

/// {from, to}, or null for none.
Json window_to_json(const std::optional<TimeWindow>& window);
std::optional<TimeWindow> window_from_json(const Json& json);

/// For a resume with other physics, which drops the samples that were taken so far.
std::string fresh_means_warning(double time);

}  // namespace tacit
