#pragma once

// The notes of a dimension's remembered rows (see version_rows.h), such as
// `1709251200000000=4,5;`: the sighting of that time lacked the columns of those `note_names`.

#include <cstdint>
#include <string>
#include <string_view>

#include "sinks/history/timeline.h"

namespace lakepact::sink {

/// Begins the note of a memo.
inline constexpr std::string_view kMemoMark = "*";

/// A memo starts on 9999-12-31, unless a sighting has that date.
inline constexpr int64_t kMemoDay = 2'932'896;

/// Empty if the sighting lacks nothing, or has no date. Throws Error with kUnsupported if the
/// target has no column for notes.
std::string NoteOf(const VersionLayout& layout, const Sighting& sighting);

/// Gives each sighting that `note` names the columns that it lacked. A memo's note applies only to
/// versions, and any other note only to sightings that are no versions.
void ApplyNote(const VersionLayout& layout, std::string_view note, Timeline& timeline);

}  // namespace lakepact::sink
