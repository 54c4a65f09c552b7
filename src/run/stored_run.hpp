// What a folder says about the run in it. A record, be it a summary or the notes of a checkpoint, is a JSON object.
#pragma once

#include <filesystem>
#include <string>

#include "comm/communicator.hpp"
#include "run/json.hpp"

namespace tacit {

/// FORMAT.json in the folder, or an empty object unless that is Tacit's.
Json read_own_json(const std::filesystem::path& folder, const std::string& format);

/// The summary, if there is one, with the "case" and the "input_files" that the run was last started with.
/// Empty if there is no run.
Json stored_summary(const std::filesystem::path& folder);
/// As the root rank reads it. All ranks call it together.
Json stored_summary(const std::filesystem::path& folder, const Communicator& world);

/// The notes of the newest legible checkpoint. Empty if there is none.
Json stored_notes(const std::filesystem::path& folder);

/// The root rank's record, on all ranks.
Json broadcast(const Json& record, const Communicator& world);

}  // namespace tacit
