#include "run/pass/target_masks.h"

#include <arrow/array/array_base.h>
#include <arrow/record_batch.h>
#include <fmt/format.h>
#include <algorithm>

#include "check/masking/field_notes.h"
#include "check/masking/mask_values.h"
#include "contract/variables.h"
#include "lake/paimon/paths.h"
#include "lake/paimon/table/columns.h"
#include "lake/paimon/table/stored_masks.h"
#include "lake/scan/table_scan.h"
#include "sinks/files/file_store.h"
#include "sources/files/files.h"
#include "support/columnar/arrays.h"
#include "support/columnar/select.h"
#include "support/io/path.h"

namespace lakepact::pipeline {
namespace {

using Visit = std::function<bool(std::string_view)>;

paimon::Store StoreOf(FileSystem& fs, const table::Location& location) {
  return {fs,
          paimon::TableRoot(io::Absolute(location.warehouse), location.database, location.name)};
}

// Nullopt if the run is older than that record.
std::optional<table::StoredMasks> MasksOfRun(const table::RunIdentity& run) {
  return paimon::FindOption(run.properties, kMasksProperty).transform(table::ParseMasks);
}

table::StoredMasks Binding(table::StoredMasks masks) {
  std::erase_if(masks, [](const auto& entry) { return !entry.second.binds; });
  return masks;
}

bool VisitText(const columnar::ArrayPtr& text, const Visit& visit) {
  const columnar::ArrayPtr plain = columnar::Plain(text);
  if (plain->type_id() != arrow::Type::STRING) return true;
  const columnar::ValueBytes values(*plain);
  for (int64_t row = 0; row < plain->length(); ++row) {
    if (plain->IsValid(row) && !visit(values[row])) return false;
  }
  return true;
}

bool VisitAt(const std::vector<std::string>& paths, const paimon::DataType& type,
             const std::string& path, const columnar::ArrayPtr& values, const Visit& visit) {
  if (std::ranges::contains(paths, path)) return VisitText(values, visit);
  if (type.children.empty()) return true;
  const columnar::NestedParts parts = columnar::Split(values);
  for (size_t i = 0; i < type.children.size(); ++i) {
    if (!VisitAt(paths, type.children[i].type, table::ChildPath(path, type, i), parts.children[i],
                 visit)) {
      return false;
    }
  }
  return true;
}

void VisitTable(const paimon::Store& store, const std::vector<std::string>& paths,
                const Visit& visit) {
  const auto table = scan::TableScan::Open(store);
  std::vector<paimon::DataField> fields = table.schema().fields;
  std::erase_if(fields, [&](const paimon::DataField& field) {
    return std::ranges::none_of(paths, [&](const std::string& path) {
      return path == field.name || table::IsInside(path, field.name);
    });
  });
  const scan::Scan::Reader read = table.Start({.fields = fields}).NewReader();
  while (const std::optional<scan::ScanBatch> next = read()) {
    for (int i = 0; i < std::ssize(fields); ++i) {
      if (!VisitAt(paths, fields[i].type, fields[i].name, next->batch.rows->column(i), visit))
        return;
    }
  }
}

void VisitFiles(FileSystem& fs, const std::string& path, const std::vector<std::string>& columns,
                const std::function<bool(const columnar::ArrayPtr&)>& visit) {
  Diagnostics of_no_concern;
  std::unique_ptr<source::Source> files;
  try {
    files = source::OpenFiles(fs, {contract::EscapeGlob(path)}, of_no_concern, {});
  } catch (const Error& error) {
    // A partitioned target without rows has no files.
    if (error.code() != codes::kNotFound) throw;
    return;
  }
  const std::unique_ptr<source::Scan> scan = files->StartScan(columns);
  const std::unique_ptr<source::Scan::Reader> reader = scan->NewReader();
  for (source::Batch batch; reader->Next(batch);) {
    for (const columnar::ArrayPtr& column : batch.columns) {
      if (column && !visit(column)) return;
    }
  }
}

// Judges by the first values.
bool LooksMasked(FileSystem& fs, const std::string& path, const contract::Field& column) {
  constexpr int64_t kEnoughRows = 100'000;
  const bool gives_null =
      column.mask == contract::Mask::kNullify || column.type.kind != contract::TypeKind::kString;
  int64_t rows = 0;
  bool looks_masked = true;
  VisitFiles(fs, path, {column.stored_name()}, [&](const columnar::ArrayPtr& values) {
    const bool is_text = columnar::Plain(values)->type_id() == arrow::Type::STRING;
    const auto fits = [&](std::string_view value) {
      return value.empty() || (!gives_null && IsResultOfMask(column, value));
    };
    looks_masked = is_text ? VisitText(values, fits) : values->null_count() == values->length();
    rows += values->length();
    return looks_masked && rows < kEnoughRows;
  });
  return looks_masked;
}

// Those masks of `fields` that the files' values bear out. A nested field is taken at its word.
table::StoredMasks ApparentMasks(FileSystem& fs, const std::string& path,
                                 const std::vector<contract::Field>& fields) {
  table::StoredMasks masks = MasksOf(fields);
  for (const contract::Field& field : fields) {
    if (field.mask != contract::Mask::kNone && !LooksMasked(fs, path, field)) {
      masks.erase(field.stored_name());
    }
  }
  return masks;
}

}  // namespace

std::optional<table::StoredMasks> MasksOfFiles(const std::string& path) {
  return sink::ReadLastFileRun(path).transform([](const sink::LastFileRun& last) {
    return MasksOfRun(last.run).value_or(table::StoredMasks());
  });
}

void RequireMasksOfFiles(FileSystem& fs, const std::string& path,
                         const std::vector<contract::Field>& fields) {
  const std::optional<sink::LastFileRun> last = sink::ReadLastFileRun(path);
  if (!last) return;
  const std::optional<table::StoredMasks> recorded = MasksOfRun(last->run);
  const table::StoredMasks stored = recorded ? Binding(*recorded) : ApparentMasks(fs, path, fields);
  const table::StoredMasks given = MasksOf(fields);
  const std::string columns = ";" + last->columns;
  std::vector<contract::Field> visited = fields;
  VisitFields(visited, [&](const contract::Field& field, const std::string& name) {
    if (name == field.stored_name() && !columns.contains(fmt::format(";{} ", name))) return false;
    const std::string had = stored.contains(name) ? stored.at(name).strategy : "none";
    const std::string has = given.contains(name) ? given.at(name).strategy : "none";
    if (had == has || (has == "none" && field.mask_cause == contract::MaskCause::kNamed)) {
      return had == "none";
    }
    throw Error(codes::kSchemaMismatch,
                fmt::format("the files at {} hold \"{}\" with the mask {}, and this run has {}",
                            path, name, had, has),
                "files cannot be masked in place: delete them and their quarantine, and load all "
                "of the input again");
  });
}

table::StoredMasks MasksOfTarget(FileSystem& fs, const sink::Destination& target,
                                 const table::StoredMasks& assumed) {
  if (!target.is_table()) {
    const std::optional<sink::LastFileRun> last = sink::ReadLastFileRun(target.path);
    return last ? Binding(MasksOfRun(last->run).value_or(assumed)) : table::StoredMasks();
  }
  const std::optional<paimon::TableSchema> schema = StoreOf(fs, target.table).LatestSchema();
  return schema ? table::MasksOf(*schema) : table::StoredMasks();
}

void VisitStoredValues(FileSystem& fs, const sink::Destination& target,
                       const table::StoredMasks& masks, std::string_view strategy,
                       const Visit& visit) {
  std::vector<std::string> paths;
  for (const auto& [path, mask] : masks) {
    if (mask.strategy == strategy) paths.push_back(path);
  }
  if (paths.empty()) return;
  if (target.is_table()) return VisitTable(StoreOf(fs, target.table), paths, visit);
  VisitFiles(fs, target.path, paths,
             [&](const columnar::ArrayPtr& values) { return VisitText(values, visit); });
}

}  // namespace lakepact::pipeline
