#include "solvers/lbm/case/facts.hpp"

#include <fmt/format.h>

#include <numbers>

#include "core/text.hpp"
#include "solvers/lbm/case/image_body.hpp"
#include "solvers/lbm/case/mesh_store.hpp"
#include "solvers/lbm/case/motion_reader.hpp"
#include "solvers/lbm/case/opening_reader.hpp"
#include "solvers/lbm/case/scalar_reader.hpp"

namespace tacit::lbm {
namespace {

std::string describe_blocks(const Forest& forest, int level) {
  double most_work = 0;
  double all_work = 0;
  int idle_ranks = 0;
  for (int rank = 0; rank < forest.rank_count(); ++rank) {
    const double work = forest.cost(level, rank).work;
    most_work = std::max(most_work, work);
    all_work += work;
    idle_ranks += work == 0 ? 1 : 0;
  }
  std::string text = fmt::format("{}, on {}", counted(std::ssize(forest.blocks(level).boxes()), "block"),
                                 counted(forest.rank_count(), "rank"));
  if (forest.rank_count() == 1 || forest.tree().levels() == 1 || all_work == 0) return text;
  text += fmt::format("; the busiest has {:.2f} times its share", most_work * forest.rank_count() / all_work);
  return idle_ranks == 0 ? text : fmt::format("{}, and {} none", text, idle_ranks);
}

std::string describe_lattice(const FlowCase& flow) {
  const Relaxation& rates = flow.relaxation;
  const char* collision = rates.collision == Collision::cumulant ? "cumulant"
                          : rates.collision == Collision::trt    ? "TRT"
                                                                 : "SRT";
  const std::string subgrid = rates.subgrid == SubgridModel::none ? ""
                              : rates.subgrid == SubgridModel::qr
                                  ? " with the QR subgrid model"
                                  : fmt::format(" with Smagorinsky {:.3g}", rates.subgrid_constant);
  return fmt::format("D{}Q{}, {}{}{}, f{}", flow.dimensions(), flow.q, collision, subgrid,
                     flow.modelled_levels > 0 ? ", wall model" : "", 8 * flow.value_bytes());
}

void describe_geometry(const FlowCase& flow, std::vector<std::pair<std::string, std::string>>& facts) {
  for (const std::string& note : flow.box_notes) facts.emplace_back("box", note);
  for (const Body& body : flow.bodies) {
    const std::string name = printable(body.name) + ": ";
    if (const auto* voxels = std::get_if<Voxels>(&body.shape))
      facts.emplace_back("image", name + describe_image(voxels->image(), flow.dimensions()));
    if (body.motion) facts.emplace_back("moving", describe_motion(body, flow));
    const auto* mesh = std::get_if<Faceted>(&body.shape);
    if (mesh != nullptr && !stored_mesh(*mesh).patch_names.empty())
      facts.emplace_back("patches", name + stored_mesh(*mesh).patch_names);
  }
  for (const Opening& opening : flow.openings) {
    const CrossSection& section = *opening.section;
    facts.emplace_back("opening", fmt::format("{}: {}", printable(opening.name),
                                              describe_aperture(section.surface_area(), section.centre(),
                                                                -section.normal(), flow.units)));
    if (section.axis() != section.normal()) {
      facts.emplace_back("", fmt::format("it cuts its duct {:.0f} degrees off square, and the flow follows the duct",
                                         std::acos(dot(section.axis(), section.normal())) * 180 / std::numbers::pi));
    }
  }
}

}  // namespace

std::vector<std::pair<std::string, std::string>> describe(const FlowCase& flow, const Forest& forest) {
  const Index3 size = flow.grid.size;
  std::vector<std::pair<std::string, std::string>> facts{
      {"lattice", describe_lattice(flow)},
      {"cells", fmt::format("{} x {}{} = {}, of size {:.6g}", size.x, size.y,
                            flow.dimensions() == 3 ? fmt::format(" x {}", size.z) : "", flow.grid.box().volume(),
                            flow.units.length)}};
  describe_geometry(flow, facts);
  const Octree& tree = forest.tree();
  if (tree.levels() == 1) facts.emplace_back("blocks", describe_blocks(forest, 0));
  for (int level = 0; tree.levels() > 1 && level < tree.levels(); ++level) {
    Index cells = 0;
    for (const Box& box : tree.own_boxes(level)) cells += box.volume();
    facts.emplace_back(
        fmt::format("level {}", level),
        fmt::format("{} of size {:.6g}, tau {:.6g}, in {}", counted(cells, "cell"),
                    std::ldexp(flow.units.length, -level), 0.5 + std::ldexp(flow.relaxation.time - 0.5, level),
                    describe_blocks(forest, level)));
  }
  const Timetable& timetable = flow.timetable;
  facts.emplace_back("time", fmt::format("{} of dt = {:.6g}, to t = {:.6g}", counted(timetable.last_step, "step"),
                                         timetable.time_step, timetable.time_at(timetable.last_step)));
  facts.emplace_back("time step", fmt::format("set by {}; the reference velocity moves {:.4g} cells in a step",
                                              flow.step_set_by, flow.lattice_velocity));
  facts.emplace_back("numbers",
                     fmt::format("Reynolds {:.5g}, cell Reynolds {:.3g}, Mach {:.3g}, relaxation time tau {:.6g}",
                                 flow.reference_velocity * flow.reference_length / flow.viscosity,
                                 flow.reference_velocity * flow.units.length / flow.viscosity,
                                 flow.lattice_velocity / sound_speed, flow.relaxation.time));
  if (flow.thinning) {
    facts.emplace_back("viscosity",
                       fmt::format("{:.4g} at rest, {:.4g} at the shear rate U/L, which gives the numbers above, and "
                                   "{:.4g} at the highest that the cells carry",
                                   flow.viscosity_at(0), flow.viscosity, flow.least_viscosity(flow.finest_level())));
  }
  describe_scalars(flow, facts);
  return facts;
}

}  // namespace tacit::lbm
