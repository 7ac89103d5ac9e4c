#include "unit/lake/paimon/table/fixture.h"

#include <arrow/array/array_base.h>
#include <arrow/json/from_string.h>
#include <arrow/record_batch.h>
#include <arrow/scalar.h>
#include <arrow/table.h>
#include <parquet/arrow/reader.h>
#include <algorithm>

#include "lake/paimon/paths.h"
#include "schemas/arrow/types.h"
#include "support/columnar/file.h"
#include "support/columnar/status.h"

namespace lakepact::table {

using columnar::Unwrap;

DataField Column(std::string name, std::string_view type) {
  return {.name = std::move(name), .type = ParseDataType(type).value()};
}

DataField Nested(std::string name, TypeRoot root, std::vector<DataField> children) {
  return {.name = std::move(name), .type = {.root = root, .children = std::move(children)}};
}

std::shared_ptr<arrow::RecordBatch> Batch(const Definition& definition, const std::string& rows) {
  const auto type = ToArrowType({.root = TypeRoot::kRow, .children = definition.fields});
  return Unwrap(
      arrow::RecordBatch::FromStructArray(Unwrap(arrow::json::ArrayFromJSONString(type, rows))));
}

Table TestTable::Bind(FileSystem* through) {
  Diagnostics findings;
  return Table::Bind(through != nullptr ? *through : store.fs(), location, definition, findings);
}

CommitResult TestTable::Put(const std::string& rows, const CommitOptions& commit,
                            const WriteOptions& write, FileSystem* through) {
  Table table = Bind(through);
  const std::unique_ptr<Write> writer = table.BeginWrite(write);
  writer->Add(Batch(definition, rows));
  return writer->Commit(commit);
}

Rows TestTable::Read() const {
  const std::optional<paimon::Snapshot> snapshot = store.LatestSnapshot();
  if (!snapshot) return {};
  const paimon::DataPaths paths(store.root(), store.ReadSchema(snapshot->schema_id));
  Rows rows;
  for (const paimon::ManifestEntry& entry : store.LiveEntries(*snapshot)) {
    const auto file =
        columnar::ToArrow(std::shared_ptr<const InputFile>(store.fs().Open(paths.FilePath(entry))));
    const auto table =
        Unwrap(Unwrap(parquet::arrow::OpenFile(file, arrow::default_memory_pool()))->ReadTable());
    for (int64_t i = 0; i < table->num_rows(); ++i) {
      std::string row;
      for (const auto& column : table->columns())
        row += "|" + Unwrap(column->GetScalar(i))->ToString();
      rows.push_back(row.substr(1));
    }
  }
  EXPECT_EQ(snapshot->total_record_count, std::ssize(rows));
  std::ranges::sort(rows);
  return rows;
}

int TestTable::CountFiles(std::string_view part) const {
  int count = 0;
  for (std::vector<std::string> folders = {dir.path()}; !folders.empty();) {
    const std::vector<FileInfo> entries = store.fs().List(folders.back());
    folders.pop_back();
    for (const FileInfo& entry : entries) {
      if (entry.is_directory) folders.push_back(entry.path);
      count += !entry.is_directory && entry.path.contains(part) ? 1 : 0;
    }
  }
  return count;
}

}  // namespace lakepact::table
