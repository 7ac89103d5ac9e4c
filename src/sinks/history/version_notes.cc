#include "sinks/history/version_notes.h"

#include <fmt/format.h>
#include <algorithm>

#include "support/base/text.h"

namespace lakepact::sink {

std::string NoteOf(const VersionLayout& layout, const Sighting& sighting) {
  if (sighting.lacks.empty() || !sighting.dated) return "";
  if (!layout.note) {
    throw Error(codes::kUnsupported,
                fmt::format("the input lacks \"{}\", and scd2 has no text column in which to "
                            "remember that for rows that come late",
                            layout.fields[sighting.lacks.front()].name),
                "name an scd2.change_reason_column, and give it no maximum length");
  }
  std::string note = fmt::format("{}=", sighting.seen.micros);
  for (const int column : sighting.lacks) note.append(layout.note_names[column]).push_back(',');
  note.back() = ';';
  return note;
}

void ApplyNote(const VersionLayout& layout, std::string_view note, Timeline& timeline) {
  const bool is_memo = note.starts_with(kMemoMark);
  if (is_memo) note.remove_prefix(kMemoMark.size());
  for (const std::string_view entry : Split(note, ';')) {
    const std::vector<std::string_view> sides = Split(entry, '=');
    const std::optional<int64_t> time = sides.size() == 2 ? ParseInt64(sides[0]) : std::nullopt;
    Sighting* const sighting = time ? timeline.Find(*time) : nullptr;
    if (sighting == nullptr || sighting->was_version != is_memo) continue;
    const std::vector<std::string_view> names = Split(sides[1], ',');
    for (int column = 0; column < std::ssize(layout.fields); ++column) {
      if (std::ranges::contains(names, layout.note_names[column]))
        sighting->lacks.push_back(column);
    }
  }
}

}  // namespace lakepact::sink
