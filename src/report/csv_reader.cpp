#include "report/csv_reader.hpp"

#include <algorithm>
#include <charconv>
#include <limits>

#include "report/html.hpp"

namespace tacit::report {
namespace {

/// Adds a line to `cells`, whose last is still open. Returns whether the line ends inside quotes.
bool split_line(std::string_view line, bool quoted, std::vector<std::string>& cells) {
  char before = ',';
  for (const char letter : line) {
    if (letter == '"') {
      if (!quoted && before == '"') cells.back() += '"';
      quoted = !quoted;
    } else if (letter == ',' && !quoted) {
      cells.emplace_back();
    } else if (letter != '\r' || quoted) {
      cells.back() += letter;
    }
    before = letter;
  }
  return quoted;
}

}  // namespace

CsvReader::CsvReader(const std::filesystem::path& path) : stream_(path, std::ios::binary) {
  if (!read_cells()) return;
  // The JSON files that refer to these names can only hold them in this form.
  for (const std::string& name : row_) names_.push_back(valid_utf8(name));
}

std::optional<std::size_t> CsvReader::column(std::string_view name) const {
  const auto found = std::find(names_.begin(), names_.end(), name);
  if (found == names_.end()) return {};
  return found - names_.begin();
}

bool CsvReader::next_row() {
  while (read_cells()) {
    if (row_.size() == names_.size()) return true;
    ++damaged_rows_;
  }
  return false;
}

bool CsvReader::read_cells() {
  row_.assign(1, {});
  for (bool quoted = false; std::getline(stream_, line_) && !stream_.eof(); quoted = true) {
    if (!split_line(line_, quoted, row_)) return true;
    row_.back() += '\n';
  }
  return false;
}

double cell_number(std::string_view cell) {
  double value = 0;
  const char* end = cell.data() + cell.size();
  const std::from_chars_result result = std::from_chars(cell.data(), end, value);
  return result.ec == std::errc{} && result.ptr == end ? value : std::numeric_limits<double>::quiet_NaN();
}

}  // namespace tacit::report
