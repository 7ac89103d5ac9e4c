#include "sources/checkpoint/past_run.h"

namespace lakepact::source {
namespace {

constexpr const char* kEmptyRowsProperty = "lakepact.empty-rows";
constexpr const char* kNumberColumnsProperty = "lakepact.number-columns";
constexpr const char* kOpColumnProperty = "lakepact.op-column";
constexpr const char* kRecordRulesProperty = "lakepact.records";
constexpr const char* kSheetsProperty = "lakepact.sheets";
constexpr const char* kTextFlagsProperty = "lakepact.text-flags";

}  // namespace

std::optional<ReadSettings> ReadSettings::Find(
    const std::map<std::string, std::string>& properties) {
  const auto find = [&](const char* key) { return table::FindProperty(properties, key); };
  if (!find(kRecordRulesProperty)) return std::nullopt;
  return ReadSettings{.text_flags = find(kTextFlagsProperty).value_or(""),
                      .empty_rows = find(kEmptyRowsProperty).value_or(""),
                      .record_rules = find(kRecordRulesProperty).value_or(""),
                      .sheets = find(kSheetsProperty).value_or(""),
                      .op_column = find(kOpColumnProperty),
                      .number_columns = find(kNumberColumnsProperty).value_or(""),
                      .decimal_mark = find(table::kDecimalProperty).value_or("")};
}

void ReadSettings::AddTo(std::map<std::string, std::string>& properties) const {
  if (!text_flags.empty()) properties[kTextFlagsProperty] = text_flags;
  properties[kEmptyRowsProperty] = empty_rows;
  properties[kRecordRulesProperty] = record_rules;
  if (!sheets.empty()) properties[kSheetsProperty] = sheets;
  if (op_column) properties[kOpColumnProperty] = *op_column;
  if (!number_columns.empty()) properties[kNumberColumnsProperty] = number_columns;
}

std::optional<PastRun> PastRun::Of(const table::CommittedRun& committed) {
  const std::map<std::string, std::string>& properties = committed.run.properties;
  const auto intake = properties.find(table::kIntakeProperty);
  if (intake == properties.end()) return std::nullopt;
  return PastRun{
      .run_id = committed.run.id,
      .snapshot_id = committed.snapshot_id,
      .fingerprint = committed.run.fingerprint,
      .has_contract = properties.contains(table::kContractKey),
      .intake = ParseIntake(intake->second),
      .settings = ReadSettings::Find(properties),
      .overwrite = table::FindProperty(properties, table::kOverwriteProperty).value_or("")};
}

}  // namespace lakepact::source
