#include "run/solver.hpp"

#include <nlohmann/json.hpp>

namespace tacit {

Json Solver::results(Index step) {
  Json last = Json::object();
  for (const auto& [name, value] : history_row(step)) last[name] = value;
  return last;
}

Json Solver::notes(Index /*step*/) { return Json::object(); }

}  // namespace tacit
