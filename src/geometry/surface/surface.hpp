#pragma once

#include <cstdint>
#include <set>
#include <vector>

#include "geometry/surface/holes.hpp"

namespace tacit::surface {

struct Crossing : LineHit {
  Role role;
  Point normal;  ///< Of any length.
};

/// The branches of a surface's tree that reach into a region. Queries there start from them, and others from the root.
struct Patch {
  Bounds region;
  std::vector<int> nodes;
};

/// A triangle mesh as the boundary of a solid. Every answer depends on the position alone, whatever the patch.
class Surface {
 public:
  /// The mesh must have a face. `periods` are 0 along the axes on which the domain does not repeat.
  /// The hole that is nearest to each of `sealed_near` gets a wall.
  explicit Surface(TriangleMesh mesh, const Bounds& domain = Bounds{{}, {}}.grown(infinity), Point periods = {},
                   std::span<const Point> sealed_near = {});

  /// All of a surface as one block without pointers, so that processes can share it.
  std::size_t image_bytes() const;
  void write_image(std::byte* image) const;
  /// It copies nothing, and keeps the image alive. That must be aligned as a double is.
  explicit Surface(const std::shared_ptr<const std::byte>& image);

  Index triangle_count() const { return triangle_count_; }
  Index open_edges() const { return open_edges_; }
  std::span<const Point> vertices() const { return vertices_.values(); }
  const Bounds& bounds() const { return tree_.box(0); }
  /// Where parts overlap, each counts.
  double volume() const;
  Point centroid() const;
  std::uint64_t hash() const { return hash_; }

  std::span<const Hole> holes() const { return hole_list_.values(); }
  /// The triangles that close it.
  std::vector<Triangle> across(const Hole& hole) const;
  /// The triangles of the nearest, or none if that is a lid. One with a sharp rim is preferred to a facet of a curved
  /// wall that is somewhat nearer.
  std::vector<Triangle> flat_face_near(Point point) const;

  /// The generalised winding number, rounded. A point is inside if it is positive.
  int winding(Point point) const;
  /// Whether it is certain that, within the region, winding() changes only across triangles, and not in a hole.
  bool is_winding_stepwise_in(const Bounds& region) const;
  /// To the nearest triangle or lid. Beyond `exact_within` it may be up to 8 % less, which is much quicker.
  double distance(Point point, double exact_within) const;

  /// The walls and caps that the way crosses, in order. The way back gives exactly the same ones.
  std::vector<Crossing> crossings(Point from, Point to, const Patch& patch = {}) const;
  /// Those between a point and x = end that change winding(), exactly as it sees them. Each is `at` its x.
  std::vector<LineHit> steps_along_x(Point from, double end, const Patch& patch) const;
  /// Boxes that hold all walls and caps within a region, and reach less than `slack` beyond them.
  std::vector<Bounds> cover(const Bounds& region, double slack, const Patch& patch) const;

  Patch patch(const Bounds& region, const Patch& wider) const;

 private:
  struct FlatFace {
    std::set<int> faces;
    bool has_sharp_rim = true;
  };

  FlatFace flat_face_with(int first) const;
  template <class Enter, class Visit>
  void search(const Bounds& region, const Patch& patch, const Enter& enter, const Visit& visit) const;
  void mark_caps(int axis, double period, std::vector<Role>& roles) const;
  static void for_each_member(auto& surface, const auto& visit);

  Triangle triangle(int face) const {
    return {vertices_[faces_[face][0]], vertices_[faces_[face][1]], vertices_[faces_[face][2]]};
  }
  const Part& part(int face) const { return parts_[part_of_[face]]; }

  Index triangle_count_ = 0;
  Index open_edges_ = 0;
  std::uint64_t hash_ = 0;
  // Those of Parts.
  ConstArray<Point> vertices_;
  ConstArray<std::array<int, 3>> faces_;
  ConstArray<Role> roles_;
  ConstArray<int> part_of_;
  ConstArray<Part> parts_;
  ConstArray<Hole> hole_list_;

  BoundsTree tree_;
  ConstArray<double> parts_end_;  ///< For each node, the largest x of any part that has a face in it.
  Holes holes_;
};

}  // namespace tacit::surface
