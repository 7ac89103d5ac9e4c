#include "lake/views/iceberg/rule.h"

#include <fmt/format.h>
#include <algorithm>
#include <array>

#include "lake/paimon/lsm/kept_deletes.h"
#include "lakepact/diagnostic.h"
#include "support/base/text.h"

namespace lakepact::publish {
namespace {

constexpr const char* kByKeysAlone = "keys";
constexpr const char* kUseCompaction =
    "set lakepact.iceberg.freshness=compaction to show the table as of its last full compaction";

int TopLevel(const paimon::Options& options) {
  const int trigger =
      paimon::IntOption(options, "num-sorted-run.compaction-trigger", 5, 1, 1 << 20);
  return paimon::IntOption(options, "num-levels", trigger + 1, 2) - 1;
}

bool IgnoresRetractions(const paimon::Options& options) {
  return std::ranges::any_of(
      std::array{"ignore-delete", "deduplicate.ignore-delete"},
      [&](const char* key) { return paimon::BoolOption(options, key, false); });
}

void RefuseNullKeys(const paimon::Options& options) {
  if (!paimon::BoolOption(options, "primary-key.nullable", false)) return;
  throw Error(codes::kUnsupported,
              "an exact Iceberg view with primary-key.nullable=true is not supported",
              kUseCompaction);
}

}  // namespace

Rule::Rule(const paimon::TableSchema& schema, const ViewOptions& options) {
  const paimon::Options& table = schema.options;
  const bool has_key = !schema.primary_keys.empty();
  const std::string engine = paimon::FindOption(table, "merge-engine").value_or("deduplicate");
  if (!options.exact) {
    if (!has_key) return;
    min_level_ = TopLevel(table);
    name_ = fmt::format("level {}", min_level_);
  } else if (paimon::BoolOption(table, "deletion-vectors.enabled", false)) {
    deletes_ = Deletes::kVectors;
    min_level_ = has_key ? 1 : 0;
    name_ = "vectors";
  } else if (!has_key) {
    name_ = "all";
  } else if (EqualsIgnoreAsciiCase(engine, "first-row")) {
    min_level_ = 1;
    name_ = "first row";
  } else if (EqualsIgnoreAsciiCase(engine, "deduplicate")) {
    RefuseNullKeys(table);
    deletes_ = Deletes::kKeys;
    compaction_expires_rows_ = table.contains("record-level.expire-time");
    ignores_retractions_ = IgnoresRetractions(table);
    name_ = kByKeysAlone;
    for (const char* key : {"sequence.field", "sequence.field.sort-order"}) {
      if (const auto value = paimon::FindOption(table, key)) name_ += " " + *value;
    }
  } else {
    throw Error(codes::kUnsupported,
                fmt::format("an exact Iceberg view with merge-engine={} is not supported: a merged "
                            "row may be in no file",
                            engine),
                kUseCompaction);
  }
}

bool Rule::Shows(const paimon::ManifestEntry& entry) const {
  if (ignores_retractions_ && entry.file.delete_row_count > 0) {
    throw Error(codes::kUnsupported,
                fmt::format("an exact Iceberg view with ignore-delete is not supported while {} "
                            "holds retractions",
                            entry.file.file_name),
                kUseCompaction);
  }
  // Kept deletes hide no row that was committed before them, and hide a later one only under
  // `sequence.field`.
  if (name_ == kByKeysAlone && lsm::HoldsKeptDeletes(entry.file)) return false;
  // A negative bucket holds postponed rows, which Paimon's readers do not see either.
  return entry.bucket >= 0 && entry.file.level >= min_level_;
}

}  // namespace lakepact::publish
