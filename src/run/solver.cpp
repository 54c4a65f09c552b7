#include "run/solver.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

namespace tacit {

Json Solver::results(Index step) {
  Json last = Json::object();
  for (const auto& [name, value] : history_row(step)) last[name] = value;
  return last;
}

Json Solver::notes(Index /*step*/) { return Json::object(); }

std::string rounded(double value) { return fmt::format("{:.12g}", value); }

}  // namespace tacit
