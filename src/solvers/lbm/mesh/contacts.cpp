#include "solvers/lbm/mesh/contacts.hpp"

namespace tacit::lbm {
namespace {

constexpr int facing(int face) { return face ^ 1; }

/// From how the distance to the wall changes beside the ray. At an edge, the flatter side counts.
Point normal_by_rays(const Geometry& geometry, Point start, int face, int dimensions) {
  constexpr double reach = 2;
  constexpr double aside = 0.005;
  const Point ray = reach * to_point(outward_of(face));
  Point normal = -to_point(outward_of(face));
  const std::optional<Hit> straight = geometry.first_hit(start, ray);
  for (int axis = 0; straight && axis < dimensions; ++axis) {
    if (axis == face / 2) continue;
    normal[axis] = reach / aside;
    for (const double shift : {-aside, aside}) {
      Point from = start;
      from[axis] += shift;
      const std::optional<Hit> hit = geometry.first_hit(from, ray);
      const double slope = hit ? reach * (hit->fraction - straight->fraction) / shift : normal[axis];
      if (std::abs(slope) < std::abs(normal[axis])) normal[axis] = slope;
    }
  }
  return 1 / norm(normal) * normal;
}

Contact seen_from_beyond(Contact contact, LevelCell other, std::optional<int> other_body) {
  contact.face = facing(contact.face);
  contact.other = other;
  contact.other_body = other_body;
  contact.normal = -contact.normal;
  std::swap(contact.near, contact.far);
  return contact;
}

}  // namespace

std::optional<int> Contacts::body_at(LevelCell cell) const {
  if (fluid_.holding(cell) != nullptr) return std::nullopt;
  if (const NumberedRuns::Run* run = solids_.holding(cell)) return static_cast<int>(run->number);
  return levels_[cell.level]->geometry.body_at(centre_of(cell.at));
}

bool Contacts::conducts(std::optional<int> body) const { return body && flow_.scalars->all.front().conducts(*body); }

std::vector<LevelCell> Contacts::neighbours(LevelCell cell, int face) const {
  const Level& level = *levels_[cell.level];
  const Index3 next = level.grid.wrap(cell.at + outward_of(face));
  if (!level.grid.box().contains(next)) return {};
  const Holder holder = level.holder(next);
  if (holder == Holder::here) return {{cell.level, next}};
  if (holder == Holder::coarser) return {{cell.level - 1, Octree::parent_of(next)}};
  std::vector<LevelCell> finer;
  for_each_cell(level.tree.children_of(single_cell(next)).border(-outward_of(face)), [&](Index3 child) {
    finer.push_back({cell.level + 1, child});
  });
  return finer;
}

Contacts::Way Contacts::way_between(LevelCell from, LevelCell to, int face) const {
  if (to.level <= from.level) return {*levels_[from.level], face, centre_of(from.at), to.level == from.level ? 1 : 1.5};
  return {*levels_[to.level], face, centre_of(to.at) - 1.5 * to_point(outward_of(face)), 1.5};
}

std::optional<Hit> Contacts::hit_between(LevelCell from, LevelCell to, int face) const {
  const Way way = way_between(from, to, face);
  const Geometry& geometry = way.level.geometry;
  const std::optional<Hit> hit = from.level == to.level
                                     ? geometry.cut_of_link(from.at, outward_of(face))
                                     : geometry.first_hit(way.start, way.length * to_point(outward_of(face)));
  const std::optional<int> body = hit ? std::nullopt : body_at(to);
  return body ? Hit{*body, 0.5} : hit;
}

Contact Contacts::at_fraction(const Way& way, double fraction) {
  const double size = std::ldexp(1, -way.level.number);
  const Point outward = to_point(outward_of(way.face));
  const double kept_apart = std::clamp(fraction, 1e-3, 1 - 1e-3);
  return {.face = way.face,
          .area = way.level.cell_volume() / size,
          .near = size * way.length * kept_apart,
          .far = size * way.length * (1 - kept_apart),
          .place = way.level.to_coarsest(way.start + way.length * fraction * outward),
          .normal = -outward};
}

Contact Contacts::at_wall(const Way& way, Hit hit) const {
  Contact contact = at_fraction(way, hit.fraction);
  if (const std::optional<int> opening =
          way.level.opening_at(way.level.from_coarsest(contact.place), outward_of(way.face))) {
    contact.boundary = boundary_of_opening(*opening);
    contact.normal = flow_.openings[*opening].section->normal();
  } else if (hit.body != bodies::no_body) {
    contact.boundary = boundary_of_body(flow_, hit.body);
    contact.normal = normal_by_rays(way.level.geometry, way.start, way.face, flow_.dimensions());
  }
  return contact;
}

Contact Contacts::at_box(LevelCell cell, int face) const {
  const Way way = way_between(cell, cell, face);
  const std::optional<Hit> hit = way.level.faces.cut(way.level.geometry, cell.at, direction_of(outward_of(face)));
  if (hit) return at_wall(way, *hit);
  Contact contact =
      flow_.faces[face].kind == FaceKind::wall ? at_wall(way, {bodies::no_body, 0.5}) : at_fraction(way, 0.5);
  if (contact.boundary == Contact::no_boundary) contact.boundary = face;
  return contact;
}

Contact Contacts::from_fluid(LevelCell cell, LevelCell other, int face) const {
  const Way way = way_between(cell, other, face);
  std::optional<Hit> hit = hit_between(cell, other, face);
  if (other.level > cell.level && !body_at(other)) {  // the finer cell decides whether the two join
    const std::optional<Hit> back = hit_between(other, cell, facing(face));
    hit = back ? std::optional(Hit{back->body, 1 - back->fraction}) : std::nullopt;
  }
  Contact contact = hit ? at_wall(way, *hit) : at_fraction(way, 0.5);
  const bool is_conducting_wall = hit && contact.boundary == boundary_of_body(flow_, hit->body) && conducts(hit->body);
  if (is_conducting_wall) contact.other_body = body_at(other);
  if (!hit || conducts(contact.other_body)) contact.other = other;
  return contact;
}

std::vector<Contact> Contacts::of_fluid(LevelCell cell) const {
  std::vector<Contact> all;
  for (int face = 0; face < 2 * flow_.dimensions(); ++face) {
    const std::vector<LevelCell> others = neighbours(cell, face);
    if (others.empty()) all.push_back(at_box(cell, face));
    for (const LevelCell& other : others) all.push_back(from_fluid(cell, other, face));
  }
  return all;
}

// Where two bodies overlap, the cells are the first one's, and so its surface parts them.
Contact Contacts::between_solids(LevelCell cell, int body, LevelCell other, int other_body, int face) const {
  if (body < other_body)
    return seen_from_beyond(between_solids(other, other_body, cell, body, facing(face)), other, other_body);
  const Way way = way_between(cell, other, face);
  const double halfway = std::ldexp(0.5, way.level.number - cell.level) / way.length;
  Contact contact = at_fraction(way, halfway);
  if (body != other_body) {
    const Geometry first = way.level.geometry.only(other_body);
    const std::optional<Hit> hit = first.first_hit(way.start, way.length * to_point(outward_of(face)));
    constexpr double nearest = 0.05;  // a cell that is held more tightly would only cost stages
    contact = at_fraction(way, hit ? std::clamp(hit->fraction, nearest, 1 - nearest) : halfway);
    contact.normal = normal_by_rays(first, way.start, face, flow_.dimensions());
  }
  contact.other = other;
  contact.other_body = other_body;
  return contact;
}

std::vector<Contact> Contacts::of_solid(LevelCell solid, int body) const {
  std::vector<Contact> all;
  for (int face = 0; face < 2 * flow_.dimensions(); ++face) {
    const std::vector<LevelCell> others = neighbours(solid, face);
    if (others.empty() && !passes_fluid(flow_, face))
      all.emplace_back(at_fraction(way_between(solid, solid, face), 0.5)).boundary = face;
    for (const LevelCell& next : others) {
      const std::optional<int> other_body = body_at(next);
      if (!other_body) {
        const Contact wet = from_fluid(next, solid, facing(face));
        all.push_back(seen_from_beyond(wet, next, std::nullopt));
        if (!wet.other) all.pop_back();
      } else if (*other_body != bodies::no_body) {
        Contact& contact = all.emplace_back(between_solids(solid, body, next, *other_body, face));
        if (conducts(other_body)) continue;
        contact.boundary = boundary_of_body(flow_, *other_body);
        contact.other.reset();
      }
    }
  }
  return all;
}

std::array<LevelCell, 4> Contacts::siblings(LevelCell fine, LevelCell coarse, int face) const {
  const std::vector<LevelCell> all = neighbours(coarse, facing(face));
  const auto joins = [&](LevelCell one) { return !body_at(one) && !hit_between(one, coarse, face); };
  if (!std::ranges::all_of(all, joins)) return {fine, fine, fine, fine};
  return {all[0], all[1], all[2 % all.size()], all[3 % all.size()]};
}

}  // namespace tacit::lbm
