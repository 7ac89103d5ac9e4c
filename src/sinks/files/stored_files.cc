#include "sinks/files/stored_files.h"

#include <arrow/array/array_base.h>
#include <fmt/format.h>
#include <deque>
#include <utility>

#include "check/masking/field_notes.h"
#include "check/masking/mask_values.h"
#include "check/rules/sql_rules.h"
#include "contract/variables.h"
#include "lake/paimon/table/columns.h"
#include "lake/paimon/table/evolution.h"
#include "lake/rows/change_order.h"
#include "schemas/paimon/column_list.h"
#include "sinks/files/file_partitions.h"
#include "sinks/files/file_store.h"
#include "sources/files/files.h"
#include "support/columnar/select.h"

namespace lakepact::sink {
namespace {

// Null if there are no files, as in a partitioned target without rows.
std::unique_ptr<source::Source> OpenWritten(FileSystem& fs, const Destination& target) {
  if (!fs.Stat(target.path)) return nullptr;
  std::unique_ptr<source::Source> files;
  Diagnostics findings;
  try {
    files = source::OpenFiles(fs, {contract::EscapeGlob(target.path)}, findings,
                              {.fallback = formats::FormatNamed(target.connector->name),
                               .text = {.empty_rows = source::EmptyRows::kKept}});
  } catch (const Error& error) {
    if (error.code() != codes::kNotFound) throw;
    return nullptr;
  }
  for (const Diagnostic& finding : findings.all()) {
    if (finding.severity == Severity::kError) throw Error(finding);
  }
  return files;
}

void VisitFiles(FileSystem& fs, const Destination& target, const std::vector<std::string>& columns,
                const std::function<bool(const columnar::ArrayPtr&)>& visit) {
  const std::unique_ptr<source::Source> files = OpenWritten(fs, target);
  if (!files) return;
  const std::unique_ptr<source::Scan> scan = files->StartScan(columns);
  const std::unique_ptr<source::Scan::Reader> reader = scan->NewReader();
  for (source::Batch batch; reader->Next(batch);) {
    for (const columnar::ArrayPtr& column : batch.columns) {
      if (column && !visit(column)) return;
    }
  }
}

// Judges by the first values.
bool LooksMasked(FileSystem& fs, const Destination& target, const contract::Field& column) {
  constexpr int64_t kEnoughRows = 100'000;
  const bool gives_null =
      column.mask == contract::Mask::kNullify || column.type.kind != contract::TypeKind::kString;
  int64_t rows = 0;
  bool looks_masked = true;
  VisitFiles(fs, target, {column.stored_name()}, [&](const columnar::ArrayPtr& values) {
    const bool is_text = columnar::Plain(values)->type_id() == arrow::Type::STRING;
    const auto fits = [&](std::string_view value) {
      return value.empty() || (!gives_null && pipeline::IsResultOfMask(column, value));
    };
    looks_masked =
        is_text ? VisitTextValues(values, fits) : values->null_count() == values->length();
    rows += values->length();
    return looks_masked && rows < kEnoughRows;
  });
  return looks_masked;
}

// The masks of `fields`, without those whose stored values do not look masked. The masks of nested
// fields are not checked.
table::StoredMasks ApparentMasks(FileSystem& fs, const Destination& target,
                                 const std::vector<contract::Field>& fields) {
  table::StoredMasks masks = pipeline::MasksOf(fields);
  for (const contract::Field& field : fields) {
    if (field.mask != contract::Mask::kNone && !LooksMasked(fs, target, field)) {
      masks.erase(field.stored_name());
    }
  }
  return masks;
}

// `columns` has `name TYPE;` for each column. Names are not quoted, so a match may be only the
// start of a longer name, and the search then goes on.
std::optional<DataType> FindRecordedType(const std::string& columns, const std::string& name) {
  const std::string list = ";" + columns;
  const std::string start = fmt::format(";{} ", name);
  for (size_t at = list.find(start); at != std::string::npos; at = list.find(start, at + 1)) {
    const size_t begin = at + start.size();
    try {
      return paimon::ParseColumnList("c " + list.substr(begin, list.find(';', begin) - begin))
          .front()
          .type;
    } catch (const Error& error) {
      if (error.code() != codes::kInvalidArgument) throw;
    }
  }
  return std::nullopt;
}

// The field as a target's files spell it, whatever its source did.
contract::Field AsWritten(const contract::Field& field) {
  contract::Field written{.name = field.stored_name(), .type = field.type};
  for (contract::Field& child : written.type.children) child = AsWritten(child);
  return written;
}

// The rules read the files while the run holds their lock, so no other writer comes between.
class KeptInFiles final : public rules::KeptRows {
 public:
  KeptInFiles(FileSystem& fs, Destination target, Layout layout, const std::atomic<bool>* cancelled)
      : fs_(fs), target_(std::move(target)), layout_(std::move(layout)), cancelled_(cancelled) {}

  const Layout& layout() const override { return layout_; }
  bool MayHaveRows() override { return true; }
  bool Refresh() override { return false; }

  std::optional<sql::TableSource> Read(const std::vector<const contract::Field*>& columns,
                                       const Predicate&) override {
    std::unique_ptr<source::Source> opened = OpenWritten(fs_, target_);
    if (!opened) return std::nullopt;
    source::Source& files = *sources_.emplace_back(std::move(opened));
    std::vector<contract::Field>& fields = fields_.emplace_back();
    for (const contract::Field* column : columns) fields.push_back(AsWritten(*column));
    Diagnostics of_the_contract;
    return rules::AsTable(typed_.emplace_back(files, fields, cancelled_, of_the_contract));
  }

 private:
  FileSystem& fs_;
  Destination target_;
  Layout layout_;
  const std::atomic<bool>* cancelled_;
  std::vector<std::unique_ptr<source::Source>> sources_;
  std::deque<std::vector<contract::Field>> fields_;
  std::deque<cast::TypedSource> typed_;
};

// Nullopt if the run is older than that record.
std::optional<table::StoredMasks> MasksOfRun(const table::RunIdentity& run) {
  const auto found = run.properties.find(kMasksProperty);
  if (found == run.properties.end()) return std::nullopt;
  return table::ParseMasks(found->second);
}

class StoredFiles final : public StoredTarget {
 public:
  StoredFiles(FileSystem& fs, Destination target)
      : fs_(fs), target_(std::move(target)), last_(ReadLastFileRun(target_.path)) {
    if (!last_) return;
    memory_ = {
        .exists = true,
        .op_column = table::FindProperty(last_->run.properties, table::kOpColumn).value_or(""),
        .masks = MasksOfRun(last_->run)};
  }

  const Memory& memory() const override { return memory_; }

  table::PartitionColumns PartitionsUnder(const table::Definition& definition) const override {
    return PartitionFiles(fs_, target_.path, definition);
  }

  OrderColumns OrderUnder(const table::Definition& /*definition*/) const override {
    const auto column =
        last_ ? table::FindProperty(last_->run.properties, table::kOrderBy) : std::nullopt;
    return column ? OrderColumns{.all = {*column}} : OrderColumns();
  }

  std::map<std::string, DataType> FixedTypes(const Fields& fields) const override {
    if (!last_) return {};
    std::vector<DataField> columns;
    for (const contract::Field& field : fields) {
      if (std::optional<DataType> type = FindRecordedType(last_->columns, field.stored_name())) {
        columns.push_back({.name = field.stored_name(), .type = *std::move(type)});
      }
    }
    paimon::TableSchema schema;
    table::DefineColumns(std::move(columns), schema);
    return table::TypesThatCannotFollow(schema, DefinitionOf(fields));
  }

  // If their last run recorded no masks, their values must look masked.
  void RequireMasks(const Fields& fields) const override {
    if (!last_) return;
    const table::StoredMasks stored =
        memory_.masks ? memory_.BindingMasks() : ApparentMasks(fs_, target_, fields);
    const table::StoredMasks given = pipeline::MasksOf(fields);
    const std::string columns = ";" + last_->columns;
    std::vector<contract::Field> visited = fields;
    pipeline::VisitFields(visited, [&](const contract::Field& field, const std::string& name) {
      if (name == field.stored_name() && !columns.contains(fmt::format(";{} ", name))) return false;
      const std::string had = stored.contains(name) ? stored.at(name).strategy : "none";
      const std::string has = given.contains(name) ? given.at(name).strategy : "none";
      if (had == has || (has == "none" && field.mask_cause == contract::MaskCause::kNamed)) {
        return had == "none";
      }
      throw Error(codes::kSchemaMismatch,
                  fmt::format("the files at {} hold \"{}\" with the mask {}, and this run has {}",
                              target_.path, name, had, has),
                  "files cannot be masked in place: delete them and their quarantine, and load all "
                  "of the input again");
    });
  }

  void VisitText(const std::vector<std::string>& paths, const VisitValue& visit) const override {
    VisitFiles(fs_, target_, paths,
               [&](const columnar::ArrayPtr& values) { return VisitTextValues(values, visit); });
  }

  std::unique_ptr<rules::KeptRows> OpenKeptRows(KeptRowsOptions options) const override {
    return std::make_unique<KeptInFiles>(fs_, target_, std::move(options.layout),
                                         options.cancelled);
  }

 private:
  FileSystem& fs_;
  Destination target_;
  std::optional<LastFileRun> last_;
  Memory memory_;
};

}  // namespace

std::unique_ptr<StoredTarget> InspectFiles(FileSystem& fs, const Destination& destination) {
  return std::make_unique<StoredFiles>(fs, destination);
}

std::optional<table::StoredMasks> MasksOfFiles(const std::string& path) {
  return ReadLastFileRun(path).transform(
      [](const LastFileRun& last) { return MasksOfRun(last.run).value_or(table::StoredMasks()); });
}

}  // namespace lakepact::sink
