#include "report/png.hpp"

#include <png.h>

#include <stdexcept>
#include <string_view>

namespace tacit::report {
namespace {

std::string base64(std::string_view bytes) {
  constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (std::size_t at = 0; at < bytes.size(); at += 3) {
    const std::string_view group = bytes.substr(at, 3);
    std::uint32_t bits = 0;
    for (std::size_t n = 0; n < 3; ++n)
      bits = bits << 8U | (n < group.size() ? static_cast<std::uint8_t>(group[n]) : 0U);
    for (std::size_t n = 0; n < 4; ++n) text += n <= group.size() ? digits[bits >> (18 - 6 * n) & 63U] : '=';
  }
  return text;
}

/// Without a palette, pixels are colours.
std::string encode(const void* pixels, std::size_t count, int width, const Palette* palette) {
  png_image image{.version = PNG_IMAGE_VERSION,
                  .width = static_cast<png_uint_32>(width),
                  .height = static_cast<png_uint_32>(count / width),
                  .format = palette != nullptr ? PNG_FORMAT_RGB_COLORMAP : PNG_FORMAT_RGB,
                  .colormap_entries = std::tuple_size_v<Palette>};
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string bytes(size, '\0');
  if (png_image_write_to_memory(&image, bytes.data(), &size, 0, pixels, 0, palette) == 0)
    throw std::runtime_error(std::string("cannot make a picture: ") + image.message);
  bytes.resize(size);
  return "data:image/png;base64," + base64(bytes);
}

}  // namespace

std::string png_url(const std::vector<std::uint8_t>& pixels, int width, const Palette& palette) {
  return encode(pixels.data(), pixels.size(), width, &palette);
}

std::string png_url(const std::vector<Colour>& pixels, int width) {
  return encode(pixels.data(), pixels.size(), width, nullptr);
}

}  // namespace tacit::report
