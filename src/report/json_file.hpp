// JSON files, read forgivingly: what is absent or of another kind reads as null, empty or NaN.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <nlohmann/json.hpp>
#include <span>
#include <string>
#include <vector>

#include "core/vec3.hpp"

namespace tacit::report {

/// A place in a document of nlohmann-json, which it keeps alive.
class JsonNode {
 public:
  using Json = nlohmann::ordered_json;

  explicit JsonNode(Json document = {});

  const Json* operator->() const { return json_.get(); }
  explicit operator bool() const { return !json_->is_null(); }
  JsonNode operator[](const std::string& key) const;
  /// Follows a list of keys and list positions.
  JsonNode at_path(std::span<const JsonNode> path) const;

  const std::string& text() const;
  double number() const { return json_->is_number() ? json_->get<double>() : NAN; }
  bool is_true() const { return json_->is_boolean() && json_->get<bool>(); }
  bool is_false() const { return json_->is_boolean() && !json_->get<bool>(); }
  /// The values in a list or an object.
  std::vector<JsonNode> children() const;
  std::vector<std::string> texts() const;
  /// From a list of numbers. Those that it lacks are 0.
  Point point() const;

 private:
  JsonNode(const JsonNode& parent, const Json& child) : json_(parent.json_, &child) {}

  std::shared_ptr<const Json> json_;
};

/// Null if the file is missing or damaged. Throws an InputError if its major format is newer than ours.
JsonNode read_json(const std::filesystem::path& path);

/// Likewise, for a long file: the objects in the root's lists are handed over one by one, and not kept.
JsonNode read_json_entries(const std::filesystem::path& path, const std::function<void(const JsonNode&)>& take);

}  // namespace tacit::report
