#include "io/setting.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <cmath>
#include <cstring>
#include <memory>

#include "core/errors.hpp"
#include "core/hash.hpp"
#include "core/text.hpp"

namespace tacit {
namespace {

using Kind = CaseNode::Kind;

}  // namespace

Setting::Setting(std::shared_ptr<const CaseContents> contents)
    : contents_(std::move(contents)), node_(&contents_->tree.root) {}

Setting Setting::child(const CaseNode* node, const std::string& path, const std::string& pattern) const {
  Setting setting = *this;
  setting.node_ = node;
  setting.path_ = path;
  setting.pattern_ = pattern;
  if (node_ != nullptr && !path_.empty()) setting.parent_line_ = node_->line;
  return setting;
}

Setting Setting::member(std::string_view key) const {
  const auto extend = [&](const std::string& path) {
    return path.empty() ? std::string(key) : fmt::format("{}.{}", path, key);
  };
  return child(node_ != nullptr ? node_->find(key) : nullptr, extend(path_), extend(pattern_));
}

Setting Setting::operator[](std::string_view key) const {
  if (node_ != nullptr) require(Kind::table, fmt::format("a table, starting with a line [{}]", pattern_));
  Setting setting = member(key);
  const std::vector<std::string>& keys = contents_->keys;
  expect(keys.empty() ||
             std::any_of(keys.begin(), keys.end(),
                         [&](const std::string& known) { return (known + ".").starts_with(setting.pattern_ + "."); }),
         "each key that is read has been declared");
  return setting;
}

std::vector<Setting> Setting::members() const {
  std::vector<Setting> all;
  if (node_ == nullptr) return all;
  for (const CaseNode& value :
       require(Kind::table, fmt::format("a table, starting with a line [{}]", pattern_)).children) {
    all.push_back(member(value.key));
  }
  return all;
}

std::vector<Setting> Setting::items() const {
  std::vector<Setting> all;
  if (node_ == nullptr) return all;
  const bool is_table = node_->kind == Kind::table;
  const std::string wanted =
      is_table ? fmt::format("each entry under a line [[{}]]", pattern_) : "a list in [brackets]";
  for (const CaseNode& item : require(Kind::list, wanted).children) {
    const CaseNode* name = item.find("name");
    const bool named = name != nullptr && !name->text.empty();
    all.push_back(child(&item, named ? path_ + "." + name->text : fmt::format("{}[{}]", path_, all.size()), pattern_));
  }
  return all;
}

std::vector<Setting> Setting::items(int count) const {
  const auto given = std::ssize(require(Kind::list, fmt::format("a list of {} numbers in [brackets]", count)).children);
  if (given != count) refuse(fmt::format("has {}; give {}, one for each axis", counted(given, "value"), count));
  return items();
}

const CaseNode& Setting::require(Kind kind, std::string_view wanted) const {
  if (node_ == nullptr) refuse(fmt::format("is missing; give {}", wanted));
  if (node_->kind != kind) refuse(fmt::format("has the wrong type; give {}", wanted));
  node_->read = true;
  return *node_;
}

Formula Setting::formula(const std::vector<std::string>& variables) const {
  for (const std::string& variable : variables) {
    if (!contents_->constants.contains(variable)) continue;
    Setting(contents_).member("constants").member(variable).refuse("has the name of a coordinate; choose another");
  }
  try {
    Formula result = node_ != nullptr && node_->kind == Kind::text
                         ? Formula(text(), variables, contents_->constants)
                         : Formula(require(Kind::number, "a number, or a formula in quotes").number);
    if (!std::isfinite(result.constant().value_or(0)))
      refuse("is not a finite number; look for a division by zero or the root of a negative number");
    return result;
  } catch (const FormulaError& error) {
    refuse(error.what());
  }
}

double Setting::number(std::optional<double> fallback) const {
  return !*this && fallback ? *fallback : formula({})({});
}

double Setting::positive(std::optional<double> fallback) const {
  const double value = number(fallback);
  if (*this && value <= 0) refuse("is not positive; give a number above 0");
  return value;
}

double Setting::not_negative(std::optional<double> fallback) const {
  const double value = number(fallback);
  if (value < 0) refuse("is negative; give 0 or more");
  return value;
}

Index Setting::integer(Index least, Index most, std::optional<Index> fallback) const {
  if (!*this && fallback) return *fallback;
  const double value = number();
  const double whole = std::round(value);
  if (std::abs(value - whole) > 1e-9 * std::abs(whole) || whole < static_cast<double>(least) ||
      whole > static_cast<double>(most)) {
    refuse(fmt::format("is out of range; give a whole number from {} to {}", least, most));
  }
  return static_cast<Index>(whole);
}

bool Setting::flag(bool fallback) const {
  return *this ? require(Kind::flag, "true or false, without quotes").number != 0 : fallback;
}

std::string Setting::text(const std::optional<std::string>& fallback) const {
  return !*this && fallback ? *fallback : require(Kind::text, "text in quotes").text;
}

std::string Setting::name() const {
  constexpr std::size_t longest = 100;
  std::string name = text();
  const auto is_unfit = [](unsigned char letter) {
    return std::iscntrl(letter) != 0 ||
           std::string_view(R"(/\:*?"<>|)").find(static_cast<char>(letter)) != std::string_view::npos;
  };
  // A spreadsheet runs what starts with = + - or @, and a leading dot hides a file.
  if (name.empty() || name.size() > longest || std::any_of(name.begin(), name.end(), is_unfit) ||
      std::string_view("=+-@. ").find(name.front()) != std::string_view::npos) {
    refuse(fmt::format(
        R"(is unfit for a file name; use up to {} characters, none of / \ : * ? " < > |, and start with a letter or digit)",
        longest));
  }
  return name;
}

std::filesystem::path Setting::path() const {
  const auto moved = contents_->moved_files.find(text());
  return moved != contents_->moved_files.end() ? moved->second : contents_->folder / text();
}

std::string Setting::file_contents(std::string_view kind, std::uintmax_t most_bytes) const {
  const auto refuse_unread = [&](const std::string& cause) {
    refuse(fmt::format("cannot be read as {} ({}); give a path that starts from the case's folder",
                       printable(path().string(), 400), cause));
  };
  const auto refuse_size = [&](std::string_view verb) {
    refuse(fmt::format("{} than {} MiB, the limit for a {}; check that it is the right file", verb, most_bytes >> 20U,
                       kind));
  };
  std::error_code unread;
  const std::uintmax_t stored_bytes = std::filesystem::file_size(path(), unread);
  if (unread) refuse_unread(unread.message());
  if (stored_bytes > most_bytes) refuse_size("is larger");
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzopen(path().c_str(), "rb"), gzclose);
  if (!file) refuse_unread(std::strerror(errno));
  std::string contents;
  contents.reserve(stored_bytes);
  std::vector<char> chunk(1U << 20U);
  for (int bytes = 0; (bytes = gzread(file.get(), chunk.data(), chunk.size())) > 0;) {
    if (contents.size() + bytes > most_bytes) refuse_size("unpacks to more");
    contents.append(chunk.data(), bytes);
  }
  int error = Z_OK;
  gzerror(file.get(), &error);
  if (error == Z_ERRNO) refuse_unread(std::strerror(errno));
  if (error != Z_OK) refuse("is a gzip file that is cut short or damaged; copy or compress it again");
  contents_->files_read[text()] = hash_bytes(contents);
  return contents;
}

Point Setting::point(int dimensions) const {
  Point point;
  int axis = 0;
  for (const Setting& item : items(dimensions)) point[axis++] = item.number();
  return point;
}

std::size_t Setting::choose(const std::vector<std::string>& words) const {
  std::vector<std::string> quoted;
  quoted.reserve(words.size());
  for (const std::string& word : words) quoted.push_back('"' + word + '"');
  const std::string given = lower_case(require(Kind::text, one_of(quoted)).text);
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (lower_case(words[i]) == given) return i;
  }
  refuse(fmt::format("is not available; use {}", one_of(quoted)));
}

std::string Setting::remark(std::string_view problem_and_remedy) const {
  const int line = node_ != nullptr ? node_->line : parent_line_;
  std::string place = contents_->file_name;
  if (line > 0) place += fmt::format(":{}", line);
  if (line == 0 && node_ != nullptr) place += node_->assumed ? " (kept from the stored run)" : " (--set)";
  const bool shows_value = node_ != nullptr && node_->kind != Kind::table;
  return fmt::format("{}: {}{} {}", place, printable(path_),
                     shows_value ? " = " + printable(node_->spelling(), 160) : "", problem_and_remedy);
}

void Setting::refuse(std::string_view problem_and_remedy) const { throw InputError(remark(problem_and_remedy)); }

}  // namespace tacit
