#pragma once

#include <filesystem>
#include <string>

namespace tacit {

/// The built-in examples with their titles, as lines of text.
std::string list_examples();

/// Writes NAME.toml and its meshes into `folder`, and returns its path. Never replaces a file. Throws an InputError.
std::filesystem::path copy_example(const std::string& name, const std::filesystem::path& folder);

}  // namespace tacit
