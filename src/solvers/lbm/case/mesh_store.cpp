#include "solvers/lbm/case/mesh_store.hpp"

#include <fmt/format.h>

#include <map>
#include <set>

#include "core/page_array.hpp"
#include "run/node_share.hpp"
#include "solvers/lbm/case/domain_reader.hpp"
#include "solvers/lbm/case/image_body.hpp"
#include "solvers/lbm/case/opening_reader.hpp"
#include "solvers/lbm/case/shape_kind.hpp"

namespace tacit::lbm {
namespace {

using HeldMesh = std::shared_ptr<const PreparedMesh>;

/// By all that a mesh depends on.
std::map<std::string, std::weak_ptr<const PreparedMesh>>& store() {
  static std::map<std::string, std::weak_ptr<const PreparedMesh>> meshes;
  return meshes;
}

/// By file and placement.
std::map<std::string, surface::Bounds>& extent_store() {
  static std::map<std::string, surface::Bounds> extents;
  return extents;
}

std::string spell_exactly(std::initializer_list<Point> points) {
  std::string text;
  for (const Point& point : points) text += fmt::format(" {} {} {}", point.x, point.y, point.z);
  return text;
}

std::string key_of(const Setting& body) {
  const MeshPlacement placement(body);
  return fmt::format("{} {}{}", fingerprint(body["file"]), shape_name(shape_kind(body)),
                     spell_exactly({placement.scale, placement.degrees, placement.translation}));
}

std::string key_of(const Setting& body, const FlowCase& flow) {
  std::string key = fmt::format("{} {}{}", key_of(body), flow.units.length,
                                spell_exactly({flow.units.min, to_point(flow.grid.size), periods_of(flow.grid)}));
  const MeshRequests requests(body, flow);
  for (const Point& point : requests.near) key += spell_exactly({point});
  for (const Setting& patch : requests.patches) key += "\n" + patch.text();
  return key;
}

/// Spares all but the first rank the reading of a mesh that gives the box.
void share_extent(const Setting& body, const Communicator& node) {
  std::string key;
  std::vector<surface::Bounds> own;
  node.agree_on_input([&] {
    key = key_of(body);
    if (node.is_root()) own.push_back(stored_extent(body));
  });
  const surface::Bounds first = node.gather_all(own).front().front();
  if (node.broadcast(key) == key) extent_store()[key] = first;
}

HeldMesh find_or_prepare(const std::string& key, const Setting& body, const FlowCase& flow) {
  HeldMesh mesh = store()[key].lock();
  if (!mesh) store()[key] = mesh = std::make_shared<const PreparedMesh>(prepare_mesh(body, flow));
  return mesh;
}

/// The first rank's mesh. A rank that has another file, or cannot reach that one's memory, is left to prepare its own.
HeldMesh share_mesh(const Setting& body, const FlowCase& flow, const Communicator& node) {
  std::string key;
  HeldMesh own;
  node.agree_on_input([&] {
    key = key_of(body, flow);
    own = node.is_root() ? find_or_prepare(key, body, flow) : store()[key].lock();
  });
  if (node.max(own ? 0 : 1) == 0) return own;
  const bool is_same = node.broadcast(key) == key;
  const auto origin = node.gather_all(node.is_root() ? std::vector{own->origin} : std::vector<MeshOrigin>{});
  const std::string names = node.broadcast(node.is_root() ? own->patch_names : "");
  Patches patches;
  for (const Setting& patch : MeshRequests(body, flow).patches) {
    patches[patch.text()] =
        node.gather_all(node.is_root() ? own->patches.at(patch.text()) : std::vector<surface::Triangle>{}).front();
  }
  const auto image = share_on_node(node, node.is_root() ? own->surface.image_bytes() : 0,
                                   [&](std::byte* start) { own->surface.write_image(start); });
  if (!image || !is_same) return own;
  own = std::make_shared<const PreparedMesh>(
      PreparedMesh{surface::Surface(image), origin.front().front(), names, patches});
  store()[key] = own;
  return own;
}

}  // namespace

std::shared_ptr<const surface::Surface> stored_surface(const Setting& body, const FlowCase& flow) {
  const HeldMesh mesh = find_or_prepare(key_of(body, flow), body, flow);
  body["file"].note_file(mesh->origin.file_hash);
  return {mesh, &mesh->surface};
}

surface::Bounds stored_extent(const Setting& body) {
  const std::string key = key_of(body);
  if (!extent_store().contains(key)) extent_store().emplace(key, measure_extent(body));
  return extent_store().at(key);
}

const PreparedMesh& stored_mesh(const Faceted& shape) {
  for (const auto& entry : store()) {
    const HeldMesh mesh = entry.second.lock();
    if (mesh && &mesh->surface == &shape.original()) return *mesh;
  }
  throw std::logic_error("internal error: a body's mesh is not stored");
}

std::shared_ptr<const void> share_geometry(const CaseFile& file, const Communicator& node) {
  if (node.size() == 1) return nullptr;
  const auto held = std::make_shared<std::vector<std::shared_ptr<const void>>>();
  for (const Setting& body : file["body"].items()) {
    if (shape_kind(body) == ShapeKind::image) held->push_back(share_image(body, node));
    if (leaves_out_box(file) && is_mesh(shape_kind(body)) && body["inside"].flag(false)) share_extent(body, node);
  }
  FlowCase flow{};
  node.agree_on_input([&] {
    held->push_back(read_domain(file, flow));
    flow.openings = list_openings(file);
  });
  for (const Setting& body : file["body"].items()) {
    if (flow.dimensions() == 3 && is_mesh(shape_kind(body))) held->push_back(share_mesh(body, flow, node));
  }
  release_free_memory();
  return held;
}

MeshMemory mesh_memory(const FlowCase& flow) {
  std::set<const surface::Surface*> used;
  for (const Body& body : flow.bodies) {
    if (const auto* shape = std::get_if<Faceted>(&body.shape)) used.insert(&shape->original());
  }
  double kept = 0;
  double passing = 0;
  for (const Body& body : flow.bodies) {
    if (const auto* shape = std::get_if<Voxels>(&body.shape))
      kept += static_cast<double>(shape->image().bytes().size());
  }
  for (const auto& entry : store()) {
    const HeldMesh mesh = entry.second.lock();
    if (!mesh || !used.contains(&mesh->surface)) continue;
    const auto bytes = static_cast<double>(mesh->surface.image_bytes());
    kept += bytes;
    passing = std::max(passing, mesh->origin.peak_bytes - bytes);
  }
  return {kept, kept + passing};
}

}  // namespace tacit::lbm
