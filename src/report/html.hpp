// Pieces of HTML. Arguments are plain text unless their name says `html`.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace tacit::report {

using Facts = std::vector<std::pair<std::string, std::string>>;

/// Each byte that is no part of a well-formed character becomes U+FFFD.
std::string valid_utf8(std::string_view text);

/// Safe between tags and inside a quoted attribute.
std::string escaped(std::string_view text);

/// For running text: escaped, and with numbers that no line ends within.
std::string text_html(std::string_view text);

/// A paragraph of small print.
std::string remark_html(std::string_view text);

/// "2.5e−7", with a true minus sign and no padding in the exponent.
std::string typeset(std::string_view number);

/// To so many significant digits; a dash for NaN.
std::string number_text(double value, int digits = 6);

/// A number, and its error if it has one.
struct Estimate {
  std::string value;
  std::string error;
  bool converged = true;
};

/// 0.2494 ± 0.0031: the error to two digits, and the value to the same place. Without an error, to so many digits.
Estimate estimate(double value, double error, int digits, bool converged);

std::string estimate_html(const Estimate& estimate);

/// A unit such as "v_ref/R_0", with its subscripts lowered.
std::string unit_html(std::string_view unit);

/// The name of a quantity, and its unit in brackets if it has one.
std::string quantity_html(std::string_view name, std::string_view unit);

/// Small print that gives the units of a picture's axes, if they have any.
std::string axis_units_html(std::string_view length_unit, std::string_view time_unit);

/// A table of names and values.
std::string fact_table(const Facts& facts);

struct Card {
  std::string name;
  Estimate number;
  std::string unit;
};

/// Values in large type, each above its name.
std::string cards(const std::vector<Card>& all);

/// A coloured label for "finished", "failed" and their like.
std::string status_badge(std::string_view status);

/// One entry of a legend.
std::string legend_entry(std::string_view colour, std::string_view label);

}  // namespace tacit::report
