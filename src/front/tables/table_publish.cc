#include "front/tables/table_publish.h"

#include <fmt/format.h>

#include "lake/paimon/table/binding.h"
#include "lake/views/iceberg/stored_options.h"
#include "lake/views/publish.h"
#include "support/base/ids.h"

namespace lakepact::app {
namespace {

/// Nullopt if the table has these options and a view already.
std::optional<paimon::TableSchema> WithViewOptions(paimon::TableSchema schema,
                                                   const paimon::Options& given) {
  const bool has_key = !schema.primary_keys.empty();
  const paimon::Options current = publish::ToUserOptions(schema.options, has_key);
  paimon::Options wanted = current;
  if (!publish::HasView(current)) {
    wanted["metadata.iceberg.storage"] = "hadoop-catalog";
    publish::ChooseManifestCodec(wanted);
  }
  for (const auto& [key, value] : publish::ToUserOptions(given, /*has_primary_key=*/false)) {
    if (!key.starts_with(publish::kUserPrefix) && key != publish::kFreshnessKey) {
      throw Error(codes::kInvalidArgument,
                  fmt::format("{:?} is not an option of the Iceberg view", key),
                  "set other options with: lakepact table alter");
    }
    wanted[key] = value;
  }
  if (wanted == current) return std::nullopt;
  schema.options = publish::ToStoredOptions(wanted, has_key);
  ++schema.id;
  schema.time_millis = NowMillis();
  return schema;
}

/// Returns whether the options changed.
bool StoreOptions(const paimon::Store& store, const paimon::Options& given) {
  for (;;) {
    const paimon::TableSchema current = store.LatestSchema().value();
    const std::optional<paimon::TableSchema> next = WithViewOptions(current, given);
    publish::ValidateChange(store.fs(), store.root(), next.value_or(current));
    if (!next) return false;
    if (store.fs().PutIfAbsent(store.SchemaPath(next->id), paimon::SerializeSchema(*next))) {
      return true;
    }
  }
}

}  // namespace

CommitReport PublishTable(FileSystem& fs, const TableRef& ref, const paimon::Options& options,
                          Diagnostics& findings) {
  for (const auto& [key, value] : options) table::RefuseMisspeltOption(key);
  const paimon::Store store = OpenTable(fs, ref);
  const bool changed = StoreOptions(store, options);
  const paimon::TableSchema schema = store.LatestSchema().value();
  table::WarnOfIdZero(schema, findings);
  return CommitAndPublish(
      store, FullName(Locate(ref)), [&](CommitReport& report) { report.committed = changed; },
      findings);
}

}  // namespace lakepact::app
