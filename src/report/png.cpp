#include "report/png.hpp"

#include <new>
#include <string_view>

#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC
#define STBI_WRITE_NO_STDIO
#include <stb_image_write.h>

namespace tacit::report {
namespace {

std::string big_endian(std::uint32_t value) {
  std::string bytes;
  for (const unsigned shift : {24U, 16U, 8U, 0U}) bytes += static_cast<char>(value >> shift);
  return bytes;
}

/// Length, type, data and CRC-32: section 5.3 of the PNG specification.
std::string chunk(const std::string& type, const std::string& data) {
  std::uint32_t crc = ~0U;
  for (const char byte : type + data) {
    crc ^= static_cast<std::uint8_t>(byte);
    for (int bit = 0; bit < 8; ++bit) crc = (crc >> 1U) ^ ((crc & 1U) * 0xedb88320U);
  }
  return big_endian(data.size()) + type + data + big_endian(~crc);
}

/// stb writes no palettes, but a grey picture differs from one with a palette only in its header. The file is a third
/// of the size that it would have in full colour.
std::string with_palette(const std::string& grey_png, const Palette& palette) {
  constexpr std::size_t signature_size = 8;
  constexpr std::size_t header_size = 13;
  constexpr std::size_t colour_type_at = 9;
  std::string header = grey_png.substr(signature_size + 8, header_size);
  header[colour_type_at] = 3;
  std::string colours;
  for (const Colour& colour : palette) colours.append(colour.begin(), colour.end());
  return grey_png.substr(0, signature_size) + chunk("IHDR", header) + chunk("PLTE", colours) +
         grey_png.substr(signature_size + header_size + 12);
}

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

}  // namespace

std::string png_url(const std::vector<std::uint8_t>& pixels, int width, const Palette& palette) {
  std::string grey_png;
  const auto append = [](void* text, void* bytes, int size) {
    static_cast<std::string*>(text)->append(static_cast<const char*>(bytes), size);
  };
  const int height = static_cast<int>(pixels.size()) / width;
  if (stbi_write_png_to_func(append, &grey_png, width, height, 1, pixels.data(), width) == 0) throw std::bad_alloc();
  return "data:image/png;base64," + base64(with_palette(grey_png, palette));
}

}  // namespace tacit::report
