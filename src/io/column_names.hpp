// Which of a table's headings are slips for a column that is read.
#pragma once

#include <string>
#include <vector>

namespace tacit {

/// A column that a reader knows.
struct TableColumn {
  std::string name;
  std::string symbol;  ///< A second name, if it has one.
};

/// The column that a heading is not but resembles, or null. Headings are in lower case, with underscores for blanks.
/// A misspelling always counts, and a longer or shorter name if `headings` lack the column.
const TableColumn* resembled_column(const std::string& heading, const std::vector<std::string>& headings,
                                    const std::vector<TableColumn>& known);

}  // namespace tacit
