#include "report/json_file.hpp"

#include <fmt/format.h>

#include <fstream>
#include <sstream>

#include "core/errors.hpp"
#include "report/csv_reader.hpp"
#include "report/html.hpp"

namespace tacit::report {
namespace {

using Json = JsonNode::Json;
using EntryTaker = std::function<void(const JsonNode&)>;

const Json null_json;

struct TooDeep : std::exception {};

void refuse_newer_format(const JsonNode& root, const std::filesystem::path& path) {
  constexpr int known_major = 1;
  const std::vector<JsonNode> version = root["format_version"].children();
  const double major = (version.empty() ? root["format"] : version.front()).number();
  if (major > known_major) {
    throw InputError(fmt::format("{}: the file has format {}, but Tacit {} reads only format {}; use a newer Tacit",
                                 path.string(), major, TACIT_VERSION, known_major));
  }
}

/// Older folders have the position as text.
JsonNode list_item(const std::vector<JsonNode>& list, const JsonNode& position) {
  const double n = position->is_string() ? cell_number(position.text()) : position.number();
  return n >= 0 && n < static_cast<double>(list.size()) ? list[static_cast<std::size_t>(n)] : JsonNode();
}

JsonNode parse(std::istream& stream, const std::filesystem::path& path, const EntryTaker& take) {
  constexpr int max_nesting = 32;  // the pages walk the results by recursion
  constexpr int entry_depth = 2;   // beneath the root and its list
  const auto keep = [&](int depth, Json::parse_event_t event, Json& value) {
    if (depth > max_nesting) throw TooDeep();
    const bool is_entry = take && depth == entry_depth && event == Json::parse_event_t::object_end;
    if (is_entry) take(JsonNode(std::move(value)));
    return !is_entry;
  };
  try {
    JsonNode root(Json::parse(stream, keep, /*allow_exceptions=*/false));
    if (!root->is_object()) return JsonNode();
    refuse_newer_format(root, path);
    return root;
  } catch (const TooDeep&) {
    return JsonNode();
  }
}

}  // namespace

JsonNode::JsonNode(Json document) : json_(std::make_shared<const Json>(std::move(document))) {}

JsonNode JsonNode::operator[](const std::string& key) const {
  const auto child = json_->find(key);
  return {*this, child != json_->end() ? *child : null_json};
}

JsonNode JsonNode::at_path(std::span<const JsonNode> path) const {
  JsonNode node = *this;
  for (const JsonNode& step : path) node = node->is_array() ? list_item(node.children(), step) : node[step.text()];
  return node;
}

const std::string& JsonNode::text() const {
  static const std::string none;
  return json_->is_string() ? json_->get_ref<const std::string&>() : none;
}

std::vector<JsonNode> JsonNode::children() const {
  std::vector<JsonNode> all;
  for (const Json& child : json_->is_structured() ? *json_ : null_json) all.push_back({*this, child});
  return all;
}

std::vector<std::string> JsonNode::texts() const {
  std::vector<std::string> all;
  for (const JsonNode& child : children()) all.push_back(child.text());
  return all;
}

Point JsonNode::point() const {
  const std::vector<JsonNode> items = children();
  Point point;
  for (int axis = 0; axis < 3 && axis < std::ssize(items); ++axis) point[axis] = items[axis].number();
  return point;
}

JsonNode read_json(const std::filesystem::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  std::istringstream text(valid_utf8(bytes.str()));  // one stray byte in a title should not cost the whole file
  return parse(text, path, {});
}

JsonNode read_json_entries(const std::filesystem::path& path, const EntryTaker& take) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return JsonNode();
  std::ifstream stream(path, std::ios::binary);
  return parse(stream, path, take);
}

}  // namespace tacit::report
