#pragma once

#include <stdexcept>
#include <string>
#include <vector>

namespace tacit::collectives {

/// Its message has the place, the cause and the remedy.
class BadSetting : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct WordLine {
  std::string place;  ///< "PATH:LINE"
  std::vector<std::string> words;

  [[noreturn]] void refuse(const std::string& why) const { throw BadSetting(place + ": " + why); }
};

/// The lines of a text file that begins with "FORMAT 1", without that one, blank ones and comments from # on.
std::vector<WordLine> read_word_file(const std::string& path, const std::string& format);

/// Of a whole number without a sign.
bool parse_number(const std::string& word, std::size_t& number);

}  // namespace tacit::collectives
