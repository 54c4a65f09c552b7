#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "core/box.hpp"
#include "geometry/bodies/shapes.hpp"

namespace tacit::bodies {

/// The number of a solid that belongs to no body.
inline constexpr int no_body = 65535;

struct Solid {
  Shape shape;
  bool holds_fluid;      ///< Then everything outside the shape is solid.
  bool is_body = true;   ///< Those that are not come last, and hold no fluid.
  bool is_fixed = true;  ///< One that moves only keeps its number.
};

struct Hit {
  int body;
  double fraction;  ///< Of the way, from 0 to 1.
};

/// Cells that follow each other in a row, and are alike.
struct RowPart {
  Index begin;
  Index end;
  std::optional<int> body;  ///< As body_at() gives it for their centres.
  bool beside_wall;         ///< Of fluid. If false, none of their links is cut.
};

/// The bodies of a case with their periodic images. Answers depend on global positions alone, so all blocks agree.
class Geometry {
 public:
  /// `grid` is the coarsest level's. Positions and distances are in cells of `level`, which are 2^level times smaller.
  Geometry(const std::vector<Solid>& bodies, const Grid& grid, int level = 0);

  /// No link of a cell that is further than this from every body is cut.
  static constexpr double link_reach = 2;

  /// The bodies that matter to these cells and their links. The fewer the cells, the quicker are later questions.
  Geometry near(const Box& cells) const;
  /// One body by itself.
  Geometry only(int body) const;

  /// To the nearest solid, or up to 8 % less. Negative within one, where buried faces of overlapping solids count too.
  double distance(Point point) const;
  /// The first body whose solid holds the point, if only on its surface.
  std::optional<int> body_at(Point point) const;
  /// The cells of a row, from `first` up to x = end.
  std::vector<RowPart> scan_row(Index3 first, Index end) const;
  /// Where the way from a point in the fluid to start + step first enters a solid. Grazing one does not count.
  std::optional<Hit> first_hit(Point start, Point step) const;
  /// The same for the link from a fluid cell to a neighbour. It is cut for certain if the neighbour is solid:
  /// half-way, if it passes through a hole in a mesh.
  std::optional<Hit> cut_of_link(Index3 cell, Index3 step) const;

 private:
  /// One image of a body that has the fluid outside.
  struct Obstacle {
    int body;
    Shape shape;
    surface::Bounds extent;
  };

  /// A body that has the fluid inside: within any of its images.
  struct Container {
    int body;
    bool is_mesh;
    std::vector<Shape> images;

    double depth(Point point) const;
    double first_wall(Point start, Point step) const;
  };

  Geometry() = default;

  void index_obstacles();
  template <class Visit>
  void for_each_obstacle(const surface::Bounds& region, Visit visit) const;
  /// With the fraction at which a link to that point is cut if no wall is found on it.
  std::optional<Hit> solid_at(Point point) const;

  std::vector<Obstacle> obstacles_;  ///< In the order of their bodies.
  std::vector<Container> containers_;
  std::shared_ptr<const surface::BoundsTree> index_;  ///< Of the obstacles; near() leaves too few to need one.
};

}  // namespace tacit::bodies
