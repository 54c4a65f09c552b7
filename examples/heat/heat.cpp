// Heat diffusion in the periodic unit cube.
#include <nlohmann/json.hpp>

#include "cli/solvers.hpp"
#include "diffuse.hpp"
#include "grid/cell_loop.hpp"

namespace tacit::heat {

constexpr double fourier = 0.125;

struct HeatCase {
  RunSettings settings;
  Index cells;      ///< Along an edge.
  Setting initial;  ///< A formula, to blame if it is not finite.
};

class HeatSolver final : public Solver {
 public:
  HeatSolver(const HeatCase& heat, const grid::Partition& partition, const Hardware& hardware)
      : heat_(heat), temperature_("temperature", partition, hardware, heat.settings) {}

  void start() override {
    Formula initial = heat_.initial.formula({"x", "y", "z"});
    temperature_.fill([&](Index3 cell) {
      const double value = initial({axis("x").centre(cell.x), axis("y").centre(cell.y), axis("z").centre(cell.z)});
      if (!std::isfinite(value)) heat_.initial.refuse("is not finite everywhere; look for a division by zero");
      return value;
    });
  }

  void record_step(Recorder& step) override {
    temperature_.record_halo(step);
    step.sweep("diffuse", temperature_.cells(),
               {reads(temperature_.before(step), Reach{1}), writes(temperature_.after(step))},
               grid::cell_loop(temperature_, Diffuse{temperature_.view(), fourier}));
  }

  Index points() const override { return temperature_.points(); }
  std::vector<GlobalArray> state(Index step) override { return {temperature_.array(step)}; }
  Snapshot fields(Index step) override { return {"heat", {axis("x"), axis("y"), axis("z")}, state(step)}; }

  std::vector<std::pair<std::string, double>> history_row(Index step) override {
    const grid::FieldSummary now = temperature_.summary(step);
    return {{"coldest", now.least}, {"mean", now.mean}, {"hottest", now.most}};
  }

 private:
  SnapshotAxis axis(const char* name) const { return {name, heat_.cells, 0, 1 / static_cast<double>(heat_.cells)}; }

  HeatCase heat_;
  grid::GridField temperature_;
};

Json plots() {
  return Json::parse(R"({
    "histories": [{"title": "Temperature", "columns": ["coldest", "mean", "hottest"]}],
    "fields": {"series": "fields/heat.hdf.series",
               "pictures": [{"title": "Temperature", "array": "temperature", "derive": "none", "signed": false}]}})");
}

SolverPlan plan(const CaseFile& file, const RunSettings& settings, int ranks) {
  if (settings.precision != Precision::f64) file["execution"]["precision"].refuse(R"(is not offered; use "f64")");
  const HeatCase heat{settings, file["cells"].integer(1, 100'000), file["initial"]};
  heat.initial.formula({"x", "y", "z"});  // refuses a bad one now, for `tacit check`
  const double diffusivity = file["diffusivity"].positive();
  const Grid cube{{heat.cells, heat.cells, heat.cells}, {true, true, true}};
  const grid::Partition partition(cube, 1, file["execution"]["split"], ranks);
  return {.timetable = read_timetable(file, fourier / (diffusivity * static_cast<double>(heat.cells * heat.cells))),
          .facts = {{"ranks", partition.description()}},
          .state_keys = {{file["cells"], std::to_string(heat.cells)}, {file["diffusivity"], Json(diffusivity).dump()}},
          .snapshots = "heat",
          .plots = plots,
          .memory_needed = [=](int rank, bool on_gpu) { return partition.memory_needed(rank, on_gpu); },
          .resolution = file["cells"],
          .load = [=](int rank) { return partition.load(rank); },
          .make_solver =
              [=](Hardware& hardware, const Timetable& /*timetable*/) {
                return std::make_unique<HeatSolver>(heat, partition, hardware);
              }};
}

}  // namespace tacit::heat

std::vector<tacit::SolverKind> tacit::solvers() {
  return {{"heat",
           {"cells", "diffusivity", "initial", "execution.split.x", "execution.split.y", "execution.split.z"},
           heat::plan}};
}
