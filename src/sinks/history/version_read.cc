#include <arrow/array/array_base.h>
#include <arrow/record_batch.h>
#include <utility>

#include "sinks/history/version_notes.h"
#include "sinks/history/version_rows.h"
#include "support/base/calendar.h"
#include "support/columnar/select.h"
#include "support/columnar/to_text.h"

namespace lakepact::sink {
namespace {

// The stored rows of a key, by their start. Of several with one start, a visible row wins over one
// that another partition remembers; among remembered rows the newest wins.
std::map<int64_t, int32_t> RowsByStart(const VersionColumns& columns, size_t key) {
  const KeyRows& input = columns.input;
  std::map<int64_t, int32_t> rows;
  for (int32_t row = input.starts[key]; row < input.starts[key + 1]; ++row) {
    const int64_t position = input.positions[row];
    if (position != kStored && position != kRemembered) continue;
    int32_t& held = rows.try_emplace(columns.StartOf(row).micros, row).first->second;
    if (position == kStored || input.numbers[row] > input.numbers[held]) held = row;
  }
  return rows;
}

// A row's sighting has the date of its start. Only a first version starts earlier than it was seen,
// and its own date then counts if that lies before `end`.
Sighting SightingOf(const VersionColumns& columns, int32_t row, int64_t end) {
  const bool is_version = columns.input.positions[row] == kStored;
  Sighting sighting{.cells = Cells(row),
                    .seen = columns.StartOf(row),
                    .exact = columns.StartOf(row).micros,
                    .stored = row,
                    .was_version = is_version,
                    .is_version = is_version};
  if (const std::optional<Moment>& time = columns.times[row]) {
    Moment seen = columns.layout.AsStart(*time);
    if (seen.micros >= sighting.seen.micros && seen.micros < end) {
      sighting.seen = std::move(seen);
      sighting.exact = time->micros;
    }
  }
  return sighting;
}

void ReadVersions(const VersionColumns& columns, const std::vector<int32_t>& versions,
                  Timeline& timeline) {
  for (size_t i = 0; i < versions.size(); ++i) {
    int64_t end = columns.StartOf(versions[i]).micros + 1;
    if (i == 0) end = versions.size() > 1 ? columns.StartOf(versions[1]).micros : INT64_MAX;
    timeline.Insert(SightingOf(columns, versions[i], end));
  }
}

// Whether a remembered row is the first version's own, which has its date.
bool DatesFirstVersion(const VersionColumns& columns, const Sighting& sighting,
                       Timeline& timeline) {
  const VersionLayout& layout = columns.layout;
  const Sighting* const version = timeline.InForce(sighting.seen.micros);
  return layout.dates_by_start() && layout.first_start && version != nullptr &&
         version == timeline.sightings().data() &&
         version->seen.micros == layout.first_start->micros &&
         timeline.SameInput(version->cells, sighting.cells);
}

}  // namespace

VersionColumns::VersionColumns(const VersionLayout& layout, const KeyRows& input)
    : layout(layout), input(input) {
  const auto moments = [&](const std::string& name) {
    const std::optional<size_t> column = layout.Find(name);
    return column ? ReadMoments(input.rows->columns()[*column], name)
                  : Moments(input.rows->num_rows());
  };
  const auto text = [&](std::optional<size_t> column) {
    return column ? columnar::ToText(input.rows->columns()[*column]) : nullptr;
  };
  const contract::Scd2& settings = layout.dimension.settings;
  starts = moments(settings.effective_from_field);
  for (std::optional<Moment>& start : starts) {
    if (!start) start = layout.first_start.value_or(layout.now);
  }
  times = moments(settings.timestamp_field);
  surrogate_keys = text(layout.Find(settings.surrogate_key));
  reasons = text(layout.Find(settings.change_reason_column));
  numbers = text(layout.Find(settings.version_column));
  notes = text(layout.note);
  keys.reserve(layout.dimension.key.size());
  for (const std::string& name : layout.dimension.key) keys.push_back(text(layout.Find(name)));
}

std::string_view VersionColumns::At(const ArrayPtr& text, int32_t row) {
  return text && text->IsValid(row) ? columnar::ValueBytes(*text)[row] : "";
}

StoredMember StoredMember::Read(const VersionColumns& columns, size_t key, Timeline& timeline) {
  StoredMember member{.rows = RowsByStart(columns, key)};
  std::vector<int32_t> remembered;
  for (const auto& [start, row] : member.rows) {
    if (columns.input.positions[row] == kStored) {
      member.versions.push_back(row);
    } else if (VersionColumns::At(columns.notes, row).starts_with(kMemoMark)) {
      member.memo = row;
    } else if (start != kMemoDay * kMicrosPerDay) {
      // A row that starts on kMemoDay is a memo and is left out, even if the column with its note
      // has been switched off.
      remembered.push_back(row);
    }
  }
  ReadVersions(columns, member.versions, timeline);
  for (const int32_t row : remembered) {
    Sighting sighting = SightingOf(columns, row, columns.StartOf(row).micros + 1);
    if (row == remembered.front() && DatesFirstVersion(columns, sighting, timeline)) {
      timeline.sightings().front().exact = sighting.exact;
      timeline.sightings().front().seen = std::move(sighting.seen);
      continue;
    }
    // A remembered row repeats the version in force. If it does not, its own version is gone, and
    // the row is skipped so that the version does not come back.
    const Sighting* const version = timeline.InForce(sighting.seen.micros);
    if (version == nullptr || version->seen.micros == sighting.seen.micros ||
        !timeline.Differences(version->cells, sighting.cells).empty()) {
      continue;
    }
    timeline.Insert(std::move(sighting));
    ApplyNote(columns.layout, VersionColumns::At(columns.notes, row), timeline);
  }
  if (member.memo) {
    ApplyNote(columns.layout, VersionColumns::At(columns.notes, *member.memo), timeline);
  }
  return member;
}

}  // namespace lakepact::sink
