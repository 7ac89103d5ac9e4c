#include <arrow/record_batch.h>
#include <fmt/format.h>
#include <algorithm>
#include <ranges>
#include <utility>

#include "schemas/arrow/types.h"
#include "sinks/digest.h"
#include "sinks/history/version_notes.h"
#include "sinks/history/version_rows.h"
#include "support/base/calendar.h"
#include "support/base/ids.h"
#include "support/base/text.h"

namespace lakepact::sink {
namespace {

constexpr size_t kSurrogateKeyDigits = 16;

ArrayPtr Converted(const ArrayPtr& values, const DataField& field) {
  if (ArrayPtr cast = columnar::TryCast(values, ToArrowType(field.type))) return cast;
  throw Error(codes::kSchemaMismatch,
              fmt::format("the scd2 column \"{}\" cannot be {}", field.name, ToString(field.type)),
              "leave it out of the contract's fields, and it gets a type that suits");
}

}  // namespace

void VersionWriter::Add(Member member, const std::vector<Sighting>& sightings) {
  member_ = std::move(member);
  unclaimed_ = member_.stored.rows;
  Versions versions;
  for (const Sighting& sighting : sightings) {
    if (sighting.is_version) versions.push_back(&sighting);
  }
  AddVersions(versions);
  AddRemembered(sightings);
  AddMemo(sightings, versions);
  for (const auto& [start, row] : unclaimed_) {
    deleted_.emplace_back(row);
    deletion_causes_.push_back(member_.cause);
  }
}

// A text column may spell one instant in several ways, and the stored way is part of the key.
Moment VersionWriter::Claim(const Moment& start) {
  const auto held = unclaimed_.extract(start.micros);
  const bool is_text = IsText(columns_.layout.fields[columns_.layout.start].type);
  return held && is_text ? columns_.StartOf(held.mapped()) : start;
}

Moment VersionWriter::FirstStart(const Sighting& first) const {
  const std::optional<Moment>& origin = columns_.layout.first_start;
  if (const std::vector<int32_t>& stored = member_.stored.versions; !stored.empty()) {
    const Moment& start = columns_.StartOf(stored.front());
    if (start.micros <= first.seen.micros) return start;
  }
  return origin && origin->micros < first.seen.micros ? *origin : first.seen;
}

std::optional<size_t> VersionWriter::StoredIndex(int64_t start) const {
  const std::vector<int32_t>& versions = member_.stored.versions;
  const auto start_of = [&](int32_t row) { return columns_.StartOf(row).micros; };
  const auto found = std::ranges::lower_bound(versions, start, {}, start_of);
  if (found == versions.end() || start_of(*found) != start) return std::nullopt;
  return found - versions.begin();
}

int64_t VersionWriter::StoredNumber(size_t index) const {
  return ParseInt64(VersionColumns::At(columns_.numbers, member_.stored.versions[index]))
      .value_or(static_cast<int64_t>(index) + 1);
}

void VersionWriter::AddVersions(const Versions& versions) {
  std::vector<Moment> starts;
  starts.reserve(versions.size());
  for (const Sighting* const version : versions) {
    starts.push_back(Claim(starts.empty() ? FirstStart(*version) : version->seen));
  }
  const bool is_unknown = columns_.input.positions[versions.front()->cells.row()] == kUnknownMember;
  int64_t number = is_unknown ? 0 : member_.stored.versions.empty() ? 1 : StoredNumber(0);
  for (size_t i = 0; i < versions.size(); ++i, ++number) {
    const Sighting& sighting = *versions[i];
    const bool is_last = i + 1 == versions.size();
    Row row{.cells = sighting.cells,
            .start = starts[i],
            .end = is_last ? columns_.layout.last_end : starts[i + 1],
            .is_current = is_last,
            .number = number,
            .reason = sighting.differences};
    if (row.reason.empty()) {
      row.reason = sighting.was_version ? VersionColumns::At(columns_.reasons, *sighting.stored)
                                        : "initial_load";
    }
    if (IsStored(row, sighting) && !(is_last && member_.refreshes)) continue;
    row.surrogate_key = SurrogateKey(sighting, row.start, versions);
    if (i == 0 && is_unknown) {
      row.surrogate_key = columns_.layout.dimension.unknown_member->surrogate_key;
      row.reason = "unknown_member";
    }
    Put(versions_, std::move(row));
  }
}

bool VersionWriter::IsStored(const Row& row, const Sighting& sighting) const {
  const std::vector<int32_t>& stored = member_.stored.versions;
  const std::optional<size_t> index = StoredIndex(row.start.micros);
  if (sighting.changed || !index || stored[*index] != sighting.stored) return false;
  const bool was_current = *index + 1 == stored.size();
  if (was_current != row.is_current) return false;
  if (!was_current && columns_.StartOf(stored[*index + 1]).micros != row.end->micros) return false;
  return StoredNumber(*index) == row.number &&
         (!columns_.reasons || VersionColumns::At(columns_.reasons, stored[*index]) == row.reason);
}

// A hashed key depends on the version's start, so the order of arrival cannot change it. A random
// key stays with its version, and passes to a version that replaces that one.
std::string VersionWriter::SurrogateKey(const Sighting& sighting, const Moment& start,
                                        const Versions& versions) const {
  if (!columns_.surrogate_keys) return "";
  const bool is_random = columns_.layout.dimension.settings.random_surrogate_key;
  std::optional<int32_t> holder;
  if (const auto index = StoredIndex(start.micros)) holder = member_.stored.versions[*index];
  if (is_random && sighting.was_version) {
    holder = sighting.stored;
  } else if (is_random && holder && std::ranges::contains(versions, holder, &Sighting::stored)) {
    holder.reset();
  }
  const std::string_view held = holder ? VersionColumns::At(columns_.surrogate_keys, *holder) : "";
  if (!held.empty()) return std::string(held);
  if (is_random) return fmt::format("{:016x}", RandomBits());
  std::string text;
  for (const ArrayPtr& part : columns_.keys) {
    text.append(VersionColumns::At(part, sighting.cells.row())).push_back('|');
  }
  return Sha256Hex(text + start.text).substr(0, kSurrogateKeyDigits);
}

void VersionWriter::AddRemembered(const std::vector<Sighting>& sightings) {
  const Sighting& first = sightings.front();
  const bool loses_date =
      columns_.layout.dates_by_start() && FirstStart(first).micros != first.seen.micros;
  for (const Sighting& sighting : sightings) {
    if (!sighting.dated || (sighting.is_version && !(loses_date && &sighting == &first))) continue;
    const auto held = unclaimed_.find(sighting.seen.micros);
    const bool is_stored = held != unclaimed_.end() && !sighting.changed &&
                           columns_.input.positions[held->second] == kRemembered;
    Moment start = Claim(sighting.seen);
    if (is_stored) continue;
    Put(remembered_, {.cells = sighting.cells,
                      .start = std::move(start),
                      .reason = sighting.is_version ? "" : NoteOf(columns_.layout, sighting)});
  }
}

// A memo has the values of the current version, so that a purge of the member finds it. It is
// emptied and never deleted, since an older one may lie in another partition.
void VersionWriter::AddMemo(const std::vector<Sighting>& sightings, const Versions& versions) {
  std::string note(kMemoMark);
  for (const Sighting* const version : versions) note += NoteOf(columns_.layout, *version);
  const std::optional<int32_t> memo = member_.stored.memo;
  if (!memo && note == kMemoMark) return;
  int64_t day = kMemoDay;
  for (const Sighting& sighting : std::views::reverse(sightings)) {
    if (sighting.seen.micros < day * kMicrosPerDay) break;
    if (sighting.seen.micros == day * kMicrosPerDay) --day;
  }
  Moment start = Claim({day * kMicrosPerDay, FormatDate(day)});
  if (memo && columns_.StartOf(*memo).micros == start.micros && !versions.back()->changed &&
      VersionColumns::At(columns_.notes, *memo) == note) {
    return;
  }
  Put(remembered_,
      {.cells = versions.back()->cells, .start = std::move(start), .reason = std::move(note)});
}

void VersionWriter::Put(Output& out, Row row) const {
  out.rows.push_back(std::move(row));
  out.causes.push_back(member_.cause);
}

BatchPtr VersionWriter::Build(std::vector<Row> rows, bool remembered) const {
  std::vector<Cells> cells;
  Moments starts;
  Moments ends;
  std::vector<int64_t> current;
  std::vector<int64_t> numbers;
  std::vector<std::string> surrogate_keys;
  std::vector<std::string> reasons;
  for (Row& row : rows) {
    cells.push_back(std::move(row.cells));
    ends.push_back(remembered ? row.start : std::move(row.end));
    starts.emplace_back(std::move(row.start));
    current.push_back(row.is_current ? 1 : 0);
    numbers.push_back(row.number);
    surrogate_keys.push_back(std::move(row.surrogate_key));
    reasons.push_back(std::move(row.reason));
  }
  const VersionLayout& layout = columns_.layout;
  const contract::Scd2& settings = layout.dimension.settings;
  std::vector<ArrayPtr> columns = Gather(*columns_.input.rows, cells);
  const auto set_moments = [&](std::optional<size_t> column, const Moments& moments) {
    if (column) columns[*column] = MomentColumn(layout.fields[*column].type, moments);
  };
  const auto set = [&](std::optional<size_t> column, const ArrayPtr& values) {
    if (column) columns[*column] = Converted(values, layout.fields[*column]);
  };
  set_moments(layout.start, starts);
  set_moments(layout.Find(settings.effective_to_field), ends);
  set(layout.Find(settings.current_flag_field),
      columnar::TryCast(Int64Column(std::move(current)), arrow::boolean()));
  set(layout.Find(settings.version_column), Int64Column(std::move(numbers)));
  set(layout.Find(settings.surrogate_key), TextColumn(surrogate_keys));
  set(remembered ? layout.note : layout.Find(settings.change_reason_column), TextColumn(reasons));
  return BatchOf(columns);
}

std::vector<DerivedRows> VersionWriter::Finish() {
  using Effect = DerivedRows::Effect;
  std::vector<DerivedRows> result;
  if (!versions_.rows.empty()) {
    result.push_back(
        {Effect::kStore, Build(std::move(versions_.rows), false), std::move(versions_.causes)});
  }
  if (!remembered_.rows.empty()) {
    result.push_back({Effect::kRemember, Build(std::move(remembered_.rows), true),
                      std::move(remembered_.causes)});
  }
  if (!deleted_.empty()) {
    result.push_back({Effect::kDelete, BatchOf(Gather(*columns_.input.rows, deleted_)),
                      std::move(deletion_causes_)});
  }
  return result;
}

}  // namespace lakepact::sink
