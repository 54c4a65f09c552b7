#include "solvers/lbm/mesh/mesh.hpp"

#include <algorithm>
#include <deque>

#include "solvers/lbm/mesh/row_links.hpp"
#include "solvers/lbm/physics/circuit.hpp"

namespace tacit::lbm {
namespace {

template <class Item>
void append_row(RowLists<Item>& lists, const std::vector<Item>& row) {
  lists.items.insert(lists.items.end(), row.begin(), row.end());
  lists.close_row();
}

Vec3<std::int8_t> small(Index3 step) {
  return {static_cast<std::int8_t>(step.x), static_cast<std::int8_t>(step.y), static_cast<std::int8_t>(step.z)};
}

/// Is given a rank's rows in order. It numbers their links, and fills the lists of a mesh.
class MeshBuilder {
 public:
  MeshBuilder(Mesh& mesh, const Level& level) : mesh_(mesh), level_(level) {}

  void add_row(RowLinks& row) {
    for (const RowLinks::Copy& copy : row.copies) copy.source ? add_copy(copy) : add_seam_link(copy);
    mesh_.copies.close_row();
    for (const RowLinks::Ghost& ghost : row.ghosts) add_open_cell(ghost);
    mesh_.open_cells.close_row();
    for (const RowLinks::ThroughOpening& link : row.through_openings)
      add_opening_link(link, row.general_walls[link.wall]);
    mesh_.opening_cells.close_row();
    append_row(mesh_.leaky_cells, row.leaky_cells);
    append_row(mesh_.halfway_walls, row.halfway_walls);
    append_row(mesh_.interpolated_walls, row.interpolated_walls);
    append_row(mesh_.general_walls, row.general_walls);
    if (level_.flow.models_walls_on(level_.number)) mesh_.wall_layer.add_row(row.layer_cells, mesh_.drive);
    for (const auto& [rank, group, request, target] : row.from_other_ranks)
      mesh_.halo.add_request(rank, group, request, target);
    std::ranges::move(row.from_finer, std::back_inserter(mesh_.from_finer));
  }

 private:
  void add_copy(const RowLinks::Copy& copy) {
    if (!copy.moving_face) return add_to_runs(copy, *copy.source, undriven);
    add_to_runs(copy, *copy.source, mesh_.drive.add_bounce(*copy.moving_face, copy.cell, copy.direction));
    if (copy.blocked.share > 0)
      mesh_.drive.add_inflow(*copy.moving_face, copy.cell, copy.blocked.position, copy.blocked.share);
  }

  void add_seam_link(const RowLinks::Copy& copy) {
    const Slot buffer = mesh_.layout.add_buffer_link();
    add_to_runs(copy, buffer, swapped);
    if (mesh_.copies.items.back().length == 1) mesh_.from_coarser.push_back({copy.cell, copy.direction, 0, buffer});
    ++mesh_.from_coarser.back().length;
  }

  void add_to_runs(const RowLinks::Copy& copy, Slot source, std::int32_t drive) {
    if (source == copy.target) return;
    if (!mesh_.copies.row_is_empty()) {
      CopyRun& last = mesh_.copies.items.back();
      if (last.target + last.length == copy.target && last.source + last.length == source &&
          (last.drive < 0 ? last.drive : last.drive + last.length) == drive) {
        ++last.length;
        return;
      }
    }
    mesh_.copies.items.push_back({copy.target, source, static_cast<std::int32_t>(copy.cell.x), 1, drive});
  }

  void add_open_cell(const RowLinks::Ghost& ghost) {
    const auto& [cell, address, outward, face] = ghost;
    mesh_.open_cells.items.push_back(
        {address, small(outward), static_cast<std::int8_t>(face), static_cast<std::int32_t>(cell.x),
         mesh_.drive.add_pressure(face, centre_of(cell) + 0.5 * to_point(outward)), level_.absorption(face)});
  }

  /// Before the row's general wall links are added.
  void add_opening_link(const RowLinks::ThroughOpening& link, const GeneralWallLink& wall) {
    const Opening& opening = level_.flow.openings[link.opening];
    std::vector<OpeningCell>& cells = mesh_.opening_cells.items;
    const auto number = static_cast<std::uint32_t>(mesh_.opening_links.size());
    if (mesh_.opening_cells.row_is_empty() || cells.back().x != wall.cell.x || cells.back().opening != link.opening) {
      cells.push_back({link.address, -opening.section->axis(), wall.cell.x, link.opening, number, number,
                       static_cast<std::int32_t>(coupling_interval << level_.number), opening.takes_any_flow(),
                       link_impedance(opening, level_.flow)});
      if (opening.turbulence)
        cells.back().gust = mesh_.drive.add_gust(opening, {wall.cell.x, wall.cell.y, wall.cell.z});
      mesh_.opening_readings.emplace_back();
    }
    ++cells.back().end_link;
    mesh_.opening_links.push_back(developed_link(opening, wall));
    mesh_.opening_links.back().wall = static_cast<std::uint32_t>(mesh_.general_walls.items.size() + link.wall);
  }

  /// The speed over its mean, where a Newtonian fluid has this one.
  static double own_speed(const Opening& opening, double newtonian) {
    return opening.duct ? opening.duct->at(newtonian, opening.typical_speed).speed : newtonian;
  }

  /// Λ⁻ there. The cumulant collision relaxes those odd moments, which are products of the stress, with the stress.
  double odd_time(const Opening& opening, double newtonian) const {
    double even_time = level_.relaxation.time - 0.5;
    if (opening.duct) even_time *= opening.duct->at(newtonian, opening.typical_speed).viscosity / level_.flow.viscosity;
    return level_.relaxation.collision == Collision::trt ? level_.magic_product(0.5 + even_time) / even_time
                                                         : even_time;
  }

  /// The stress is a Newtonian fluid's: shear thinning changes only its size, which the coupling sets in each step.
  OpeningLink developed_link(const Opening& opening, const GeneralWallLink& wall) const {
    const CrossSection& section = *opening.section;
    const Point c = directions[wall.cut.direction()].velocity;
    const double w = weight(level_.flow.q, wall.cut.direction());
    const Point centre = centre_of({wall.cell.x, wall.cell.y, wall.cell.z});
    const Point middle = level_.to_coarsest(centre + 0.5 * c);
    const std::array newtonian{section.speed_at(level_.to_coarsest(centre)), section.speed_at(middle),
                               section.speed_at(level_.to_coarsest(centre + c))};
    const double along = dot(c, section.axis());
    const double rise = newtonian[2] > 0 ? newtonian[2] - newtonian[0] : 2 * (newtonian[1] - newtonian[0]);
    const double shear = 3 * along * rise;
    const double fall = std::ldexp(section.friction() * section.aperture().to_plane(middle).z, -level_.number);
    const double at_centre = own_speed(opening, newtonian[0]);
    const double speed = own_speed(opening, newtonian[1]);
    const double beyond = own_speed(opening, newtonian[2]);
    const double kinetic = 4.5 * along * along - 1.5;
    const double even = level_.relaxation.time - 0.5;
    const double odd = odd_time(opening, newtonian[1]);
    // The second derivatives are those of a parabola, and matter little to a fluid that thins.
    const double friction = opening.duct ? 0 : std::ldexp(section.friction(), -2 * level_.number);
    const double curvature = -friction * (dot(c, c) - along * along) / (level_.flow.dimensions() - 1);
    const double product = level_.relaxation.collision == Collision::cumulant ? 1.0 / 12 : even * odd;
    const double bulge = (even * odd - 0.125) * kinetic * 2 * (rise * rise + speed * curvature);
    const double seepage = 2 * product * friction + 3 * (2 * product - 0.25) * curvature;
    constexpr double largest_ratio = 1.5;  // beside a wall, where the real profile may be much flatter
    return {.weight = w,
            .c = small(velocity(wall.cut.direction())),
            .speed = static_cast<float>(speed),
            .speed_ratio = static_cast<float>(speed < largest_ratio * at_centre ? speed / at_centre : largest_ratio),
            .stress = {static_cast<float>(-even * (shear + fall)), static_cast<float>(friction > 0 ? bulge : 0)},
            .drift = {static_cast<float>(w * along * seepage),
                      static_cast<float>(-2 * odd * w * kinetic * (beyond * beyond - at_centre * at_centre))}};
  }

  Mesh& mesh_;
  const Level& level_;
};

/// Paths remember what they have found, so each thread but the first gets a copy.
std::vector<Seams> seams_by_thread(Seams seams, int threads, std::deque<SeamPaths>& copies) {
  const auto copy = [&](const SeamPaths* paths) { return paths != nullptr ? &copies.emplace_back(*paths) : nullptr; };
  std::vector<Seams> all{seams};
  while (std::ssize(all) < threads) all.push_back({copy(seams.to_coarser), copy(seams.to_finer)});
  return all;
}

/// The threads find the links of some rows at a time, which are then added in order.
void add_rows(std::span<const PatchRow> rows, Mesh& mesh, const Level& level, const Forest& forest, Seams seams,
              ThreadPool& pool) {
  constexpr std::size_t rows_per_thread = 16;
  std::deque<SeamPaths> copies;
  const std::vector<Seams> own_seams = seams_by_thread(seams, pool.size(), copies);
  MeshBuilder builder(mesh, level);
  for (std::vector<RowLinks> found; !rows.empty(); rows = rows.subspan(found.size())) {
    found.resize(std::min(rows.size(), rows_per_thread * pool.size()));
    pool.for_each(found.size(), [&](std::size_t n, int thread) {
      found[n] = find_links(rows[n], mesh, level, forest, own_seams[thread]);
    });
    for (RowLinks& row : found) builder.add_row(row);
  }
}

}  // namespace

Mesh build_mesh(const Level& level, const Forest& forest, int rank, Seams seams, ThreadPool& pool, bool on_gpu) {
  const FlowCase& flow = level.flow;
  const BoxTree own(level.tree.own_boxes(level.number));
  std::vector<BlockScan> scans;
  std::vector<Region> patches;
  std::vector<std::size_t> scan_of_patch;
  for (const Box& block : forest.blocks_of(level.number, rank)) {
    for (Region& patch : clusters(scans.emplace_back(level, own, block, pool).fluid()))
      patches.push_back(std::move(patch));
    scan_of_patch.resize(patches.size(), scans.size() - 1);
  }

  Mesh mesh{Layout(patches, flow.q, aligned_value_bytes(flow, on_gpu)), FaceDrive(flow, level.units),
            HaloPlan(flow.value_bytes()), std::vector<Index>(flow.bodies.size())};
  for (const BlockScan& scan : scans) scan.count_solid_cells(mesh.solid_cells);
  std::vector<PatchRow> rows;
  for (int patch = 0; patch < std::ssize(patches); ++patch) {
    for_each_row(mesh.layout.patches()[patch], [&](Index3 first) {
      rows.push_back({patch, first, scans[scan_of_patch[patch]].cuts_in_row(first.y, first.z)});
    });
  }
  add_rows(rows, mesh, level, forest, seams, pool);
  mesh.wall_layer.finish();
  for (const int axis : flow.forced_axes)
    mesh.force_factors[axis] = mesh.drive.add_force(flow.varying_force[axis].formula, mesh.layout);
  mesh.moving = std::make_unique<MovingBodies>(level, mesh.layout.patches(), mesh.drive, pool);
  return mesh;
}

}  // namespace tacit::lbm
