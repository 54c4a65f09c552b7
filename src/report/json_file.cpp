#include "report/json_file.hpp"

#include <fmt/format.h>

#include <fstream>
#include <nlohmann/json.hpp>
#include <sstream>

#include "core/errors.hpp"
#include "report/csv_reader.hpp"
#include "report/html.hpp"

namespace tacit::report {
namespace {

using Kind = JsonNode::Kind;
using EntryTaker = std::function<void(const JsonNode&)>;

const JsonNode null_node;

/// Receives the events of nlohmann's SAX parser, which gives its methods their names.
class TreeBuilder {
 public:
  explicit TreeBuilder(const EntryTaker& take) : take_(take), open_(1) {}

  JsonNode root() { return std::move(open_.front().children.front()); }

  bool null() { return add(named(Kind::null)); }
  bool boolean(bool value) { return add_number(value ? 1 : 0, Kind::flag); }
  bool number_integer(std::int64_t value) { return add_number(static_cast<double>(value)); }
  bool number_unsigned(std::uint64_t value) { return add_number(static_cast<double>(value)); }
  bool number_float(double value, const std::string& /*spelling*/) { return add_number(value); }
  bool string(std::string& text) {
    JsonNode node = named(Kind::text);
    node.text = text;
    return add(std::move(node));
  }
  bool key(std::string& text) {
    key_ = text;
    return true;
  }
  bool start_object(std::size_t /*size*/) { return open(Kind::object); }
  bool start_array(std::size_t /*size*/) { return open(Kind::list); }
  bool end_object() { return close(); }
  bool end_array() { return close(); }
  static bool binary(nlohmann::json::binary_t& /*bytes*/) { return false; }
  static bool parse_error(std::size_t /*at*/, const std::string& /*token*/, const std::exception& /*error*/) {
    return false;
  }

 private:
  static constexpr std::size_t max_nesting = 32;
  static constexpr std::size_t entry_depth = 3;  ///< Beneath the holder of the root, the root and its list.

  JsonNode named(Kind kind) { return {.kind = kind, .key = std::exchange(key_, {})}; }

  bool add(JsonNode node) {
    if (take_ && open_.size() == entry_depth && node.kind == Kind::object) {
      take_(node);
    } else {
      open_.back().children.push_back(std::move(node));
    }
    return true;
  }

  bool add_number(double value, Kind kind = Kind::number) {
    JsonNode node = named(kind);
    node.number = value;
    return add(std::move(node));
  }

  bool open(Kind kind) {
    open_.push_back(named(kind));
    return open_.size() <= max_nesting;
  }

  bool close() {
    JsonNode node = std::move(open_.back());
    open_.pop_back();
    return add(std::move(node));
  }

  const EntryTaker& take_;
  std::vector<JsonNode> open_;
  std::string key_;
};

void refuse_newer_format(const JsonNode& root, const std::filesystem::path& path) {
  constexpr int known_major = 1;
  const std::vector<JsonNode>& version = root["format_version"].children;
  const double major = version.empty() ? root["format"].number : version.front().number;
  if (major > known_major) {
    throw InputError(fmt::format("{}: the file has format {}, but Tacit {} reads only format {}; use a newer Tacit",
                                 path.string(), major, TACIT_VERSION, known_major));
  }
}

/// Older folders have the position as text.
const JsonNode& list_item(const JsonNode& list, const JsonNode& position) {
  const double n = position.kind == Kind::text ? cell_number(position.text) : position.number;
  const bool listed = n >= 0 && n < static_cast<double>(list.children.size());
  return listed ? list.children[static_cast<std::size_t>(n)] : null_node;
}

JsonNode parse(std::istream& stream, const std::filesystem::path& path, const EntryTaker& take) {
  TreeBuilder builder(take);
  if (!nlohmann::json::sax_parse(stream, &builder)) return {};
  JsonNode root = builder.root();
  if (root.kind != Kind::object) return {};
  refuse_newer_format(root, path);
  return root;
}

}  // namespace

const JsonNode& JsonNode::operator[](std::string_view child_key) const {
  for (const JsonNode& child : children) {
    if (child.key == child_key) return child;
  }
  return null_node;
}

const JsonNode& JsonNode::at_path(std::span<const JsonNode> path) const {
  const JsonNode* node = this;
  for (const JsonNode& step : path) node = node->kind == Kind::list ? &list_item(*node, step) : &(*node)[step.text];
  return *node;
}

std::vector<std::string> JsonNode::texts() const {
  std::vector<std::string> all;
  all.reserve(children.size());
  for (const JsonNode& child : children) all.push_back(child.text);
  return all;
}

JsonNode read_json(const std::filesystem::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  std::istringstream text(valid_utf8(bytes.str()));  // one stray byte in a title should not cost the whole file
  return parse(text, path, {});
}

JsonNode read_json_entries(const std::filesystem::path& path, const EntryTaker& take) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return {};
  std::ifstream stream(path, std::ios::binary);
  return parse(stream, path, take);
}

}  // namespace tacit::report
