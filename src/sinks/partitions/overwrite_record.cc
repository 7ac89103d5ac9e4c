#include "sinks/partitions/overwrite_record.h"

#include <nlohmann/json.hpp>

#include "formats/input/fingerprint.h"
#include "lake/journal/run.h"
#include "lake/paimon/binary_row.h"
#include "schemas/paimon/json_file.h"
#include "support/base/json.h"

namespace lakepact::sink {
namespace {

OverwriteRecord FromJson(const Json& json) {
  OverwriteRecord record;
  json.at("partitions").get_to(record.partitions);
  json.at("openColumns").get_to(record.open_columns);
  json.at("files").get_to(record.files);
  return record;
}

}  // namespace

std::string DigestPartition(std::span<const Datum> values, std::span<const DataField> columns) {
  std::vector<DataType> types;
  types.reserve(columns.size());
  for (const DataField& column : columns) types.push_back(column.type);
  return source::DigestText(paimon::SerializeRow(values, types));
}

std::optional<OverwriteRecord> OverwriteRecord::Find(
    const std::map<std::string, std::string>& properties) {
  return Parse(table::FindProperty(properties, table::kOverwriteProperty).value_or(""));
}

std::optional<OverwriteRecord> OverwriteRecord::Parse(const std::string& text) {
  if (text.empty()) return std::nullopt;
  return paimon::ReadJsonFile(text, "the record of an overwrite", FromJson);
}

void OverwriteRecord::AddTo(std::map<std::string, std::string>& properties) const {
  const Json json = {{"partitions", partitions}, {"openColumns", open_columns}, {"files", files}};
  properties[table::kOverwriteProperty] = ExactJsonText(json);
}

bool OverwriteRecord::Replaced(std::vector<Datum> values,
                               std::span<const DataField> columns) const {
  for (const size_t column : open_columns) values.at(column) = Datum();
  return partitions.contains(DigestPartition(values, columns));
}

}  // namespace lakepact::sink
