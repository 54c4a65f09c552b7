#include "solvers/lbm/case/grid_sequences.hpp"

#include <fmt/format.h>

#include <numbers>
#include <numeric>

#include "core/text.hpp"
#include "solvers/lbm/case/domain_reader.hpp"
#include "solvers/lbm/case/lattice_choice.hpp"

namespace tacit::lbm {
namespace {

std::string corner_override(const char* key, Point corner, int dimensions) {
  return fmt::format("domain.{}=[{}, {}{}]", key, corner.x, corner.y,
                     dimensions == 3 ? fmt::format(", {}", corner.z) : "");
}

/// A box whose walls keep clear of the body that gives it.
bool fits_any_cells(const FlowCase& flow, const CaseFile& file) {
  const auto faces = std::span(flow.faces).first(2 * static_cast<std::size_t>(flow.dimensions()));
  return leaves_out_box(file) && std::ranges::none_of(flow.bodies, is_image) &&
         std::ranges::all_of(faces, [](const Face& face) { return face.kind == FaceKind::wall; });
}

GridSequence make_sequence(const std::array<double, 3>& spacings, const FlowCase& flow, const CaseFile& file) {
  const double own = flow.lattice_velocity;
  const double coarsest_velocity =
      std::min(own * spacings[0], std::max(own, nearly_incompressible_step(flow).lattice_velocity));
  const bool is_free = !file["lattice"]["collision"] && lower_case(file["lattice"]["stencil"].text("")) != "d3q19";
  GridSequence sequence;
  for (std::size_t n = 0; n < sequence.size(); ++n) {
    const double velocity = coarsest_velocity * spacings[n] / spacings[0];
    std::vector overrides{fmt::format("domain.cell_size={:.15g}", flow.units.length * spacings[n]),
                          fmt::format("lattice.velocity={:.15g}", velocity)};
    if (!flow.box_notes.empty() &&
        !fits_any_cells(flow, file)) {  // the box would otherwise be fitted to each size of cell anew
      overrides.push_back(corner_override("min", flow.units.min, flow.dimensions()));
      overrides.push_back(corner_override("max", flow.units.max, flow.dimensions()));
    }
    if (is_free) {
      const bool trt = choose_collision(flow.cell_reynolds() * spacings[0]) == Collision::trt;
      overrides.push_back(fmt::format(R"(lattice.collision="{}")", trt ? "trt" : "cumulant"));
    }
    if (file["time"]["steps"]) {
      const double steps = static_cast<double>(flow.timetable.last_step) * own / (velocity * spacings[n]);
      overrides.push_back(fmt::format("time.steps={}", std::llround(steps)));
    }
    sequence[n] = {spacings[n], overrides};
  }
  return sequence;
}

}  // namespace

std::vector<GridSequence> grid_sequences(const FlowCase& flow, const FlowOutput& output, const CaseFile& file) {
  // The box is made of cubes with so many cells to an edge, and any other number of cells divides it too.
  Index cells = 0;
  for (int axis = 0; axis < flow.dimensions(); ++axis) cells = std::gcd(cells, flow.grid.size[axis]);
  const Index half = (cells + 1) / 2;
  const Index quarter = (cells + 2) / 4;
  const Index more = (3 * cells + 1) / 2;
  std::vector<GridSequence> sequences;
  if (fits_any_cells(flow, file)) sequences.push_back(make_sequence({2, std::numbers::sqrt2, 1}, flow, file));
  for (const std::array<Index, 3>& counts :
       {std::array{quarter, half, cells}, {half, cells, more}, {cells, more, std::max(2 * cells, more + 1)}}) {
    if (counts[0] == 0 || counts[0] == counts[1] || counts[1] == counts[2]) continue;
    const auto spacing = [&](int n) { return static_cast<double>(cells) / static_cast<double>(counts[n]); };
    sequences.push_back(make_sequence({spacing(0), spacing(1), spacing(2)}, flow, file));
  }
  // A steady state does not depend on its start.
  if (flow.steady_distance && flow.scales.constant_from == 0 && output.writes("velocity") &&
      output.writes("pressure")) {
    for (GridSequence& sequence : sequences) sequence[1].starts_from_coarser = sequence[2].starts_from_coarser = true;
  }
  return sequences;
}

}  // namespace tacit::lbm
