#include "run/window.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

namespace tacit {

Json window_to_json(const std::optional<TimeWindow>& window) {
  return window ? Json{{"from", window->from}, {"to", window->to}} : Json();
}

std::optional<TimeWindow> window_from_json(const Json& json) {
  if (json.is_null()) return std::nullopt;
  return TimeWindow{json.at("from"), json.at("to")};
}

std::string fresh_means_warning(double time) {
  return fmt::format(
      "the case has changed in its physics, its step or in what it measures, so the means and fits start afresh at t = "
      "{:.6g}; "
      "raise output.average_from to leave out the transient that follows",
      time);
}

}  // namespace tacit
