#include "sources/tables/key_diff.h"

#include <arrow/array/array_base.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <algorithm>
#include <roaring/roaring64map.hh>
#include <unordered_map>
#include <utility>

#include "sources/tables/table_reading.h"
#include "support/columnar/select.h"
#include "support/columnar/to_text.h"

namespace lakepact::source {
namespace {

using datafile::RowPositions;

// A pass holds about 100 bytes for each.
constexpr int64_t kKeysPerPass = 2'000'000;

void ForEachBatch(const TableSource& table, const TableFiles& files,
                  const std::vector<size_t>& columns,
                  const std::function<void(size_t file, const datafile::Batch&)>& visit) {
  const TableSource::Opener open = table.NewOpener(columns);
  for (size_t i = 0; i < files.size(); ++i) {
    const scan::FileGroups groups = open(files[i]);
    for (size_t group = 0; group < groups.count; ++group) {
      const auto stream = groups.read(group);
      while (std::optional<datafile::Batch> batch = stream->Next()) {
        if (KeepChosenRows(files[i], *batch)) visit(i, *batch);
      }
    }
  }
}

TableFiles Narrow(const TableFiles& files, std::vector<RowPositions> rows) {
  TableFiles narrowed;
  for (size_t i = 0; i < files.size(); ++i) {
    if (rows[i].isEmpty()) continue;
    narrowed.emplace_back(files[i]).only = std::make_shared<RowPositions>(std::move(rows[i]));
  }
  return narrowed;
}

class Comparison {
 public:
  Comparison(const KeyedRows& before, const KeyedRows& now, bool compare_values)
      : before_(before), now_(now), compare_values_(compare_values) {
    int64_t rows = 0;
    for (const TableFile& file : before.files) {
      rows += file.only ? static_cast<int64_t>(file.only->cardinality()) : file.rows;
    }
    passes_ = static_cast<size_t>(rows / kKeysPerPass) + 1;
  }

  std::optional<KeyDiff> Run() {
    std::vector<RowPositions> gone(before_.files.size());
    std::vector<RowPositions> changed(now_.files.size());
    KeyDiff diff;
    for (pass_ = 0; pass_ < passes_; ++pass_) {
      // The hash of each earlier key's values; nullopt once the key is found among the later rows.
      std::unordered_map<std::string, std::optional<size_t>> earlier;
      ForEachRow(before_, compare_values_,
                 [&](Row& row) { earlier[std::move(row.key)] = row.hash; });
      ForEachRow(now_, compare_values_, [&](const Row& row) {
        const auto found = earlier.find(row.key);
        const bool is_new = found == earlier.end();
        const bool differs = !is_new && std::exchange(found->second, std::nullopt) != row.hash;
        if (compare_values_ && (is_new || differs)) changed[row.file].add(row.position);
        diff.has_updates = diff.has_updates || (compare_values_ && differs);
      });
      ForEachRow(before_, /*with_values=*/false, [&](const Row& row) {
        if (earlier.at(row.key)) gone[row.file].add(row.position);
      });
    }
    if (has_unlike_keys_) return std::nullopt;
    diff.gone = Narrow(before_.files, std::move(gone));
    diff.changed = Narrow(now_.files, std::move(changed));
    return diff;
  }

 private:
  struct Row {
    size_t file = 0;
    uint64_t position = 0;
    std::string key;
    size_t hash = 0;
  };

  // The key comes first, then the column of `unless`, and then the values.
  static std::vector<size_t> ColumnsToRead(const KeyedRows& rows, bool with_values) {
    std::vector<size_t> columns = rows.key;
    if (rows.unless) columns.push_back(rows.unless->first);
    for (size_t i = 0; with_values && i < rows.table.columns().size(); ++i) {
      if (!std::ranges::contains(columns, i)) columns.push_back(i);
    }
    return columns;
  }

  // Visits the rows whose keys belong to this pass.
  void ForEachRow(const KeyedRows& rows, bool with_values, const std::function<void(Row&)>& visit) {
    const std::vector<size_t> columns = ColumnsToRead(rows, with_values);
    const size_t width = rows.key.size();
    const std::hash<std::string> hash;
    ForEachBatch(rows.table, rows.files, columns, [&](size_t file, const datafile::Batch& batch) {
      NoteKeyTypes(*batch.rows, width);
      const std::span values(batch.rows->columns());
      const int64_t count = batch.rows->num_rows();
      std::vector<std::string> keys = SpellRows(values.first(width), count);
      const std::vector<std::string> rest = SpellRows(values.subspan(width), count);
      const std::vector<int64_t> positions = PositionsOf(batch);
      for (size_t i = 0; i < keys.size(); ++i) {
        if (passes_ > 1 && hash(keys[i]) % passes_ != pass_) continue;
        if (rows.unless && rest[i].substr(rest[i].find(':') + 1) == rows.unless->second) continue;
        Row row{file, static_cast<uint64_t>(positions[i]), std::move(keys[i]), hash(rest[i])};
        visit(row);
      }
    });
  }

  void NoteKeyTypes(const arrow::RecordBatch& rows, size_t width) {
    for (size_t i = 0; i < width; ++i) {
      columnar::TypePtr type = rows.column(static_cast<int>(i))->type();
      if (type->id() == arrow::Type::DICTIONARY) type = arrow::utf8();
      if (arrow::is_integer(type->id())) type = arrow::int64();
      if (i == key_types_.size()) key_types_.push_back(type);
      has_unlike_keys_ = has_unlike_keys_ || !type->Equals(key_types_[i]);
    }
  }

  const KeyedRows& before_;
  const KeyedRows& now_;
  bool compare_values_;
  size_t passes_ = 1;
  size_t pass_ = 0;
  std::vector<columnar::TypePtr> key_types_;
  bool has_unlike_keys_ = false;
};

}  // namespace

std::optional<KeyDiff> CompareByKey(const KeyedRows& before, const KeyedRows& now,
                                    bool compare_values) {
  if (before.files.empty()) return KeyDiff{.changed = compare_values ? now.files : TableFiles()};
  return Comparison(before, now, compare_values).Run();
}

std::vector<std::string> SpellRows(std::span<const columnar::ArrayPtr> columns, int64_t rows) {
  std::vector<std::string> spelt(rows);
  for (const columnar::ArrayPtr& column : columns) {
    const columnar::ArrayPtr text = columnar::ToText(column);
    const columnar::ValueBytes values(*text);
    for (int64_t row = 0; row < rows; ++row) {
      if (text->IsValid(row)) spelt[row].append(std::to_string(values[row].size()));
      spelt[row] += ':';
      if (text->IsValid(row)) spelt[row].append(values[row]);
    }
  }
  return spelt;
}

bool HasNulls(const TableSource& table, const TableFiles& files,
              const std::vector<size_t>& columns) {
  if (columns.empty() || files.empty()) return false;
  bool found = false;
  ForEachBatch(table, files, columns, [&](size_t /*file*/, const datafile::Batch& batch) {
    for (const columnar::ArrayPtr& column : batch.rows->columns()) {
      found = found || !columnar::NullRows(*column).empty();
    }
  });
  return found;
}

}  // namespace lakepact::source
