#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "io/column_names.hpp"
#include "io/setting.hpp"

namespace tacit {

/// A user's table of numbers, as a spreadsheet or a script saves it. Cells are parted by commas, semicolons, tabs or
/// blanks, and may have decimal commas where that is unambiguous. Titles above the header, comments after `#` and
/// blank rows are passed over. Names match in any letter case, with blanks for underscores and a unit in brackets.
/// All its errors are InputErrors that name file and line.
class TableFile {
 public:
  /// `path` is the key that names the file. The header is the line that names the first of the `known` columns.
  /// A heading that only resembles one of them is refused.
  TableFile(const Setting& path, const std::vector<TableColumn>& known);

  std::size_t rows() const { return rows_.size(); }
  bool has(std::string_view name) const;
  /// Finite numbers. Columns that nobody asks for may hold anything.
  std::vector<double> column(std::string_view name) const;
  /// Likewise, and each is larger than the one before.
  std::vector<double> rising_column(std::string_view name) const;

  /// "profiles.csv:14: " followed by the problem, a semicolon and the remedy.
  [[noreturn]] void refuse(std::size_t row, std::string_view problem_and_remedy) const;

 private:
  struct Row {
    int line;
    std::vector<std::string> cells;
  };

  void match_headings(const std::vector<TableColumn>& known, const std::vector<bool>& has_dimension);
  void read_rows(const std::vector<std::string>& lines);
  /// Whether a number in these columns has the mark where it cannot part thousands.
  bool shows_decimal_mark(char mark, std::size_t first_column, std::size_t end_column) const;
  void require_plain_marks(std::string_view name, std::size_t column) const;
  void require_unsplit_numbers(std::string_view name, std::size_t column) const;
  [[noreturn]] void refuse_line(int line, std::string_view problem_and_remedy) const;

  std::string file_name_;
  char separator_ = ',';
  Row header_;
  std::vector<Row> rows_;
};

}  // namespace tacit
