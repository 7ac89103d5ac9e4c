#include "sinks/files/edit_files.h"

#include <arrow/array/array_base.h>
#include <arrow/record_batch.h>
#include <fmt/format.h>
#include <optional>
#include <utility>

#include "formats/parquet/input.h"
#include "schemas/arrow/types.h"
#include "schemas/paimon/schema.h"
#include "sinks/files/data_file.h"
#include "sinks/files/file_store.h"
#include "sinks/files/formula_cells.h"
#include "support/base/ids.h"
#include "support/base/text.h"
#include "support/io/path.h"

namespace lakepact::sink {
namespace {

using Fields = std::vector<DataField>;

// A quarantine holds text, a list of the failed rules and the row's number.
Fields FieldsOf(const std::string& path, formats::Format format) {
  const DataType text{.root = TypeRoot::kVarChar};
  Fields fields;
  if (format == formats::Format::kCsv) {
    for (std::string& name : ReadColumnNames(path, format))
      fields.push_back({.name = std::move(name), .type = text});
  } else {
    const datafile::ParquetInput input(path, LocalFileSystem().Open(path));
    for (const auto& column : input.schema()->fields()) {
      DataType& type = fields.emplace_back(DataField{.name = column->name()}).type;
      type = text;
      if (column->type()->id() == arrow::Type::INT64) type = {.root = TypeRoot::kBigInt};
      if (column->type()->id() == arrow::Type::LIST)
        type = {.root = TypeRoot::kArray, .children = {{.type = text}}};
    }
  }
  paimon::AssignFieldIds(fields, 1);
  return fields;
}

// The file's rows after `edit`; nullopt if they are as they were.
std::optional<arrow::RecordBatchVector> Edit(const std::string& path, formats::Format format,
                                             const Fields& fields, const EditRows& edit) {
  arrow::RecordBatchVector batches;
  bool changed = false;
  if (fields.empty()) return std::nullopt;
  ReadDataFile(LocalFileSystem(), path, format, fields, [&](std::vector<ArrayPtr> columns) {
    arrow::FieldVector named;
    for (size_t i = 0; i < columns.size(); ++i) {
      if (format == formats::Format::kCsv)
        columns[i] = UnguardFormulas(columnar::Plain(columns[i]));
      named.push_back(arrow::field(fields[i].name, columns[i]->type()));
    }
    const BatchPtr rows =
        arrow::RecordBatch::Make(arrow::schema(named), columns.front()->length(), columns);
    changed |= batches.emplace_back(edit(rows)) != rows;
  });
  return changed ? std::optional(std::move(batches)) : std::nullopt;
}

void Write(const std::string& path, formats::Format format, const Fields& fields,
           const arrow::RecordBatchVector& batches) {
  auto next = batches.begin();
  WriteDataFile(LocalFileSystem().Create(path), format, fields, [&]() -> BatchPtr {
    if (next == batches.end()) return nullptr;
    std::vector<ArrayPtr> columns = (*next++)->columns();
    for (ArrayPtr& column : columns) {
      column = columnar::Plain(column);
      if (format == formats::Format::kCsv) column = GuardFormulas(column);
    }
    return BatchOf(columns);
  });
}

}  // namespace

bool EditFiles(const Destination& destination, const EditRows& edit, bool dry_run) {
  const formats::Format format = FormatOf(destination);
  // Taking the lock also removes the content that a killed writer has staged.
  std::optional<FileStore> store;
  if (!dry_run) store.emplace(destination.path, [] {});
  const std::optional<FileInfo> place = LocalFileSystem().Stat(destination.path);
  if (!place) return false;

  std::vector<std::string> unchanged;
  bool changed = false;
  std::vector<FileInfo> files;
  if (place->is_directory) {
    files = LocalFileSystem().List(destination.path);
  } else {
    files.push_back(*place);
  }
  for (const FileInfo& file : files) {
    const std::string name(io::BaseName(file.path));
    if (file.is_directory) {
      throw Error(codes::kInvalidArgument,
                  fmt::format("the quarantine {} holds the folder {}", destination.path, name),
                  "give the quarantine a folder of its own");
    }
    const bool is_data = AsciiLower(name).ends_with(ExtensionOf(format));
    const Fields fields = is_data ? FieldsOf(file.path, format) : Fields();
    const auto rows = Edit(file.path, format, fields, edit);
    changed |= rows.has_value();
    if (!rows) {
      unchanged.push_back(name);
    } else if (store) {
      Write(place->is_directory ? io::Join(store->staged(), name) : store->staged(), format, fields,
            *rows);
    }
  }
  if (!changed || !store) return changed;
  for (const std::string& name : unchanged) store->Keep(name);
  store->Commit({.run = {.id = "edit-" + NewUuid()}}, store->columns());
  return true;
}

}  // namespace lakepact::sink
