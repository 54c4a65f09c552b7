#include "report/page.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstring>
#include <utility>

#include "core/errors.hpp"
#include "report/html.hpp"

namespace tacit::report {
namespace {

constexpr std::string_view style_sheet =
#include "page.css.inc"
    ;
constexpr std::string_view script =
#include "page.js.inc"
    ;

constexpr std::string_view preamble = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<link rel="icon" href="data:,">
)";

/// A run and `tacit report` may write at once, even from two machines with equal process numbers.
std::string draft_suffix() {
  return fmt::format(".{}-{:x}.tmp", getpid(), std::chrono::steady_clock::now().time_since_epoch().count());
}

}  // namespace

Page::Page(std::filesystem::path path)
    : path_(std::move(path)), draft_(path_.string() + draft_suffix()), stream_(draft_, std::ios::binary) {
  if (!stream_) fail(errno);
}

Page::~Page() {
  std::error_code ignored;
  std::filesystem::remove(draft_, ignored);
}

void Page::start(std::string_view title, std::string_view subtitle_html) {
  add(preamble);
  add(
      fmt::format("<title>{0}</title>\n<style>\n{1}</style>\n</head>\n<body>\n<main>\n"
                  "<header><h1>{3}</h1><p>{2}</p></header>\n",
                  escaped(title), style_sheet, subtitle_html, text_html(title)));
}

void Page::heading(std::string_view text) { add("<h2>" + escaped(text) + "</h2>\n"); }
void Page::remark(std::string_view text) { add(remark_html(text)); }
void Page::warning(std::string_view text) { add("<p class='warning'>" + text_html(text) + "</p>\n"); }

void Page::warnings(const std::vector<std::string>& texts) {
  constexpr std::size_t max_shown = 4;
  for (std::size_t n = 0; n < std::min(texts.size(), max_shown); ++n) warning(texts[n]);
  if (texts.size() > max_shown) warning(fmt::format("{} more could not be read.", texts.size() - max_shown));
}

void Page::add(std::string_view html) {
  if (!stream_.write(html.data(), std::ssize(html))) fail(errno);
}

void Page::finish() {
  add(fmt::format("<footer>Report by Tacit {}</footer>\n</main>\n<script>\n{}</script>\n</body>\n</html>\n",
                  TACIT_VERSION, script));
  stream_.close();
  if (!stream_) fail(errno);
  std::error_code error;
  std::filesystem::rename(draft_, path_, error);
  if (error) fail(error.value());
}

void Page::fail(int error_number) const {
  throw InputError(fmt::format("{}: cannot write ({}); check the folder's permissions and free space", path_.string(),
                               std::strerror(error_number)));
}

}  // namespace tacit::report
