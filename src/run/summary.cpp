#include "run/summary.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "core/hash.hpp"
#include "core/text.hpp"
#include "run/memory.hpp"

namespace tacit {
namespace {

constexpr int summary_format = 1;

std::string spell(const Json& value) {
  if (value.is_number_float()) return fmt::format("{:.6g}", value.get<double>());
  if (!value.is_array()) return value.dump();
  std::vector<std::string> items;
  for (const Json& item : value) items.push_back(spell(item));
  return fmt::format("[{}]", fmt::join(items, ", "));
}

void list_results(const Json& results, const std::string& prefix, std::string& lines) {
  for (const auto& entry : results.items()) {
    if (entry.value().is_object()) {
      list_results(entry.value(), prefix + entry.key() + ".", lines);
    } else if (!entry.value().is_null()) {
      lines += fmt::format("  {:<42} {}\n", prefix + entry.key(), spell(entry.value()));
    }
  }
}

}  // namespace

std::uint64_t hash_state(const std::vector<GlobalArray>& state, const Communicator& world) {
  std::uint64_t hash = 0;
  std::vector<double> values;
  for (const GlobalArray& array : state) {
    std::uint64_t sum = 0;
    for (const Box& slab : array.owned_slabs()) {
      values.resize(slab.volume() * array.components);
      array.read(slab, values);
      const double* value = values.data();
      for_each_row(slab, [&](Index3 row) {
        const Index first = Box{{}, array.size}.offset_of(row) * array.components;
        for (Index n = 0; n < slab.size().x * array.components; ++n) sum += hash_element(first + n, *value++);
      });
    }
    hash = mix_bits(hash + world.sum(sum));
  }
  return hash;
}

Json summarise(const RunRecord& record, const CasePlan& plan, Solver& solver, const Communicator& world) {
  Json summary{{"format", summary_format},
               {"version", TACIT_VERSION},
               {"solver", plan.solver_name},
               {"title", plan.settings.title},
               {"status", record.failure ? "failed" : "finished"},
               {"steps", record.steps},
               {"time", plan.solver.timetable.time_at(record.steps)},
               {"converged", record.converged},
               {"state_hash", fmt::format("{:016x}", hash_state(solver.state(record.steps), world))}};
  if (record.failure) summary["error"] = *record.failure;
  const double loop_seconds = world.max(record.loop_seconds);
  const double updates = static_cast<double>(solver.points()) * static_cast<double>(record.steps);
  summary["performance"] = {{"ranks", world.size()},
                            {"threads", record.threads},
                            {"device", "cpu"},
                            {"peak_memory_bytes", static_cast<Index>(world.sum(peak_memory_bytes()))},
                            {"points", solver.points()},
                            {"loop_seconds", loop_seconds},
                            {"updates_per_second", loop_seconds > 0 ? updates / loop_seconds : 0.0},
                            {"communication_seconds", world.max(record.communication.in_flight)},
                            {"exposed_communication_seconds", world.max(record.communication.exposed)}};
  summary["results"] = record.failure ? Json::object() : solver.results(record.steps);
  return summary;
}

std::string closing_words(const Json& summary) {
  const Json& performance = summary["performance"];
  const auto figure = [&](const char* key) { return performance[key].get<double>(); };
  std::string lines =
      fmt::format("{} at t = {}: {} in {}, {:.1f} million updates per second on {} of {}\n",
                  summary["converged"].get<bool>() ? "Converged" : "Finished", spell(summary["time"]),
                  counted(summary["steps"].get<Index>(), "step"), format_duration(figure("loop_seconds")),
                  figure("updates_per_second") / 1e6, counted(performance["ranks"].get<int>(), "rank"),
                  counted(performance["threads"].get<int>(), "thread"));
  if (figure("communication_seconds") > 0) {
    lines += fmt::format("Messages were in flight for {:.3g} s, of which {:.3g} s were exposed\n",
                         figure("communication_seconds"), figure("exposed_communication_seconds"));
  }
  list_results(summary["results"], "", lines);
  return lines;
}

}  // namespace tacit
