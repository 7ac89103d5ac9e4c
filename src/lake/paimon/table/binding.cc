#include "lake/paimon/table/binding.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <utility>

#include "lake/paimon/commit.h"
#include "lake/paimon/lsm/compact.h"
#include "lake/paimon/lsm/layout.h"
#include "lake/paimon/table/column_rules.h"
#include "lake/paimon/table/columns.h"
#include "lake/paimon/table/evolution.h"
#include "lake/paimon/table/order_options.h"
#include "lake/paimon/table/partition_columns.h"
#include "lake/rows/change_order.h"
#include "lake/views/iceberg/stored_options.h"
#include "lake/views/publish.h"
#include "support/base/ids.h"
#include "support/io/path.h"
#include "support/secrets/secrets.h"

namespace lakepact::table {
namespace {

bool LosesPrecision(const DataType& given, const DataType& stored) {
  for (size_t i = 0; i < given.children.size(); ++i) {
    if (LosesPrecision(given.children[i].type, stored.children[i].type)) return true;
  }
  return stored.precision < given.precision;
}

paimon::TableSchema NewSchema(const Definition& definition, Diagnostics& findings) {
  paimon::Options options = definition.options;
  options.insert(definition.default_options.begin(), definition.default_options.end());
  paimon::TableSchema schema{
      .primary_keys = definition.primary_keys,
      .options = publish::ToStoredOptions(NewTableOptions(std::move(options), findings),
                                          !definition.primary_keys.empty()),
      .comment = definition.comment,
      .time_millis = NowMillis()};
  DefineColumns(definition.fields, schema);
  for (size_t i = 0; i < schema.fields.size(); ++i) {
    if (!LosesPrecision(definition.fields[i].type, schema.fields[i].type)) continue;
    findings.Add(
        {.code = codes::kUnsupported,
         .severity = Severity::kWarning,
         .message = fmt::format(
             "the column \"{}\" stores timestamps as microseconds, and will refuse finer values",
             schema.fields[i].name),
         .hint = "declare TIMESTAMP(6), or keep nanoseconds in a BIGINT"});
  }
  SetPartitions(definition.partition_keys, schema);
  // Java refuses to open a table whose per-column options name no column.
  for (const auto& [key, value] : schema.options) {
    const auto is_about = [&](const auto& field) {
      return key == fmt::format("fields.{}.stats-mode", field.name);
    };
    if (key.starts_with("fields.") && key.ends_with(".stats-mode") &&
        std::ranges::none_of(schema.fields, is_about)) {
      throw Error(codes::kInvalidArgument, fmt::format("the table option {} names no column", key));
    }
  }
  return schema;
}

void CheckSchema(const paimon::TableSchema& schema) {
  CheckDerivedPartitions(schema);
  paimon::CheckWritable(schema);
  CheckTypes(schema.fields);
  lsm::CheckCompactionOptions(schema.options);
  if (schema.primary_keys.empty()) return;
  const lsm::Layout layout(schema);
  const ChangeOrder order(NeutralSchema(schema), "");
}

void CheckFit(const Definition& definition, const paimon::TableSchema& schema,
              const Location& location) {
  std::vector<std::string> differences = FindDifferences(definition.fields, schema.fields);
  const PartitionColumns partitions = paimon::PartitionColumnsOf(schema);
  if (!definition.partition_keys.empty() &&
      !HasPartitions(partitions, schema.fields, definition.partition_keys)) {
    differences.push_back(fmt::format("the partition columns are ({}), but the table's are ({})",
                                      fmt::join(definition.partition_keys, ", "),
                                      fmt::join(TermsOf(partitions, schema.fields), ", ")));
  }
  if (!definition.primary_keys.empty() &&
      !std::ranges::is_permutation(definition.primary_keys, schema.primary_keys)) {
    differences.push_back(fmt::format("the primary key is ({}), but the table's is ({})",
                                      fmt::join(definition.primary_keys, ", "),
                                      fmt::join(schema.primary_keys, ", ")));
  }
  if (differences.empty()) return;
  throw Error(codes::kSchemaMismatch,
              fmt::format("the rows do not fit the table {}.{}: {}", location.database,
                          location.name, fmt::join(differences, "; ")),
              "make the contract match the table, or write to a new table; `lakepact table copy` "
              "changes a key or the partitioning");
}

void RefuseDerivedNames(const Definition& definition, const paimon::TableSchema& stored,
                        const Location& location) {
  for (const PartitionColumn& column : paimon::PartitionColumnsOf(stored)) {
    if (!column.is_derived() || !FindField(definition.fields, column.name)) continue;
    throw Error(codes::kSchemaMismatch,
                fmt::format("{}.{} fills \"{}\" itself, with the {} of \"{}\"", location.database,
                            location.name, column.name, NameOf(column.period), column.source),
                "take that column out of the contract, or give it another name");
  }
}

// The writer chose its check values by an earlier look at the table.
void RequireSameChecks(const paimon::TableSchema& stored, const Definition& definition,
                       const Location& location) {
  if (definition.remembered.empty()) return;
  for (const auto& [path, mask] : MasksOf(stored)) {
    const std::optional<Secret> secret = SecretOf(mask.strategy);
    const std::string given = secret ? StoredCheck(definition.remembered, *secret) : "";
    if (!secret || given.empty() || mask.check.empty() || given == mask.check) continue;
    throw Error(codes::kConflict,
                fmt::format("another writer has just given {}.{} its {}", location.database,
                            location.name, NameOf(*secret)),
                "run again");
  }
}

std::vector<std::string> MissingFolders(const paimon::Store& store) {
  std::vector<std::string> folders;
  if (!io::RemoteScheme(store.root()).empty()) return folders;
  for (std::string_view path = store.root(); !store.fs().Stat(path); path = io::Parent(path)) {
    folders.emplace_back(path);
  }
  return folders;
}

}  // namespace

void WarnOfIdZero(const paimon::TableSchema& schema, Diagnostics& findings) {
  const auto zero = std::ranges::find(schema.fields, 0, &DataField::id);
  if (zero == schema.fields.end() || !publish::HasView(schema.options)) return;
  findings.Add(
      {.code = codes::kFieldIdZero,
       .severity = Severity::kWarning,
       .message = fmt::format("the column \"{}\" has field id 0, which some Iceberg readers refuse",
                              zero->name),
       .hint = "a table that lakepact creates numbers its fields from 1"});
}

Binding Binding::Make(FileSystem& fs, const Location& location, Definition definition,
                      Diagnostics& findings) {
  const paimon::Store store(
      fs, paimon::TableRoot(io::Absolute(location.warehouse), location.database, location.name));
  CheckNames(definition.fields);
  for (const int key : ColumnIndexes(definition.fields, definition.primary_keys, "key column")) {
    definition.fields[key].type.nullable = false;
  }
  publish::ValidateOptions(definition.options);

  // In this order, since a racing creator stores the schema before the snapshot.
  const bool has_snapshot = store.LatestSnapshotId().has_value();
  const std::optional<paimon::TableSchema> stored = store.LatestSchema();
  if (has_snapshot && !stored) {
    throw Error(codes::kCorrupt, fmt::format("{} has snapshots but no schema", store.root()));
  }
  if (stored) RefuseDerivedNames(definition, *stored, location);
  const std::string order = SettleOrder(definition, stored);
  Evolution evolution{.schema = stored ? *stored : NewSchema(definition, findings)};
  if (!stored) RecordNotes(definition, evolution.schema);
  if (stored && definition.evolves) evolution = Evolve(*stored, definition, location, has_snapshot);
  if (stored) RequireSameChecks(*stored, definition, location);
  if (!order.empty() && AddOrder(order, location, evolution.schema)) {
    evolution.schema.id = stored->id + 1;
    evolution.notices.push_back({.code = codes::kSchemaEvolved,
                                 .severity = Severity::kInfo,
                                 .message = fmt::format("{}.{} now orders its changes by {}",
                                                        location.database, location.name, order)});
  }
  for (const auto& [key, value] : definition.remembered) {
    const bool is_changed = std::exchange(evolution.schema.options[key], value) != value;
    if (value.empty()) evolution.schema.options.erase(key);
    if (is_changed && stored) Succeed(*stored, evolution.schema);
  }
  const paimon::TableSchema& schema = evolution.schema;
  CheckSchema(schema);
  CheckFit(definition, schema, location);
  const paimon::Options write_options =
      stored ? MergeOptions(publish::ToUserOptions(schema.options, !schema.primary_keys.empty()),
                            definition.options, findings)
             : schema.options;
  const WriteSettings settings(write_options);
  publish::ValidateTable(fs, store.root(), schema.fields, schema.options);
  WarnOfIdZero(schema, findings);
  return {.store = store,
          .schema = schema,
          .is_new = !stored,
          .missing_folders = MissingFolders(store),
          .write_options = write_options,
          .settings = settings,
          .paths = paimon::DataPaths(store.root(), schema),
          .stats = paimon::StatsWriter(schema),
          .conformer = Conformer(std::move(definition.fields), schema.fields,
                                 paimon::PartitionColumnsOf(schema)),
          .evolution = std::move(evolution.notices)};
}

Binding Binding::Of(const paimon::Store& store, const paimon::TableSchema& schema) {
  CheckSchema(schema);
  return {.store = store,
          .schema = schema,
          .write_options = schema.options,
          .settings = WriteSettings(schema.options),
          .paths = paimon::DataPaths(store.root(), schema),
          .stats = paimon::StatsWriter(schema),
          .conformer = Conformer(schema.fields, schema.fields, paimon::PartitionColumnsOf(schema))};
}

void Binding::Give(std::vector<DataField> given) {
  conformer = Conformer(std::move(given), schema.fields, paimon::PartitionColumnsOf(schema));
}

}  // namespace lakepact::table
