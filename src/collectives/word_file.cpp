#include "collectives/word_file.hpp"

#include <cerrno>
#include <charconv>
#include <fstream>
#include <sstream>

#include "collectives/agreement.hpp"

namespace tacit::collectives {

std::vector<WordLine> read_word_file(const std::string& path, const std::string& format) {
  std::ifstream file(path);
  std::vector<WordLine> lines;
  std::string text;
  for (int number = 1; std::getline(file, text); ++number) {
    WordLine line{path + ":" + std::to_string(number), {}};
    std::istringstream words(text.substr(0, text.find('#')));
    for (std::string word; words >> word;) line.words.push_back(word);
    if (!line.words.empty()) lines.push_back(line);
  }
  if (!file.eof()) {
    const int error = errno;
    throw BadSetting(system_complaint("cannot read " + path, error) + "; name a file that every node can read");
  }
  if (lines.empty() || lines[0].words.size() != 2 || lines[0].words[0] != format)
    throw BadSetting(path + ": this is no " + format + " file; begin it with the line '" + format + " 1'");
  if (lines[0].words[1] != "1") lines[0].refuse("only version 1 of the format is known; use a newer Tacit");
  lines.erase(lines.begin());
  return lines;
}

bool parse_number(const std::string& word, std::size_t& number) {
  const char* end = word.data() + word.size();
  const std::from_chars_result result = std::from_chars(word.data(), end, number);
  return result.ec == std::errc() && result.ptr == end;
}

}  // namespace tacit::collectives
