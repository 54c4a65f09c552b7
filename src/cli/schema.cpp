#include "cli/schema.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <nlohmann/json.hpp>

#include "cli/key_reference.hpp"
#include "cli/solvers.hpp"

namespace tacit {
namespace {

Json any_of(const Json& forms) { return forms.size() == 1 ? forms.front() : Json{{"anyOf", forms}}; }

/// Editors offer the list, and the pattern lets any letter case pass.
Json words_schema(const std::vector<std::string>& words) {
  std::string pattern;
  for (const char letter : fmt::format("^({})$", fmt::join(words, "|"))) {
    const bool has_case = std::isalpha(letter) != 0;
    pattern += has_case ? fmt::format("[{:c}{:c}]", std::tolower(letter), std::toupper(letter)) : std::string{letter};
  }
  return any_of({Json{{"enum", words}}, Json{{"type", "string"}, {"pattern", pattern}}});
}

Json value_schema(const KeyType& type) {
  const Json number{{"type", Json::array({"number", "string"})}};
  Json forms = Json::array();
  if (type.flag) forms.push_back({{"type", "boolean"}});
  if (type.text) forms.push_back({{"type", "string"}});
  if (type.number) forms.push_back(number);
  if (!type.words.empty() && !type.words_are_entries) forms.push_back(words_schema(type.words));
  if (type.list)
    forms.push_back({{"type", "array"}, {"items", type.words_are_entries ? words_schema(type.words) : number}});
  return any_of(forms);
}

/// A row may go on from its default, as in `"f64"` | or `"f32"`.
std::string description_of(const KeyRow& row) {
  std::string text = row.fallback.empty() ? "" : fmt::format("Default: {}", row.fallback);
  if (!text.empty() && !row.meaning.empty()) text += row.meaning.starts_with("or ") ? ", " : "\n\n";
  return text + row.meaning;
}

Json table_schema() { return {{"type", "object"}, {"properties", Json::object()}, {"additionalProperties", false}}; }

/// The schema of the table that holds a dotted key, or of each such table in a list. Adds those that lead to it.
Json& table_of(const std::string& key, Json& root) {
  const std::size_t dot = key.rfind('.');
  if (dot == std::string::npos) return root;
  const std::string path = key.substr(0, dot);
  Json& table = table_of(path, root)["properties"][path.substr(path.rfind('.') + 1)];
  const bool is_list = is_list_of_tables(path);
  if (table.is_null()) table = is_list ? Json{{"type", "array"}, {"items", table_schema()}} : table_schema();
  return is_list ? table["items"] : table;
}

/// A key that is there already, from another solver, may be either.
void add_key(const KeyRow& row, Json& root) {
  const std::size_t dot = row.key.rfind('.');
  const std::string name = row.key.substr(dot + 1);
  Json schema = value_schema(row.type);
  if (const std::string text = description_of(row); !text.empty()) schema["description"] = text;
  Json& table = table_of(row.key, root);
  if (name == "NAME") {
    table["additionalProperties"] = schema;
    return;
  }
  Json& place = table["properties"][name];
  // Whether another table needs a key may depend on its model.
  if (place.is_null() && row.required && (dot == std::string::npos || is_list_of_tables(row.key.substr(0, dot))))
    table["required"].push_back(name);
  place = place.is_null() || place == schema ? schema : any_of({place, schema});
}

void add_keys(const SolverKind& solver, Json& root) {
  for (const std::vector<std::string>& keys : {common_keys(), solver.keys}) {
    for (const std::string& key : keys) add_key(key_row(solver.name, key), root);
  }
}

}  // namespace

// Editors complete from the keys of all solvers, since they do not look into conditions for that.
std::string case_schema() {
  Json schema{{"$schema", "http://json-schema.org/draft-07/schema#"}, {"title", "A case of Tacit " TACIT_VERSION}};
  schema.update(table_schema());
  for (const SolverKind& solver : solvers()) {
    add_keys(solver, schema);
    Json own = table_schema();
    add_keys(solver, own);
    const Json is_chosen{{"properties", {{"solver", words_schema({solver.name})}}},
                         {"required", Json::array({"solver"})}};
    schema["allOf"].push_back({{"if", is_chosen}, {"then", own}});
  }
  return to_text(schema);
}

}  // namespace tacit
