// An image has the members of a Surface in turn, each on a multiple of 8 bytes, and each array after its length.
#include <cstring>

#include "geometry/surface/surface.hpp"

namespace tacit::surface {
namespace {

constexpr std::size_t padded(std::size_t bytes) { return (bytes + 7) / 8 * 8; }

/// Without an image it only counts.
class ImageWriter {
 public:
  explicit ImageWriter(std::byte* image) : image_(image) {}

  std::size_t bytes() const { return bytes_; }

  void put(std::integral auto number) { put_values(std::as_bytes(std::span(&number, 1))); }
  template <class T>
  void put(const ConstArray<T>& array) {
    static_assert(std::is_trivially_copyable_v<T>);
    put(array.values().size());
    put_values(std::as_bytes(array.values()));
  }

 private:
  void put_values(std::span<const std::byte> values) {
    if (image_ != nullptr) std::ranges::copy(values, image_ + bytes_);
    bytes_ += padded(values.size());
  }

  std::byte* image_;
  std::size_t bytes_ = 0;
};

class ImageReader {
 public:
  explicit ImageReader(std::shared_ptr<const std::byte> image) : image_(std::move(image)), next_(image_.get()) {}

  void take(std::integral auto& number) {
    std::memcpy(&number, next_, sizeof number);
    next_ += padded(sizeof number);
  }
  template <class T>
  void take(ConstArray<T>& array) {
    std::size_t length = 0;
    take(length);
    array = {image_, {reinterpret_cast<const T*>(next_), length}};
    next_ += padded(array.values().size_bytes());
  }

 private:
  std::shared_ptr<const std::byte> image_;
  const std::byte* next_;
};

}  // namespace

void Surface::for_each_member(auto& surface, const auto& visit) {
  visit(surface.triangle_count_);
  visit(surface.open_edges_);
  visit(surface.hash_);
  visit(surface.vertices_);
  visit(surface.faces_);
  visit(surface.roles_);
  visit(surface.part_of_);
  visit(surface.parts_);
  visit(surface.hole_list_);
  BoundsTree::for_each_member(surface.tree_, visit);
  visit(surface.parts_end_);
  Holes::for_each_member(surface.holes_, visit);
}

std::size_t Surface::image_bytes() const {
  ImageWriter counter(nullptr);
  for_each_member(*this, [&](const auto& member) { counter.put(member); });
  return counter.bytes();
}

void Surface::write_image(std::byte* image) const {
  ImageWriter writer(image);
  for_each_member(*this, [&](const auto& member) { writer.put(member); });
}

Surface::Surface(const std::shared_ptr<const std::byte>& image) {
  ImageReader reader(image);
  for_each_member(*this, [&](auto& member) { reader.take(member); });
}

}  // namespace tacit::surface
