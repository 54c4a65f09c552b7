// JSON files, read forgivingly: what is absent or of another kind reads as null, empty or NaN.
#pragma once

#include <filesystem>
#include <functional>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tacit::report {

struct JsonNode {
  enum class Kind { null, flag, number, text, list, object };

  Kind kind = Kind::null;
  std::string key;  ///< Within its object.
  std::string text;
  double number = std::numeric_limits<double>::quiet_NaN();  ///< A flag is 0 or 1.
  std::vector<JsonNode> children;

  explicit operator bool() const { return kind != Kind::null; }
  const JsonNode& operator[](std::string_view child_key) const;
  /// Follows a list of keys and list positions.
  const JsonNode& at_path(std::span<const JsonNode> path) const;
  bool is_true() const { return kind == Kind::flag && number != 0; }
  bool is_false() const { return kind == Kind::flag && number == 0; }
  /// The texts in a list.
  std::vector<std::string> texts() const;
};

/// Null if the file is missing or damaged. Throws an InputError if its major format is newer than ours.
JsonNode read_json(const std::filesystem::path& path);

/// Likewise, for a long file: the objects in the root's lists are handed over one by one, and not kept.
JsonNode read_json_entries(const std::filesystem::path& path, const std::function<void(const JsonNode&)>& take);

}  // namespace tacit::report
