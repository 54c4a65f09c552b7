// Whether a case may go on from a stored run, and on which timetable. A record is that run's stored_summary(), or the
// notes of its checkpoint, and `place` names it in messages. Each refusal is an InputError.
#pragma once

#include <filesystem>

#include "run/case_plan.hpp"

namespace tacit {

/// Refuses a case that differs from the stored one in a key or a file that the state depends on.
/// The time step may differ if the folder's `summary` shows that the run failed.
void require_same_state(const CasePlan& plan, const Json& record, const Json& summary,
                        const std::filesystem::path& run_folder, const std::string& place);

/// Whether a finished run is to go on. Refuses a case that has changed without its end being raised.
bool end_was_raised(const CaseIdentity& identity, const Timetable& timetable, const Json& summary,
                    const std::string& place);

/// What a checkpoint keeps of the timetable.
Json timetable_notes(const Timetable& timetable);

/// The case's timetable, with the defaults of the first start.
Timetable continued_timetable(const CasePlan& plan, const Json& notes, const std::string& place);

}  // namespace tacit
