#include "solvers/lbm/results/surfaces.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <numeric>

#include "solvers/lbm/mesh/workload.hpp"
#include "solvers/lbm/results/schedule.hpp"
#include "solvers/lbm/results/tractions.hpp"

namespace tacit::lbm {
namespace {

/// One rank works the surfaces out, which by default must cost little beside the run.
bool are_wanted(const FlowOutput& output, double links, double cells) {
  return links > 0 && output.surfaces.value_or(links <= std::clamp(cells / 10, 300e3, 5e6));
}

bool should_measure(const FlowOutput& output, const Hierarchy& hierarchy, const Communicator& ranks) {
  constexpr double most_links = 20e6;
  double links = 0;
  double cells = 0;
  for (const LocalLevel& local : hierarchy.local_levels()) {
    const auto on_bodies = std::ranges::count_if(
        local.mesh.general_walls.items, [](const GeneralWallLink& link) { return link.cut.body() != Cut::no_body; });
    links += static_cast<double>(ranks.sum(std::uint64_t{local.mesh.wall_link_count() + on_bodies}));
    cells += static_cast<double>(local.fluid_cells);
  }
  if (output.surfaces.value_or(false) && links > most_links) {
    output.surfaces_setting.refuse(fmt::format(
        "asks for surfaces that cut {:.3g} links, and the limit is {:.3g}; remove it, or raise domain.cell_size", links,
        most_links));
  }
  return are_wanted(output, links, cells);
}

/// Calls visit(the part) for each run of links that agree in a member.
template <class Member, class Visit>
void for_each_run(std::span<const WallSample> links, Member member, Visit visit) {
  while (!links.empty()) {
    const std::size_t count = std::ranges::upper_bound(links, links.front().*member, {}, member) - links.begin();
    visit(links.first(count));
    links = links.subspan(count);
  }
}

void append_vector(std::vector<double>& values, Point vector) {
  values.insert(values.end(), {vector.x, vector.y, vector.z});
}

/// The arrays of a file for the present or for the mean.
struct StressArrays {
  StressArrays(const std::string& prefix, const std::string& suffix)
      : pressure{prefix + "pressure", "gauge pressure" + suffix, "mass/(length time^2)", 1},
        coefficient{prefix + "pressure_coefficient", "Cp" + suffix, "1", 1},
        shear{prefix + "wall_shear_stress", "exerted by the fluid" + suffix, "mass/(length time^2)", 3},
        y_plus{prefix + "y_plus", "half a cell in wall units" + suffix, "1", 1} {}

  void add(const SurfaceNet& net, std::span<const Traction> tractions, const Level& level, Surfaces::Offsets offsets) {
    const FlowCase& flow = level.flow;
    const Units& units = level.units;
    const double dynamic_pressure = units.density * flow.reference_velocity * flow.reference_velocity / 2;
    for (std::size_t n = 0; n < tractions.size(); ++n) {
      const std::span<const int> corners = net.points_at(net.facets[n].link);
      Point centre;
      for (const int point : corners) centre = centre + (1 / static_cast<double>(corners.size())) * net.points[point];
      const double moving = units.pressure() * tractions[n].pressure + offsets.pressure;
      const Point stress = units.pressure() * tractions[n].shear;
      pressure.values.push_back(moving + flow.datum.at_start(level.to_coarsest(centre)));
      coefficient.values.push_back((moving - offsets.rise) / dynamic_pressure);
      append_vector(shear.values, stress);
      const double friction = norm(stress) / units.density;
      const double viscosity = flow.viscosity_at(flow.thinning ? flow.thinning->shear_rate(friction) : 0);
      y_plus.values.push_back(units.length / 2 * std::sqrt(friction) / viscosity);
    }
  }

  void move_to(std::vector<FacetArray>& arrays) {
    for (FacetArray* array : {&pressure, &coefficient, &shear, &y_plus}) arrays.push_back(std::move(*array));
  }

  FacetArray pressure;
  FacetArray coefficient;
  FacetArray shear;
  FacetArray y_plus;
};

void add_facets(const SurfaceNet& net, const Units& units, SurfaceSnapshot& surface, FacetArray& areas,
                FacetArray& normals) {
  const std::size_t first_point = surface.points.size() / 3;
  for (const Point& point : net.points) append_vector(surface.points, units.min + units.length * point);
  for (const SurfaceNet::Facet& facet : net.facets) {
    for (const int point : net.points_at(facet.link))
      surface.connectivity.push_back(static_cast<double>(first_point + point));
    areas.values.push_back(facet.area * units.area());
    append_vector(normals.values, facet.normal);
  }
}

/// The area, and the means over it of the stresses' magnitudes and of y⁺.
std::vector<std::pair<std::string, double>> summarise(const SurfaceSnapshot& surface) {
  const std::vector<double>& areas = surface.arrays.front().values;
  const double area = std::accumulate(areas.begin(), areas.end(), 0.0);
  std::vector<std::pair<std::string, double>> numbers{{"area", area}};
  for (const FacetArray& array : surface.arrays) {
    if (area == 0 || !(array.name.ends_with("wall_shear_stress") || array.name.ends_with("y_plus"))) continue;
    double sum = 0;
    for (std::size_t n = 0; n < areas.size(); ++n) {
      const double* own = &array.values[array.components * n];
      sum += areas[n] * (array.components == 1 ? own[0] : norm({own[0], own[1], own[2]}));
    }
    numbers.emplace_back(array.name, sum / area);
  }
  return numbers;
}

}  // namespace

SurfaceMemory estimate_surface_memory(const FlowCase& flow, const FlowOutput& output, const Octree& tree) {
  double links = 0;
  double cells = 0;
  for (int level = 0; !flow.bodies.empty() && level < tree.levels(); ++level) {
    for (const BoxCost& part : estimate_costs(Level(flow, tree, level), 1)) {
      cells += part.cost.updates;
      if (part.cost.updates > 0) links += (part.cost.work - part.cost.updates) / LinkWeights(flow).wall;
    }
  }
  if (!are_wanted(output, links, cells)) return {};
  // A link with its slots, and its sample as such and as a message; then the sample, and its share of a net and a file.
  return {links * (2 * sizeof(GeneralWallLink) + 2 * sizeof(WallSample)), links * 3 * sizeof(WallSample)};
}

Surfaces::Surfaces(const FlowCase& flow, const FlowOutput& output, Hierarchy& hierarchy, const Communicator& ranks)
    : flow_(flow),
      hierarchy_(hierarchy),
      ranks_(ranks),
      is_measured_(should_measure(output, hierarchy, ranks)),
      has_files_(output.has_surface_files) {
  if (has_means()) make_samplers();
}

void Surfaces::make_samplers() {
  for (const LocalLevel& local : hierarchy_.local_levels()) samplers_.emplace_back(hierarchy_.subdomain(), local);
}

bool Surfaces::sample_due(Index step) const {
  return has_means() && step >= flow_.timetable.first_averaged_step && step % Schedule::check_interval == 0;
}

void Surfaces::add_sample(Index step, Offsets offsets) {
  if (samples_ == 0) first_sampled_step_ = step;
  const double weight = 1 / static_cast<double>(++samples_);
  hierarchy_.fetch_halo(step);
  for (WallSampler& sampler : samplers_) sampler.add_to_means(step, weight);
  mean_offsets_.rise += weight * (offsets.rise - mean_offsets_.rise);
  mean_offsets_.pressure += weight * (offsets.pressure - mean_offsets_.pressure);
}

std::vector<WallSample> Surfaces::gather(Index step) {
  if (!has_means()) make_samplers();
  hierarchy_.fetch_halo(step);
  std::string bytes;
  for (WallSampler& sampler : samplers_) {
    const std::vector<WallSample> own = sampler.samples(step);
    bytes.append(reinterpret_cast<const char*>(own.data()), own.size() * sizeof(WallSample));
  }
  if (!has_means()) samplers_.clear();
  std::vector<WallSample> all;
  ranks_.collect(bytes, [&](int /*rank*/, const std::string& theirs) {
    const std::size_t before = all.size();
    all.resize(before + theirs.size() / sizeof(WallSample));
    std::ranges::copy(theirs, reinterpret_cast<char*>(all.data() + before));
  });
  std::ranges::sort(all, {}, [](const WallSample& link) {
    return std::tuple(link.body, link.level, link.cell.z, link.cell.y, link.cell.x, link.direction);
  });
  return all;
}

SurfaceSnapshot Surfaces::describe(std::size_t body, std::span<const WallSample> links, Offsets offsets,
                                   const std::optional<WallHeat>& heat) const {
  SurfaceSnapshot surface{surface_file(flow_.bodies[body]), flow_.dimensions() == 2 ? 2 : 4};
  FacetArray areas{"area", "of the facet", flow_.dimensions() == 2 ? "length" : "length^2", 1};
  FacetArray normals{"normal", "into the fluid", "1", 3};
  FacetArray heat_flux{"heat_flux", "into the fluid", "mass/time^3", 1};
  StressArrays now("", "");
  const Index last_sampled_step = first_sampled_step_ + (samples_ - 1) * Schedule::check_interval;
  StressArrays mean("mean_",
                    fmt::format(", averaged from t = {:.10g} to {:.10g}", flow_.timetable.time_at(first_sampled_step_),
                                flow_.timetable.time_at(last_sampled_step)));
  for_each_run(links, &WallSample::level, [&](std::span<const WallSample> some) {
    const Level& level = hierarchy_.local_levels()[some.front().level].level;
    const SurfaceNet net(some, level);
    add_facets(net, level.units, surface, areas, normals);
    if (heat) heat->add_fluxes(net, some, heat_flux.values);
    now.add(net, find_tractions(net, some, &WallSample::now, flow_.q), level, offsets);
    if (samples_ > 0) mean.add(net, find_tractions(net, some, &WallSample::mean, flow_.q), level, mean_offsets_);
  });
  surface.arrays.push_back(std::move(areas));
  surface.arrays.push_back(std::move(normals));
  now.move_to(surface.arrays);
  if (heat) surface.arrays.push_back(std::move(heat_flux));
  if (samples_ > 0) mean.move_to(surface.arrays);
  return surface;
}

void Surfaces::write(Index step, Offsets offsets, const Writer& take, const std::optional<WallHeat>& heat) {
  summarised_step_ = step;
  summaries_.assign(flow_.bodies.size(), {});
  if (!is_measured_) return;
  for_each_run(gather(step), &WallSample::body, [&](std::span<const WallSample> links) {
    const SurfaceSnapshot surface = describe(links.front().body, links, offsets, heat);
    summaries_[links.front().body] = summarise(surface);
    if (has_files_ && !surface.connectivity.empty()) take(surface);
  });
}

void Surfaces::add_results(Index step, Offsets offsets, Json& bodies) {
  if (step != summarised_step_) write(step, offsets, [](const SurfaceSnapshot& /*surface*/) {});
  for (std::size_t body = 0; body < flow_.bodies.size(); ++body) {
    Json& own = bodies[flow_.bodies[body].name];
    for (const char* name : {"area", "wall_shear_stress", "y_plus"}) own[name] = nullptr;
    for (const auto& [name, value] : summaries_[body]) own[name] = value;
  }
}

void Surfaces::add_state(std::span<const LevelArrays> levels, std::vector<GlobalArray>& arrays) {
  for (std::size_t level = 0; has_means() && level < levels.size(); ++level)
    arrays.push_back(samplers_[level].state(levels[level]));
}

void Surfaces::add_notes(Json& notes) const {
  if (samples_ == 0) return;
  notes["surface_means"] = {{"samples", samples_},
                            {"first_step", first_sampled_step_},
                            {"rise", mean_offsets_.rise},
                            {"pressure", mean_offsets_.pressure}};
}

// A running mean cannot drop its early samples.
void Surfaces::resume(const Json& notes) {
  if (!has_means() || !notes.contains("surface_means")) return;
  const Json& kept = notes["surface_means"];
  if (kept.at("first_step") < flow_.timetable.first_averaged_step) return;
  samples_ = kept.at("samples");
  first_sampled_step_ = kept.at("first_step");
  mean_offsets_ = {kept.at("rise"), kept.at("pressure")};
}

}  // namespace tacit::lbm
