#include "front/tables/table_write.h"

#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <ranges>

#include "check/cast/stored_field.h"
#include "check/infer/fields.h"
#include "check/masking/field_notes.h"
#include "check/masking/input_masks.h"
#include "check/masking/masks.h"
#include "contract/assets.h"
#include "contract/load.h"
#include "contract/masks.h"
#include "contract/partitions.h"
#include "contract/storage_type.h"
#include "formats/input/columns.h"
#include "front/tables/plain_slice.h"
#include "front/tables/real_condition.h"
#include "front/tables/stored_tests.h"
#include "lake/paimon/lsm/compact.h"
#include "lake/paimon/table/delete_rows.h"
#include "lake/paimon/table/options.h"
#include "lake/paimon/table/stored_masks.h"
#include "lake/paimon/table/warehouse.h"
#include "lake/rows/change_order.h"
#include "run/pass/columns.h"
#include "run/pass/plain_load.h"
#include "run/pass/plain_overwrite.h"
#include "run/plan/input_choice.h"
#include "run/plan/inputs.h"
#include "run/plan/strategy.h"
#include "run/plan/table_owner.h"
#include "schemas/paimon/column_list.h"
#include "sinks/all/connectors.h"
#include "sinks/all/source_masks.h"
#include "support/base/text.h"
#include "support/secrets/secrets.h"

namespace lakepact::app {
namespace {

using contract::Strategy;

void ApplyLayout(const TableLayout& layout, table::Definition& definition) {
  if (!layout.primary_key.empty()) definition.primary_keys = SplitNames(layout.primary_key);
  if (!layout.partition_by.empty()) definition.partition_keys = SplitNames(layout.partition_by);
  definition.options = layout.options;
}

std::vector<DataField> StoredFields(std::vector<contract::Field> fields, Diagnostics& findings) {
  std::vector<DataField> stored;
  for (contract::Field& field : fields) {
    contract::CompleteShape(field, findings);
    stored.push_back(contract::ToStoredField(field));
  }
  return stored;
}

std::vector<contract::Field> CastFields(const std::vector<DataField>& stored) {
  return {std::from_range, std::views::transform(stored, cast::CastField)};
}

// Inferred columns are all nullable, since later rows may have nulls where the first input had
// none.
void AllowNulls(std::vector<contract::Field>& fields) {
  for (contract::Field& field : fields) {
    field.nullable = true;
    field.description.clear();
    AllowNulls(field.type.children);
  }
}

std::vector<DataField> InferColumns(source::Source& source, const TextFlags& flags,
                                    const std::string& op_column,
                                    const std::vector<std::string>& stored, Diagnostics& findings) {
  std::vector<contract::Field> fields =
      infer::InferNewColumns(source, FormatOf(flags), stored, findings);
  std::erase_if(fields, [&](const contract::Field& field) {
    return (!op_column.empty() && source::FindColumn({field.stored_name()}, op_column)) ||
           source::IsDerivedColumn(source.inputs(), field.stored_name());
  });
  AllowNulls(fields);
  return StoredFields(std::move(fields), findings);
}

table::Definition DefineByContract(FileSystem& fs, const CreateRequest& request,
                                   Diagnostics& findings) {
  const auto contract = contract::Load(*request.contract, findings, fs);
  if (!contract || findings.has_errors()) return {};
  const contract::Asset* const asset = contract::ChooseAsset(*contract, request.asset, findings);
  if (asset == nullptr) return {};
  contract::ReportUnknownLabels(*asset, Severity::kError, findings);
  const bool has_key = DefaultStrategy(*asset, /*has_operations=*/false) == Strategy::kMerge;
  std::map<std::string, std::string> owner;
  if (const std::string& id = contract::IdOf(*contract); !id.empty()) {
    owner[table::kContractKey] = id;
  }
  return {.fields = StoredFields(asset->fields, findings),
          .partition_keys = contract::PartitionTerms(*asset),
          .comment = asset->description,
          .default_options = std::move(owner),
          .primary_keys = has_key ? asset->primary_key : std::vector<std::string>(),
          .notes = pipeline::NotesOf(asset->fields),
          .order_by = DeclaredOrder(*asset)};
}

table::Definition Define(FileSystem& fs, const CreateRequest& request, Diagnostics& findings) {
  const bool has_data = !request.sources.empty() || request.stream != nullptr;
  const std::array given = {!request.columns.empty(), has_data, request.contract != nullptr};
  if (std::ranges::count(given, true) != 1) {
    throw Error(codes::kInvalidArgument, "give exactly one of --columns, --from and --contract");
  }
  if (request.contract != nullptr) return DefineByContract(fs, request, findings);
  if (!has_data) return {.fields = paimon::ParseColumnList(request.columns)};
  const auto source = OpenLocations(
      fs, {.locations = request.sources, .stream = request.stream, .text = request.text},
      request.table.warehouse, findings);
  return {.fields = InferColumns(*source, request.text, "", {}, findings)};
}

Strategy ChooseStrategy(const WriteRequest& request,
                        const std::optional<paimon::TableSchema>& stored) {
  const bool has_key =
      !request.layout.primary_key.empty() || (stored && !stored->primary_keys.empty());
  const bool has_operations = !request.op_column.empty();
  const Strategy strategy =
      ParseStrategy(request.strategy)
          .value_or(has_key || has_operations ? Strategy::kMerge : Strategy::kAppend);
  if (strategy == Strategy::kScd2) {
    throw Error(codes::kUnsupported, "the strategy \"scd2\" is not supported without a contract",
                "use lakepact run");
  }
  CheckStrategy(strategy, stored.transform(paimon::NeutralSchema), Locate(request.table),
                has_operations);
  if (strategy == Strategy::kMerge && !has_key) {
    throw Error(codes::kInvalidArgument, "a merge into a new table needs a primary key",
                "name its columns with --primary-key");
  }
  if (strategy == Strategy::kAppend && has_key) {
    throw Error(codes::kInvalidArgument, "rows cannot be appended to a table with a primary key",
                "pass --strategy merge, or leave out --primary-key");
  }
  return strategy;
}

// What one attempt at the write infers from the rows. That takes a pass over the input, so it is
// done only after an attempt without it has shown the need.
struct Attempt {
  bool adds_columns = false;
  /// Infers types even for Parquet files, whose declared types are otherwise trusted.
  bool doubts_declared_types = false;
};

class TableWriter {
 public:
  TableWriter(FileSystem& fs, const WriteRequest& request,
              std::optional<paimon::TableSchema> stored, Strategy strategy, PlainSlice intake,
              Attempt attempt, Diagnostics& findings)
      : request_(request),
        findings_(findings),
        stored_(std::move(stored)),
        overwrite_(strategy == Strategy::kOverwrite),
        run_(std::move(intake.run)),
        source_(std::move(intake.source)),
        declared_(attempt.doubts_declared_types || (stored_ && !attempt.adds_columns)
                      ? nullptr
                      : source_->DeclaredTypes()),
        table_(sink::Open(fs, sink::TableAt(Locate(request.table)),
                          {.definition = WithMasks(fs, Definition(attempt.adds_columns))},
                          findings)) {}

  bool uses_declared_types() const { return declared_ != nullptr; }

  std::unique_ptr<source::Source> TakeSource() { return std::move(source_); }

  // Returns whether the run id had been committed before.
  bool Write(CommitReport& report, std::vector<pipeline::ReplacedPartition>& partitions) {
    if (findings_.has_errors()) return false;
    table::CommitOptions options{.run = run_};
    if (!run_.id.empty()) {
      const std::optional<table::CommittedRun> earlier = table_->FindRun(run_.id);
      if (earlier && earlier->run.fingerprint == options.run.fingerprint) {
        report.snapshot_id = earlier->snapshot_id;
        report.counts = {{"rows_read", ParseInt64(earlier->note).value_or(0)}};
        return true;
      }
    }
    const table::Schema& schema = table_->schema();
    const std::vector<DataField> given = table::WithoutDerived(schema.fields, schema.partitions);
    const table::WriteOptions writing{
        .memory_limit = request_.memory_limit / (schema.primary_keys.empty() ? 4 : 2),
        .partition = request_.partition,
        .overwrite = overwrite_,
        .may_lack_columns = pipeline::MayLackColumns(*source_, given)};
    const auto write = table::Write::Begin(table_->NewCommitter(writing, /*max_lanes=*/1), writing);
    pipeline::PlainOverwrite counted(*table_);
    const auto add = [&](const sink::BatchPtr& batch, const table::BatchRole& role) {
      write->Add(batch, role);
      if (overwrite_) counted.Count(*batch, role);
    };
    const int64_t rows =
        pipeline::LoadPlain(*source_,
                            {.fields = given,
                             .primary_keys = schema.primary_keys,
                             .partitions = schema.partitions,
                             .masked_fields = MaskedFields(),
                             .secrets = secrets_.get(),
                             .op_column = request_.op_column,
                             .order_columns = table::OrderColumns(schema.options),
                             .spelled_columns = table::SpelledOrderColumns(schema.options),
                             .spelling = FormatOf(request_.text),
                             .properties = &options.run.properties,
                             .progress = request_.progress,
                             .cancelled = request_.cancelled},
                            add, findings_);
    report.counts = {{"rows_read", rows}};
    if (!findings_.has_errors() && rows == 0 && overwrite_ && !request_.allow_empty) {
      findings_.Add({.code = codes::kInvalidArgument,
                     .message = "the input is empty, and an overwrite would erase rows",
                     .hint = "pass --allow-empty if that is meant"});
    }
    if (!findings_.has_errors() && overwrite_) {
      partitions = counted.Conclude(*write, request_.partition, request_.allow_shrink || rows == 0,
                                    source_->inputs(), options, findings_);
    }
    if (findings_.has_errors()) return false;
    options.note = fmt::to_string(rows);
    const table::CommitResult result = write->Commit(options);
    if (result.compaction_failure) findings_.Add(*result.compaction_failure);
    report.snapshot_id = result.snapshot_id;
    report.committed = !result.already_committed;
    if (report.committed) {
      for (const Diagnostic& notice : table_->evolution()) findings_.Add(notice);
    }
    return result.already_committed;
  }

 private:
  table::Definition Definition(bool adds_columns) {
    source::Source& sample = declared_ ? *declared_ : *source_;
    table::Definition definition{
        .fields = stored_
                      ? table::WithoutDerived(stored_->fields, paimon::PartitionColumnsOf(*stored_))
                      : InferColumns(sample, request_.text, request_.op_column, {}, findings_)};
    ApplyLayout(request_.layout, definition);
    if (!adds_columns) return definition;
    definition.evolves = true;
    std::vector<std::string> names;
    names.append_range((stored_ ? stored_->fields : definition.fields) |
                       std::views::transform(&DataField::name));
    definition.fields.append_range(
        InferColumns(sample, request_.text, request_.op_column, names, findings_));
    return definition;
  }

  // The table's masks. A column that holds no rows yet also takes the mask of the source's column
  // of the same name.
  table::StoredMasks MasksToApply(FileSystem& fs, const std::vector<DataField>& fields,
                                  const table::StoredMasks& source) const {
    table::StoredMasks masks = stored_ ? table::MasksOf(*stored_) : table::StoredMasks();
    if (source.empty()) return masks;
    const bool has_rows = stored_ && StoreAt(fs, Locate(request_.table)).LatestSnapshotId();
    for (const DataField& field : fields) {
      if (has_rows && FindField(stored_->fields, field.name)) continue;
      for (const auto& [path, mask] : source) {
        if (mask.binds && (path == field.name || table::IsInside(path, field.name))) {
          masks.emplace(path, mask);
        }
      }
    }
    return masks;
  }

  table::Definition WithMasks(FileSystem& fs, table::Definition definition) {
    const table::StoredMasks source = sink::MasksOfSource(fs, *source_);
    const table::StoredMasks masks = MasksToApply(fs, definition.fields, source);
    masked_ = {.fields = CastFields(definition.fields),
               .primary_key = stored_ ? stored_->primary_keys : definition.primary_keys};
    for (const table::PartitionColumn& column :
         stored_ ? paimon::PartitionColumnsOf(*stored_)
                 : table::PlanPartitions(definition.partition_keys, definition.fields)) {
      masked_.partition_by.push_back(column.source);
    }
    pipeline::AddMasks(masked_.fields, masks);
    Diagnostics conflicts;
    const table::StoredMasks held =
        pipeline::TakeInputMasks(masked_, {.source = source}, conflicts);
    pipeline::CheckMasks(masked_, conflicts);
    for (Diagnostic finding : conflicts.all()) {
      finding.hint = "`table write` applies the table's masks: choose others with `lakepact run`";
      findings_.Add(std::move(finding));
    }
    if (findings_.has_errors()) return definition;
    secrets_ = std::make_unique<pipeline::WriteSecrets>(fs, sink::TableAt(Locate(request_.table)),
                                                        masked_.fields, held);
    if (secrets_->masks().empty()) return definition;
    definition.evolves = true;
    definition.remembered = secrets_->options();
    table::FieldNotes& notes =
        definition.notes.emplace(pipeline::NotesOf(masked_.fields, secrets_->masks()));
    // Only a contract can tell a format that the table has not learnt.
    for (const auto& [path, mask] : masks) {
      if (!mask.format) notes[path].erase(table::kFormatNote);
    }
    return definition;
  }

  // With the types that the table has settled on.
  std::vector<contract::Field> MaskedFields() const {
    const paimon::TableSchema bound{.fields = table_->schema().fields,
                                    .options = table_->schema().options};
    if (secrets_->masks().empty() && !table::MasksOf(bound).empty()) {
      throw Error(codes::kConflict, "another writer has just masked a column of the table",
                  "run again");
    }
    std::vector<contract::Field> fields =
        CastFields(table::WithoutDerived(table_->schema().fields, table_->schema().partitions));
    pipeline::CopyMasks(masked_.fields, fields);
    return fields;
  }

  const WriteRequest& request_;
  Diagnostics& findings_;
  std::optional<paimon::TableSchema> stored_;
  bool overwrite_;
  table::RunIdentity run_;
  std::unique_ptr<source::Source> source_;
  std::unique_ptr<source::Source> declared_;
  // `WithMasks` fills these two.
  contract::Asset masked_;
  std::unique_ptr<pipeline::WriteSecrets> secrets_;
  std::unique_ptr<sink::Sink> table_;
};

table::RowSelection SelectAllOrStop(const RealCondition& condition, const std::string& name) {
  const auto matching = [&](const arrow::RecordBatch& rows) {
    RealCondition::Verdict verdict = condition.Test(rows);
    if (verdict.untested.empty()) return std::move(verdict.matching);
    throw Error(codes::kConditionNotApplied,
                fmt::format("the condition cannot be applied to some rows of {}: a value that it "
                            "reads was written under another mask or key",
                            name),
                "select the rows by another column");
  };
  return {.columns = condition.columns(), .pruning = condition.pruning(), .matching = matching};
}

// If the table has no check value of its salt, only its stored hashes can show that the salt is
// right. So this scans them, and selects nothing.
void RequireProvenSalt(const paimon::Store& store, const paimon::TableSchema& schema,
                       const RealCondition& condition) {
  const auto is_masked = [&](const std::string& path) { return condition.IsMasked(path); };
  if (!table::StoredCheck(schema.options, table::Secret::kSalt).empty() ||
      std::ranges::none_of(condition.parts().compared, is_masked)) {
    return;
  }
  const auto watch = [&](const arrow::RecordBatch& rows) {
    condition.Test(rows);
    return columnar::Rows();
  };
  table::DeleteRows(
      store, schema,
      {.columns = condition.columns(), .pruning = condition.pruning(), .matching = watch});
  condition.RequireProvenSalt();
}

}  // namespace

std::vector<std::string> SplitNames(const std::vector<std::string>& lists) {
  std::vector<std::string> names;
  for (const std::string& list : lists) {
    for (const std::string_view name : Split(list, ',')) names.emplace_back(Trim(name));
  }
  return names;
}

CommitReport CreateTable(FileSystem& fs, const CreateRequest& request, Diagnostics& findings) {
  const table::Location location = Locate(request.table);
  CommitReport report{.table = FullName(location)};
  table::Definition definition = Define(fs, request, findings);
  if (findings.has_errors()) return report;
  ApplyLayout(request.layout, definition);
  report.committed = !FindTable(fs, location) &&
                     table::Table::Bind(fs, location, std::move(definition), findings).Create();
  if (report.committed) return report;
  throw Error(codes::kAlreadyExists, fmt::format("the table {} exists already", report.table),
              "change it with `lakepact table alter`, or choose another name");
}

WriteReport WriteTable(FileSystem& fs, const WriteRequest& request, Diagnostics& findings) {
  const table::Location location = Locate(request.table);
  for (const auto& [key, value] : request.layout.options) table::RefuseMisspeltOption(key);
  WriteReport result;
  const auto write = [&](CommitReport& report) {
    std::unique_ptr<source::Source> opened;
    for (Attempt attempt;;) {
      Diagnostics said;
      std::optional<paimon::TableSchema> stored = FindTable(fs, location);
      const Strategy strategy = ChooseStrategy(request, stored);
      PlainSlice intake =
          OpenPlainSlice(fs, request, strategy,
                         !(stored ? stored->partition_keys : request.layout.partition_by).empty(),
                         said, std::move(opened));
      if (!intake.source) {
        result.already_committed = intake.taken_in.has_value();
        report.snapshot_id = intake.taken_in;
        report.counts = {{"rows_read", 0}};
        for (const Diagnostic& finding : said.all()) findings.Add(finding);
        return;
      }
      const source::Acknowledge acknowledge = std::move(intake.acknowledge);
      TableWriter writer(fs, request, std::move(stored), strategy, std::move(intake), attempt,
                         said);
      result.already_committed = writer.Write(report, result.partitions);
      if (acknowledge) {
        const bool is_taken = report.committed || result.already_committed;
        acknowledge(is_taken ? source::Taken::kAccepted : source::Taken::kNothing, said);
      }
      // A stream cannot be opened again, but its source keeps the rows.
      opened = request.stream != nullptr ? writer.TakeSource() : nullptr;
      const auto failed_with = [&](const Code& code) {
        return said.has_errors() && std::ranges::contains(said.all(), code, &Diagnostic::code);
      };
      if (!attempt.adds_columns && failed_with(codes::kUnknownColumn)) {
        attempt.adds_columns = true;
      } else if (writer.uses_declared_types() && failed_with(codes::kSchemaMismatch)) {
        attempt.doubts_declared_types = true;
      } else {
        for (const Diagnostic& finding : said.all()) findings.Add(finding);
        return;
      }
    }
  };
  result.commit = CommitAndMaintain(StoreAt(fs, location), FullName(location), write, findings);
  return result;
}

CommitReport DeleteFromTable(FileSystem& fs, const TableRef& table, const std::string& where,
                             Diagnostics& findings) {
  const paimon::Store store = OpenTable(fs, table);
  const paimon::TableSchema schema = store.LatestSchema().value();
  const std::string name = FullName(Locate(table));
  const sql::ConditionParts parts = WithoutStoredTests(sql::SplitCondition(where), schema);
  const RealCondition condition(store, schema, name, parts);
  RequireProvenSalt(store, schema, condition);
  const auto change = [&](CommitReport& report) {
    const table::DeleteResult result =
        table::DeleteRows(store, schema, SelectAllOrStop(condition, name));
    report.committed = result.snapshot_id.has_value();
    report.snapshot_id = result.snapshot_id;
    report.counts = {{"rows_deleted", result.rows}};
    if (result.snapshot_id) lsm::CompactAfterCommit(store, *result.snapshot_id, findings);
  };
  return CommitAndMaintain(store, name, change, findings);
}

}  // namespace lakepact::app
