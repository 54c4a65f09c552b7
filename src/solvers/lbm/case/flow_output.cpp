#include "solvers/lbm/case/flow_output.hpp"

#include <fmt/format.h>

#include <set>

#include "core/text.hpp"
#include "solvers/lbm/case/body_reader.hpp"
#include "solvers/lbm/case/scalars.hpp"

namespace tacit::lbm {
namespace {

std::vector<std::string> read_fields(const Setting& setting, const FlowCase& flow) {
  std::vector<std::string> all{"velocity", "pressure", "density", "vorticity", "q_criterion", "solid"};
  if (setting || flow.thinning) all.emplace_back("viscosity");
  for (const Scalar& scalar : scalars_of(flow)) all.push_back(scalar.name);
  if (!setting) return all;
  std::vector<std::string> chosen{"solid"};
  for (const Setting& item : setting.items()) chosen.push_back(all[item.choose(all)]);
  if (std::ranges::count(chosen, "solid") == std::ssize(chosen))
    setting.refuse("names no field of the flow; name one, or set output.fields_every = 0 to write none");
  return chosen;
}

Slice read_slice(const Setting& table, const FlowCase& flow) {
  if (flow.dimensions() == 2) table.refuse("cuts a box of two dimensions; remove it, and use output.fields_every");
  const Point normal = read_axis(table["normal"], 3);
  int axis = 0;
  while (axis < 3 && std::abs(normal[axis]) < 1 - 1e-12) ++axis;
  if (axis == 3) table["normal"].refuse(R"(is oblique, but a slice is a layer of cells; use "x", "y" or "z")");
  const Setting at = table["at"];
  const double cells = ((at.is_list() ? at.point(3)[axis] : at.number()) - flow.units.min[axis]) / flow.units.length;
  const auto size = static_cast<double>(flow.grid.size[axis]);
  if (!(cells > -1e-6 * size && cells < (1 + 1e-6) * size)) {
    at.refuse(fmt::format("lies outside the box; keep {} between {} and {}", "xyz"[axis], flow.units.min[axis],
                          flow.units.max[axis]));
  }
  return {"slice_" + table["name"].name(), axis, cells, table["every"].not_negative(0)};
}

}  // namespace

std::vector<std::string> output_keys() {
  return dotted({{"output", {"fields", "surfaces"}}, {"slice", {"name", "normal", "at", "every"}}});
}

FlowOutput read_flow_output(const CaseFile& file, const FlowCase& flow) {
  constexpr std::size_t most_default_files = 100;
  FlowOutput output{.fields = read_fields(file["output"]["fields"], flow),
                    .surfaces_setting = file["output"]["surfaces"]};
  std::set<std::string> names;
  for (const Setting& table : file["slice"].items()) {
    if (!names.insert(lower_case(output.slices.emplace_back(read_slice(table, flow)).name)).second)
      table["name"].refuse("is used twice; give each a name of its own");
  }
  if (output.surfaces_setting) output.surfaces = output.surfaces_setting.flag(true);
  output.has_surface_files =
      output.surfaces.value_or(flow.timetable.fields_at_end && flow.bodies.size() <= most_default_files);
  return output;
}

}  // namespace tacit::lbm
