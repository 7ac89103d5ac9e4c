#include "lake/paimon/stats.h"

#include <fmt/format.h>
#include <utf8proc.h>
#include <array>
#include <utility>

#include "lakepact/diagnostic.h"
#include "support/base/text.h"

namespace lakepact::paimon {
namespace {

bool IsContinuation(char byte) { return (byte & 0xc0) == 0x80; }

// Keeps the first `count` code points, and says whether any were dropped.
bool Truncate(std::string& text, int count) {
  for (size_t i = 0; i < text.size(); ++i) {
    if (IsContinuation(text[i]) || count-- > 0) continue;
    text.resize(i);
    return true;
  }
  return false;
}

// Turns `text` into one that sorts after all that begin with it, if there is such a text.
bool Raise(std::string& text) {
  while (!text.empty()) {
    size_t last = text.size() - 1;
    while (last > 0 && IsContinuation(text[last])) --last;
    utf8proc_int32_t point = 0;
    utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(&text[last]), text.size() - last,
                     &point);
    text.resize(last);
    if (point < 0 || point == 0x10ffff) continue;
    std::array<utf8proc_uint8_t, 4> bytes{};
    const auto size = utf8proc_encode_char(point == 0xd7ff ? 0xe000 : point + 1, bytes.data());
    text.append(bytes.begin(), bytes.begin() + size);
    return true;
  }
  return false;
}

// False if the column is left without bounds.
bool TruncateBounds(ColumnStats& column, const DataType& type, int length) {
  // Paimon 1.2 compares bytes as signed and later releases as unsigned, so no bound suits both.
  if (IsBytes(type)) return false;
  auto* const min = std::get_if<std::string>(&column.min);
  auto* const max = std::get_if<std::string>(&column.max);
  if (min == nullptr || max == nullptr || length == 0) return true;
  Truncate(*min, length);
  return !Truncate(*max, length) || Raise(*max);
}

}  // namespace

SimpleStats EncodeStats(const std::vector<ColumnStats>& columns, std::span<const DataType> types) {
  std::vector<Datum> min;
  std::vector<Datum> max;
  SimpleStats stats;
  for (const ColumnStats& column : columns) {
    min.push_back(column.min);
    max.push_back(column.max);
    stats.null_counts->push_back(column.null_count);
  }
  stats.min_values = SerializeRow(min, types);
  stats.max_values = SerializeRow(max, types);
  return stats;
}

std::vector<ColumnStats> DecodeStats(const SimpleStats& stats, std::span<const DataType> types) {
  std::vector<Datum> min = DeserializeRow(stats.min_values, types);
  std::vector<Datum> max = DeserializeRow(stats.max_values, types);
  const bool counted = stats.null_counts && stats.null_counts->size() == types.size();
  std::vector<ColumnStats> columns(types.size());
  for (size_t i = 0; i < types.size(); ++i) {
    columns[i].min = std::move(min[i]);
    columns[i].max = std::move(max[i]);
    if (counted) columns[i].null_count = (*stats.null_counts)[i];
  }
  return columns;
}

std::vector<ColumnStats> ReadValueStats(const DataFileMeta& file, const TableSchema& schema) {
  const auto& names = file.value_stats_cols ? file.value_stats_cols : file.write_cols;
  if (!names) return DecodeStats(file.value_stats, TypesOf(schema.fields));
  std::vector<size_t> indexes;
  std::vector<DataType> types;
  for (const std::string& name : *names) {
    const std::optional<size_t> index = FindField(schema.fields, name);
    if (!index) {
      throw Error(
          codes::kCorrupt,
          fmt::format("the statistics of {} name the unknown column \"{}\"", file.file_name, name));
    }
    indexes.push_back(*index);
    types.push_back(schema.fields[*index].type);
  }
  std::vector<ColumnStats> stored = DecodeStats(file.value_stats, types);
  std::vector<ColumnStats> columns(schema.fields.size());
  for (size_t i = 0; i < indexes.size(); ++i) columns[indexes[i]] = std::move(stored[i]);
  return columns;
}

StatsWriter::StatsWriter(const TableSchema& schema)
    : fields_(schema.fields),
      dense_(BoolOption(schema.options, "metadata.stats-dense-store", true)) {
  const Mode table_mode = ParseMode(schema.options, "metadata.stats-mode", {.truncate = 16});
  for (const DataField& field : fields_) {
    modes_.push_back(
        ParseMode(schema.options, fmt::format("fields.{}.stats-mode", field.name), table_mode));
  }
}

StatsWriter::Mode StatsWriter::ParseMode(const Options& options, const std::string& key,
                                         Mode fallback) {
  if (!options.contains(key)) return fallback;
  const std::string text = AsciiLower(options.at(key));
  if (text == "none") return {.counts = false, .bounds = false};
  if (text == "counts") return {.bounds = false};
  if (text == "full") return {};
  constexpr std::string_view kPrefix = "truncate(";
  if (text.starts_with(kPrefix) && text.ends_with(')')) {
    const auto length = ParseInt64(text.substr(kPrefix.size(), text.size() - kPrefix.size() - 1));
    if (length && *length > 0 && *length <= kMaxLength) {
      return {.truncate = static_cast<int>(*length)};
    }
  }
  RejectOption(options, key, "a statistics mode", "use none, counts, truncate(N) or full");
}

void StatsWriter::Write(std::vector<ColumnStats> columns, DataFileMeta& file) const {
  std::vector<ColumnStats> kept;
  std::vector<DataType> types;
  std::vector<std::string> names;
  for (size_t i = 0; i < fields_.size(); ++i) {
    const Mode& mode = modes_[i];
    if (dense_ && !mode.counts) continue;
    ColumnStats& column = kept.emplace_back(std::move(columns.at(i)));
    if (!mode.bounds || IsNull(column.min) || IsNull(column.max) ||
        !TruncateBounds(column, fields_[i].type, mode.truncate)) {
      column.min = column.max = {};
    }
    if (!mode.counts) column.null_count.reset();
    types.push_back(fields_[i].type);
    names.push_back(fields_[i].name);
  }
  file.value_stats = EncodeStats(kept, types);
  file.value_stats_cols.reset();
  if (names.size() < fields_.size()) file.value_stats_cols = std::move(names);
}

}  // namespace lakepact::paimon
