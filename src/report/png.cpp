#include "report/png.hpp"

#include <zlib.h>

#include <new>
#include <string_view>

namespace tacit::report {
namespace {

std::string big_endian(std::uint32_t value) {
  std::string bytes;
  for (const unsigned shift : {24U, 16U, 8U, 0U}) bytes += static_cast<char>(value >> shift);
  return bytes;
}

/// Length, type, data and CRC-32: section 5.3 of the PNG specification.
std::string chunk(const std::string& type, const std::string& data) {
  const std::string checked = type + data;
  return big_endian(data.size()) + checked +
         big_endian(crc32(0, reinterpret_cast<const Bytef*>(checked.data()), checked.size()));
}

/// Each row as its difference from the one above, which is small in a smooth field, and then deflated.
std::string image_data(const std::vector<std::uint8_t>& pixels, std::size_t width) {
  constexpr Bytef filter_up = 2;
  std::vector<Bytef> rows;
  for (std::size_t n = 0; n < pixels.size(); ++n) {
    if (n % width == 0) rows.push_back(filter_up);
    rows.push_back(pixels[n] - (n < width ? 0 : pixels[n - width]));
  }
  uLongf size = compressBound(rows.size());
  std::string deflated(size, '\0');
  if (compress(reinterpret_cast<Bytef*>(deflated.data()), &size, rows.data(), rows.size()) != Z_OK)
    throw std::bad_alloc();
  deflated.resize(size);
  return deflated;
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
  const std::string signature = "\x89PNG\r\n\x1a\n";
  const std::string eight_bits_with_palette{8, 3, 0, 0, 0};
  std::string colours;
  for (const Colour& colour : palette) colours.append(colour.begin(), colour.end());
  return "data:image/png;base64," +
         base64(signature +
                chunk("IHDR", big_endian(width) + big_endian(pixels.size() / width) + eight_bits_with_palette) +
                chunk("PLTE", colours) + chunk("IDAT", image_data(pixels, width)) + chunk("IEND", ""));
}

}  // namespace tacit::report
