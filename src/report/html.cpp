#include "report/html.hpp"

#include <fmt/format.h>
#include <utf8.h>

#include <algorithm>
#include <cmath>

namespace tacit::report {
namespace {

constexpr std::string_view replacement_character = "\xef\xbf\xbd";

/// Of the number that starts the text, with its sign and its exponent, or 0.
std::size_t number_length(std::string_view text) {
  const auto after = [&](std::size_t at, std::initializer_list<std::string_view> marks) {
    for (const std::string_view mark : marks) {
      if (text.substr(at).starts_with(mark)) return at + mark.size();
    }
    return at;
  };
  const auto signed_digits = [&](std::size_t at) {
    const std::size_t first = after(at, {"-", "−", "+"});
    const std::size_t end = std::min(text.find_first_not_of("0123456789.", first), text.size());
    return end > first ? end : 0;
  };
  const std::size_t mantissa = signed_digits(0);
  const std::size_t exponent = after(mantissa, {"e", "E"});
  return mantissa > 0 && exponent > mantissa ? std::max(mantissa, signed_digits(exponent)) : mantissa;
}

/// A few letters without a hyphen, which fit any line and give it no place to end.
bool starts_short_word(std::string_view text, std::size_t at) {
  const std::string_view next = text.substr(at, 8);
  const std::size_t end = next.find_first_of(" \n-");
  return (at == 0 || text[at - 1] == ' ') && (end == std::string_view::npos ? next.size() < 8 : next[end] != '-');
}

}  // namespace

std::string valid_utf8(std::string_view text) {
  std::string valid;
  utf8::replace_invalid(text.begin(), text.end(), std::back_inserter(valid));
  return valid;
}

std::string escaped(std::string_view text) {
  std::string html;
  for (const char letter : valid_utf8(text)) {
    const auto byte = static_cast<unsigned char>(letter);
    if (std::string_view("<>&\"'").find(letter) != std::string_view::npos) {
      html += "&#" + std::to_string(byte) + ";";
    } else if (byte < ' ' && letter != '\n' && letter != '\r' && letter != '\t') {
      html += replacement_character;
    } else {
      html += letter;
    }
  }
  return html;
}

std::string text_html(std::string_view text) {
  constexpr std::size_t longest = 28;  // more digits than a double has are no number, and may not fit a phone
  std::string html;
  std::size_t written = 0;
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t length = number_length(text.substr(at));
    if (length > 1 && length <= longest && !starts_short_word(text, at)) {
      html += escaped(text.substr(written, at - written)) + fmt::format("<bdi>{}</bdi>", text.substr(at, length));
      written = at + length;
    }
    at += std::max<std::size_t>(length, 1);
  }
  return html + escaped(text.substr(written));
}

std::string remark_html(std::string_view text) { return "<p class='remark'>" + text_html(text) + "</p>\n"; }

std::string typeset(std::string_view number) {
  std::string text;
  bool in_padding = false;
  for (const char letter : number) {
    if (letter == '-') {
      text += "−";
    } else if (!in_padding || (letter != '+' && letter != '0')) {
      text += letter;
      in_padding = letter == 'e';
    }
  }
  return text.ends_with('e') ? text.substr(0, text.size() - 1) : text;
}

std::string number_text(double value, int digits) {
  if (std::isnan(value)) return "–";
  if (value == std::round(value) && std::abs(value) < 1e9) digits = 9;  // counts stay exact
  return value == 0 ? "0" : typeset(fmt::format("{:.{}g}", value, digits));
}

Estimate estimate(double value, double error, int digits, bool converged) {
  if (!std::isfinite(value) || !std::isfinite(error) || error <= 0) return {number_text(value, digits), "", converged};
  const auto decade = [](double number) { return static_cast<int>(std::floor(std::log10(number))); };
  const int decimals = 1 - decade(error);
  const double size = std::max(std::abs(value), error);
  if (decimals <= 6 && size < 1e6) {
    const auto fixed = [&](double number) { return typeset(fmt::format("{:.{}f}", number, std::max(decimals, 0))); };
    return {fixed(value), fixed(error), converged};
  }
  return {number_text(value, std::min(decade(size) + 1 + decimals, digits)), number_text(error, 2), converged};
}

std::string estimate_html(const Estimate& estimate) {
  std::string html = text_html(estimate.value);
  if (!estimate.error.empty()) html += " <small class='error'>± " + escaped(estimate.error) + "</small>";
  if (!estimate.converged) html += " <small class='unconverged'>not converged</small>";
  return html;
}

std::string unit_html(std::string_view unit) {
  constexpr std::string_view subscript_letters = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
  const std::size_t mark = unit.find('_');
  if (mark == std::string_view::npos) return escaped(unit);
  const std::size_t end = std::min(unit.find_first_not_of(subscript_letters, mark + 1), unit.size());
  return fmt::format("{}<sub>{}</sub>{}", escaped(unit.substr(0, mark)), unit.substr(mark + 1, end - mark - 1),
                     unit_html(unit.substr(end)));
}

std::string quantity_html(std::string_view name, std::string_view unit) {
  return text_html(name) + (unit.empty() ? "" : " <span class='unit'>[" + unit_html(unit) + "]</span>");
}

std::string axis_units_html(std::string_view length_unit, std::string_view time_unit) {
  if (length_unit.empty() || time_unit.empty()) return "";
  return fmt::format("<p class='remark'>Lengths are in {}, and times in {}.</p>\n", unit_html(length_unit),
                     unit_html(time_unit));
}

std::string fact_table(const Facts& facts) {
  std::string html = "<dl class='facts'>";
  for (const auto& [name, value] : facts)
    html += fmt::format("<div><dt>{}</dt><dd>{}</dd></div>\n", text_html(name), text_html(value));
  return html + "</dl>\n";
}

std::string cards(const std::vector<Card>& all) {
  std::string html = "<dl class='cards'>";
  for (const Card& card : all) {
    html += fmt::format("<div><dt>{}</dt><dd{}>{}</dd></div>\n", quantity_html(card.name, card.unit),
                        card.number.value.size() > 14 ? " class='long'" : "", estimate_html(card.number));
  }
  return html + "</dl>\n";
}

std::string status_badge(std::string_view status) {
  return fmt::format("<span class='status' data-status='{0}'>{0}</span>", escaped(status));
}

std::string legend_entry(std::string_view colour, std::string_view label) {
  return fmt::format("<span><i style='background:{}'></i>{}</span>", colour, text_html(label));
}

}  // namespace tacit::report
