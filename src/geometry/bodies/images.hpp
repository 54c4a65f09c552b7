// Bodies wrap across periodic faces.
#pragma once

#include <vector>

#include "geometry/bodies/shapes.hpp"

namespace tacit::bodies {

/// A cuboid or a voxel image that spans a period has no ends there.
Shape made_endless(Shape shape, const Grid& grid);

/// The copies of a shape, whole periods apart, that matter in and around the grid. That nearest to its middle is first.
std::vector<Shape> images_of(const Shape& shape, const Grid& grid);

/// How many there are, which grows with the size of a mesh.
double count_images(const Shape& shape, const Grid& grid);

/// The cells of the grid that hold all images of what has this extent. There is at least one.
Box cells_around(const surface::Bounds& extent, const Grid& grid);

}  // namespace tacit::bodies
