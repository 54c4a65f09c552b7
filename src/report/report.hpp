#pragma once

#include <filesystem>

namespace tacit {

/// Makes report.html from the files in the folder of a run, or of a scan, and returns its path. One rank calls it.
/// Missing or damaged files are named on the page. It throws an InputError if the folder is neither a run's nor a
/// scan's, has a newer format, or cannot be written to.
std::filesystem::path write_report(const std::filesystem::path& folder);

}  // namespace tacit
