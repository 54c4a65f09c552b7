#include "run/run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "run/progress.hpp"
#include "run/run_output.hpp"
#include "run/summary.hpp"

namespace tacit {
namespace {

Placement place_rank(std::optional<int> threads, const Communicator& world) {
  const Communicator node = world.node();
  Placement placement = place_threads(node.gather_all(usable_cores()), node.rank(), threads);
  if (world.is_root() && placement.threads > placement.cores) {
    fmt::print(stderr, "warning: {} threads share {}; use fewer, or let mpirun give each rank more (--bind-to none)\n",
               placement.threads, counted(placement.cores, "core"));
  }
  return placement;
}

class TimeLoop {
 public:
  TimeLoop(Solver& solver, Engine& engine, RunOutput& output, const Timetable& timetable, bool shows_progress)
      : solver_(solver), engine_(engine), output_(output), timetable_(timetable) {
    if (shows_progress) progress_.emplace(timetable, solver.points());
  }

  RunRecord run() {
    try {
      while (!measure()) advance_to(next_stop());
      for (const Table& table : solver_.closing_tables(record_.steps)) output_.write_table(table);
    } catch (const RunError& error) {
      record_.failure = error.what();
    }
    record_.communication = engine_.communication();
    return record_;
  }

 private:
  /// Does what is due between steps. Returns whether the run is over.
  bool measure() {
    const Index step = record_.steps;
    record_.converged = solver_.observe(step);
    const bool over = record_.converged || step == timetable_.last_step;
    if (step == 0 || over || timetable_.history.due(step)) output_.write_history(step, solver_.history_row(step));
    if (over ? timetable_.fields_at_end : timetable_.fields.due(step)) output_.write_fields(step, solver_.fields(step));
    return over;
  }

  Index next_stop() const {
    const Index step = record_.steps;
    return std::min({timetable_.last_step, timetable_.history.next_after(step), timetable_.fields.next_after(step),
                     solver_.next_observation(step)});
  }

  void advance_to(Index stop) {
    while (record_.steps < stop) {
      const Stopwatch clock;
      record_.steps += engine_.replay(record_.steps + 1, stop - record_.steps);
      record_.loop_seconds += clock.seconds();
      if (progress_) progress_->update(record_.steps);
    }
  }

  Solver& solver_;
  Engine& engine_;
  RunOutput& output_;
  const Timetable& timetable_;
  std::optional<Progress> progress_;
  RunRecord record_;
};

}  // namespace

void run_case(const CasePlan& plan, const RunOptions& options, const Communicator& world) {
  const bool talks = world.is_root() && !options.quiet;
  RunOutput output(options.output, options.force, plan, world);
  if (talks) fmt::print(stderr, "{}", plan.description());
  if (world.is_root()) print_warnings(plan);

  ThreadPool pool(place_rank(options.threads, world));
  const std::unique_ptr<Solver> solver = plan.solver.make_solver(world, pool);
  Engine engine([&](Recorder& step) { solver->record_step(step); }, pool, plan.settings.engine);
  output.start();  // only now, so that a case that is refused during set-up costs no earlier results
  if (options.trace) {
    world.barrier();
    engine.start_trace();
  }

  RunRecord record = TimeLoop(*solver, engine, output, plan.solver.timetable, talks).run();
  record.threads = pool.size();
  if (engine.trace()) output.write_trace(*engine.trace());
  const Json summary = summarise(record, plan, *solver, world);
  output.write_summary(summary);
  if (record.failure) throw RunError(*record.failure);
  if (world.is_root()) fmt::print("{}Results are in {}\n", closing_words(summary), options.output.string());
}

}  // namespace tacit
