#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

namespace tacit {

using Json = nlohmann::ordered_json;

/// As a file holds it.
std::string to_text(const Json& json);

}  // namespace tacit
