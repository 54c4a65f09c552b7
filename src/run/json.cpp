#include "run/json.hpp"

#include <nlohmann/json.hpp>

namespace tacit {

Json or_null(const std::optional<double>& value) { return value ? Json(*value) : Json(); }

std::string to_text(const Json& json) { return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n"; }

std::string to_line(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

}  // namespace tacit
