#include "pipeline/target_masks.h"

#include <arrow/array/array_base.h>
#include <arrow/record_batch.h>
#include <fmt/format.h>
#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "columnar/arrays.h"
#include "columnar/select.h"
#include "contract/variables.h"
#include "io/path.h"
#include "paimon/paths.h"
#include "pipeline/field_notes.h"
#include "scan/table_scan.h"
#include "source/files.h"
#include "table/columns.h"
#include "target/file_store.h"

namespace lakepact::pipeline {
namespace {

using Visit = std::function<bool(std::string_view)>;

paimon::Store StoreOf(FileSystem& fs, const table::Location& location) {
  return {fs,
          paimon::TableRoot(io::Absolute(location.warehouse), location.database, location.name)};
}

// Runs recorded only the list before targets had check values.
table::StoredMasks MasksOfRun(const table::RunIdentity& run) {
  if (const auto found = run.properties.find(kMasksProperty); found != run.properties.end()) {
    return table::ParseMasks(found->second);
  }
  table::StoredMasks masks;
  const std::string list = paimon::FindOption(run.properties, kMaskListProperty).value_or("");
  for (const std::string_view entry : Split(list, ',')) {
    const size_t equals = entry.rfind('=');
    if (equals == std::string_view::npos) continue;
    masks[std::string(entry.substr(0, equals))].strategy = entry.substr(equals + 1);
  }
  return masks;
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
                const Visit& visit) {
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
      if (column && !VisitText(column, visit)) return;
    }
  }
}

}  // namespace

std::optional<table::StoredMasks> MasksOfFiles(const std::string& path) {
  return target::ReadLastFileRun(path).transform(
      [](const target::LastFileRun& last) { return MasksOfRun(last.run); });
}

void RequireMasksOfFiles(const std::string& path, const std::vector<contract::Field>& fields) {
  const std::optional<target::LastFileRun> last = target::ReadLastFileRun(path);
  if (!last) return;
  const table::StoredMasks stored = Binding(MasksOfRun(last->run));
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

table::StoredMasks MasksOfTarget(FileSystem& fs, const target::Destination& target) {
  if (!target.is_table()) return Binding(MasksOfFiles(target.path).value_or(table::StoredMasks()));
  const std::optional<paimon::TableSchema> schema = StoreOf(fs, target.table).LatestSchema();
  return schema ? table::MasksOf(*schema) : table::StoredMasks();
}

void VisitStoredValues(FileSystem& fs, const target::Destination& target, std::string_view strategy,
                       const Visit& visit) {
  std::vector<std::string> paths;
  for (const auto& [path, mask] : MasksOfTarget(fs, target)) {
    if (mask.strategy == strategy) paths.push_back(path);
  }
  if (paths.empty()) return;
  target.is_table() ? VisitTable(StoreOf(fs, target.table), paths, visit)
                    : VisitFiles(fs, target.path, paths, visit);
}

}  // namespace lakepact::pipeline
