#include "sinks/history/version_layout.h"

#include <algorithm>
#include <utility>

#include "lake/rows/columns.h"
#include "sinks/digest.h"
#include "support/base/calendar.h"

namespace lakepact::sink {
namespace {

constexpr size_t kNameDigits = 8;

}  // namespace

VersionLayout::VersionLayout(Dimension settings, const table::Schema& schema,
                             const std::vector<DataField>& given)
    : dimension(std::move(settings)),
      fields(schema.fields),
      tracked(table::ColumnIndexes(fields, dimension.settings.track_columns)),
      start(*Find(dimension.settings.effective_from_field)),
      first_start(ParseMoment(dimension.settings.effective_from_default)),
      last_end(ParseMoment(dimension.settings.effective_to_default)) {
  if (first_start) first_start = AsStart(*first_start);
  const contract::Scd2& scd2 = dimension.settings;
  const std::vector<std::string> filled = {scd2.surrogate_key,      scd2.effective_from_field,
                                           scd2.effective_to_field, scd2.current_flag_field,
                                           scd2.version_column,     scd2.change_reason_column};
  for (int i = 0; i < std::ssize(fields); ++i) {
    const DataField& field = fields[i];
    // A table's columns keep their ids through a rename, and those of files have none.
    note_names.push_back(schema.keeps_ids ? std::to_string(field.id)
                                          : Sha256Hex(field.name).substr(0, kNameDigits));
    if (std::ranges::contains(filled, field.name)) continue;
    const std::optional<size_t> source = FindField(given, field.name);
    if (!source) left_out.push_back(i);
    if (source && *source < dimension.input_columns) inputs.push_back(i);
  }
  for (const std::string& name : {scd2.surrogate_key, scd2.change_reason_column}) {
    const std::optional<size_t> column = Find(name);
    if (column && IsText(fields[*column].type) &&
        fields[*column].type.length == DataType().length) {
      note = column;
    }
  }
}

std::optional<size_t> VersionLayout::Find(const std::string& name) const {
  return FindField(fields, name);
}

Moment VersionLayout::AsStart(Moment moment) const {
  if (fields[start].type.root != TypeRoot::kDate) return moment;
  const int64_t day = FloorDivide(moment.micros, kMicrosPerDay);
  return {day * kMicrosPerDay, FormatDate(day)};
}

}  // namespace lakepact::sink
