// Bodies with facets: meshes, and outlines, which become prisms.
#pragma once

#include <map>
#include <string>

#include "geometry/surface/mesh_file.hpp"
#include "solvers/lbm/case/flow_case.hpp"

namespace tacit::lbm {

/// From a file's coordinates to the case's: scaled, then turned about x, y and z, then moved. An outline turns
/// about z alone.
struct MeshPlacement {
  Point scale;
  Point degrees;
  Point translation;

  explicit MeshPlacement(const Setting& body);
};

struct MeshOrigin {
  std::uint64_t file_hash;
  double peak_bytes;  ///< Of memory, while it was read and prepared; an estimate.
};

/// The triangles of those that openings name, in cells.
using Patches = std::map<std::string, std::vector<surface::Triangle>>;

struct PreparedMesh {
  surface::Surface surface;
  MeshOrigin origin;
  std::string patch_names;  ///< As a list for the reader; empty unless there are several.
  Patches patches;
};

/// What a case's openings need of one mesh.
struct MeshRequests {
  MeshRequests(const Setting& body, const FlowCase& flow);

  std::vector<Point> near;  ///< In cells.
  std::vector<Setting> patches;
};

/// 0 along the axes that do not repeat.
Point periods_of(const Grid& grid);

/// With its named patches, in the file's coordinates. Throws an InputError.
surface::MeshFile read_mesh_file(const Setting& body, MeshOrigin& origin);

/// In the case's units, for which it reads the file. Throws an InputError.
surface::Bounds measure_extent(const Setting& body);

/// Refuses a mesh in a box of two dimensions, and an outline in one of three.
void require_dimensions(const Setting& body, int dimensions);

/// Reads the file, and places it in the flow's domain. Throws an InputError, also if the memory is too small for that.
PreparedMesh prepare_mesh(const Setting& body, const FlowCase& flow);

/// In cells. Throws an InputError.
Faceted read_faceted_shape(const Setting& body, const FlowCase& flow);

/// "2 x 1 x 1, from (-1, 0, 0) to (1, 1, 1)", in the case's units.
std::string describe_extent(const surface::Bounds& cells, const Units& units);

/// How many times as long as the box a mesh is.
double relative_size(const Faceted& mesh, const Grid& grid);

/// What to do about a mesh that does not fit the box, with its extent.
std::string advice_on_placement(const Faceted& mesh, const Setting& body, const FlowCase& flow);

}  // namespace tacit::lbm
