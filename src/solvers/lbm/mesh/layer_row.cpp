#include "solvers/lbm/mesh/layer_row.hpp"

#include <algorithm>

#include "solvers/lbm/mesh/wall_distance.hpp"

namespace tacit::lbm {
namespace {

/// The wall where one link meets it.
struct WallPoint {
  WallContact contact;
  NearWall<double> wall;
  Point along;  ///< The part of the link that lies along the wall, if that may slip.
  bool moves;

  bool moves_against(const WallPoint& other) const {
    return (moves || other.moves) && (contact.hit.body != other.contact.hit.body || contact.face != other.contact.face);
  }
};

class LayerFinder {
 public:
  explicit LayerFinder(const Level& level) : level_(level), walls_(level) {}

  /// The nearest wall speaks for the cell. Another one that moves against it stays a wall without slip.
  std::optional<LayerCell> beside_wall(Index3 at, CellAddress address, std::span<const WallContact> contacts) const {
    if (contacts.empty()) return std::nullopt;
    std::vector<WallPoint> points;
    points.reserve(contacts.size());
    for (const WallContact& contact : contacts) points.push_back(meet_wall(at, contact));
    const WallPoint nearest = std::ranges::min(points, {}, [](const WallPoint& point) { return point.wall.distance; });
    LayerCell cell{at, address, nearest.wall, nearest.moves ? nearest.contact.face : std::nullopt};
    for (const WallPoint& point : points) {
      if (point.moves_against(nearest)) continue;
      const int i = point.contact.direction;
      const Point response = -6 * weight(level_.flow.q, i) * point.contact.push_share * point.along;
      cell.links.push_back({.place = static_cast<std::uint32_t>(address.link(corner_of(i))),
                            .response = in_single(response),
                            .body = static_cast<std::uint16_t>(point.contact.hit.body),
                            .direction = static_cast<std::uint8_t>(i),
                            .face = static_cast<std::int8_t>(passed_face(at, i))});
    }
    for (int face = 0; face < 6; ++face) {
      if (level_.faces.kind(face) == FaceKind::velocity) keep_inflow(face, contacts, cell);
    }
    return cell;
  }

  /// Absent where a finer level holds the wall, whose layer is thinner.
  std::optional<LayerCell> near_wall(Index3 at, CellAddress address, const WallDistance::Nearest& nearest) const {
    const Point normal = walls_.normal(centre_of(at), nearest);
    const Point foot = centre_of(at) - nearest.distance * normal;
    if (normal == Point{} || is_finer_at(foot + 0.25 * normal)) return std::nullopt;
    LayerCell cell{at, address, {normal, nearest.distance}};
    if (nearest.face) {
      if (level_.faces.kind(*nearest.face) == FaceKind::moving_wall) cell.moving_face = nearest.face;
    } else if (has_spinning_body_) {
      const std::optional<Hit> hit = level_.geometry.first_hit(centre_of(at), -(nearest.distance + 1) * normal);
      if (hit && hit->body != bodies::no_body) cell.wall.velocity = surface_velocity(hit->body, foot);
    }
    return cell;
  }

  WallDistance::Nearest nearest_to(Index3 cell) const { return walls_.from(centre_of(cell)); }

 private:
  /// The inlet or outlet that a link crosses, or −1.
  int passed_face(Index3 cell, int direction) const {
    const Index3 c = velocity(direction);
    for (int axis = 0; axis < 3; ++axis) {
      const int face = face_number(axis, c[axis] > 0);
      const FaceKind kind = level_.faces.kind(face);
      if (leaves_box(cell + c, axis) && (is_open(kind) || kind == FaceKind::velocity)) return face;
    }
    return -1;
  }

  /// An inlet's straight link brings in what the wall blocks of the slanted ones. It gives up what slips in along
  /// those.
  static void keep_inflow(int face, std::span<const WallContact> contacts, LayerCell& cell) {
    const int straight = direction_of(outward_of(face));
    Vec3<float> response;
    for (const SlipLink& link : cell.links) response = link.face == face ? response - link.response : response;
    if (response == Vec3<float>{} || std::ranges::count(contacts, straight, &WallContact::direction) > 0) return;
    cell.links.push_back({.place = static_cast<std::uint32_t>(cell.address.link(corner_of(straight))),
                          .response = response,
                          .body = Cut::no_body,
                          .direction = static_cast<std::uint8_t>(straight),
                          .face = static_cast<std::int8_t>(face)});
  }

  bool leaves_box(Index3 cell, int axis) const {
    return !level_.grid.periodic[axis] && (cell[axis] < 0 || cell[axis] >= level_.grid.size[axis]);
  }

  WallPoint meet_wall(Index3 cell, const WallContact& contact) const {
    const Point c = to_point(velocity(contact.direction));
    if (contact.face) {
      Point along = c;
      // In a corner, what slipped away from the other wall would come from nowhere.
      for (int face = 0; face < 6; ++face) {
        const FaceKind kind = level_.faces.kind(face);
        if (leaves_box(cell + outward_of(face), face / 2) && (is_wall(kind) || kind == FaceKind::slip))
          along[face / 2] = 0;
      }
      return {contact,
              {-to_point(outward_of(*contact.face)), 0.5},
              along,
              level_.faces.kind(*contact.face) == FaceKind::moving_wall};
    }
    constexpr double just_before = 0.02;  // so that a sheet is seen from this side
    const Point point = centre_of(cell) + (contact.hit.fraction - just_before) * c;
    Point normal = walls_.normal(point, {level_.geometry.distance(point)});
    if (dot(normal, c) >= 0) normal = -1 / norm(c) * c;
    const double rise = -dot(normal, c);
    const Point foot = centre_of(cell) - contact.hit.fraction * rise * normal;
    return {contact,
            {normal, contact.hit.fraction * rise, surface_velocity(contact.hit.body, foot)},
            is_at_blunt_edge(centre_of(cell) + contact.hit.fraction * c, normal) ? Point{} : c + rise * normal,
            level_.frames[contact.hit.body].spin != Point{}};
  }

  /// Whether the wall falls away by 30° or more, less than a cell from this point on it. A flow that slipped there
  /// would follow the wall round the edge, where a real one separates. It cannot do so round a trailing edge or a
  /// plate.
  bool is_at_blunt_edge(Point point, Point normal) const {
    constexpr double reach = 1.5;
    const Point first =
        cross(normal, level_.flow.dimensions() == 2 || std::abs(normal.z) < 0.7 ? Point{0, 0, 1} : Point{1, 0, 0});
    for (const Point& way : {first, -first, cross(normal, first), cross(first, normal)}) {
      const Point step = reach / norm(way) * way;
      if (level_.grid.box().contains(cell_at(point + step)) && level_.geometry.distance(point + step) > reach / 2)
        return level_.geometry.body_at(point - step - reach * normal).has_value();
    }
    return false;
  }

  Point surface_velocity(int body, Point point) const {
    return cross(level_.frames[body].spin, level_.frames[body].arm_to(point));
  }

  Index3 cell_at(Point point) const {
    const auto whole = [](double value) { return static_cast<Index>(std::floor(value)); };
    return level_.grid.wrap({whole(point.x), whole(point.y), whole(point.z)});
  }

  bool is_finer_at(Point point) const {
    return level_.grid.box().contains(cell_at(point)) && level_.holder(cell_at(point)) == Holder::finer;
  }

  const Level& level_;
  WallDistance walls_;
  bool has_spinning_body_ =
      std::ranges::any_of(level_.frames, [](const BodyFrame& frame) { return frame.spin != Point{}; });
};

}  // namespace

std::vector<LayerCell> find_layer_cells(const Level& level, Index3 row, std::span<const Span> spans,
                                        std::vector<WallContact> contacts) {
  std::ranges::sort(contacts, {}, [](const WallContact& link) { return std::pair(link.x, link.direction); });
  const LayerFinder finder(level);
  std::vector<LayerCell> cells;
  auto contact = contacts.begin();
  double clear_until = -1;
  for (const Span& span : spans) {
    for (Index3 at{span.begin, row.y, row.z}; at.x < span.end; ++at.x) {
      const CellAddress address = span.address + (at.x - span.begin);
      const auto first = contact;
      while (contact != contacts.end() && contact->x == at.x) ++contact;
      std::optional<LayerCell> cell = finder.beside_wall(at, address, {first, contact});
      if (!cell && static_cast<double>(at.x) > clear_until) {
        const WallDistance::Nearest nearest = finder.nearest_to(at);
        // Less a margin, since the distance to an image is not exact.
        clear_until = static_cast<double>(at.x) + 0.8 * nearest.distance - wall_layer_depth;
        if (nearest.distance < wall_layer_depth) cell = finder.near_wall(at, address, nearest);
      }
      if (cell) cells.push_back(std::move(*cell));
    }
  }
  return cells;
}

}  // namespace tacit::lbm
