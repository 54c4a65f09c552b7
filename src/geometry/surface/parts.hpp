// From the triangles of a file to closed parts that face outwards.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "geometry/surface/edges.hpp"

namespace tacit::surface {

enum class Role : std::uint8_t {
  closed,  ///< Of a watertight part: a wall where it has the solid on one side alone.
  open,    ///< Of a part with holes: always a wall.
  sheet,   ///< Of a flat part, which encloses nothing: always a wall.
  lid,     ///< Added over a hole, so that crossings can be counted: never a wall.
  cap,     ///< Closes a part where the domain ends or repeats: a wall only if no image of the part goes on from it.
};

/// A closed shell, or open shells that touch each other.
struct Part {
  Bounds bounds;
  double area = 0;
  Point facing;       ///< The sum of the faces' area vectors.
  double volume = 0;  ///< Negative for a cavity.
  Point centroid;     ///< Of the volume; of the area for a sheet.
};

/// A loop of open edges that is more than a crack.
struct Hole {
  Point centre;
  Point area;      ///< Times the normal, which points out of the part.
  int first_face;  ///< Of those that close it.
  int end_face;
  bool is_gap;  ///< It lies within the domain, and has a lid.

  /// To the disc of the same area.
  double distance(Point point) const;
};

/// The numbers of the nearest, and of any that make a ring with it. None if there are none.
std::vector<std::size_t> holes_near(std::span<const Hole> holes, Point point);

struct Parts {
  TriangleMesh mesh;  ///< With the lids at the end.
  std::vector<Role> roles;
  std::vector<int> part_of;  ///< Each face.
  std::vector<Part> parts;
  Index open_edges = 0;
  std::vector<Edge> rims;  ///< The edges around the lids.
  std::vector<Hole> holes;

  const Part& part(int face) const { return parts[part_of[face]]; }
};

/// Makes the winding agree across edges, turns each part outwards, and closes its holes: with a cap if the hole lies
/// wholly beyond one face of `interior` or all round it, and otherwise with a lid.
Parts find_parts(TriangleMesh mesh, const Bounds& interior);

/// Makes a wall of a hole's lid.
void seal(Hole& hole, Parts& all);

}  // namespace tacit::surface
