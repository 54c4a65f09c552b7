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

/// "2.5e−7", with a true minus sign and no padding in the exponent.
std::string typeset(std::string_view number);

/// To so many significant digits; a dash for NaN.
std::string number_text(double value, int digits = 6);

/// A table of names and values.
std::string fact_table(const Facts& facts);

/// Values in large type, each above its name.
std::string cards(const Facts& facts);

/// A coloured label for "finished", "failed" and their like.
std::string status_badge(std::string_view status);

/// One entry of a legend.
std::string legend_entry(std::string_view colour, std::string_view label);

}  // namespace tacit::report
