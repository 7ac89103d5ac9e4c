#include "lake/scan/plan.h"

#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <map>
#include <mutex>
#include <utility>

#include "lake/paimon/lsm/delete_vectors.h"
#include "lakepact/diagnostic.h"
#include "support/base/text.h"

namespace lakepact::scan {

using paimon::DataFiles;
using paimon::ManifestEntry;
using Entries = std::vector<ManifestEntry>;

/// The delete vectors of one bucket, worked out when the first is asked for.
class BucketDeleteVectors {
 public:
  /// The rows of `pruned` are not read, but may supersede those of `read`.
  BucketDeleteVectors(Entries read, Entries pruned)
      : read_(std::move(read)), pruned_(std::move(pruned)) {}

  datafile::RowPositions Take(const DataFiles& files, const std::string& file_name) {
    const std::scoped_lock lock(mutex_);
    if (!vectors_)
      vectors_ = lsm::FindDeleteVectorsOf(files.store(), files.schema(), read_, pruned_);
    const auto node = vectors_->extract(file_name);
    return node ? std::move(node.mapped()) : datafile::RowPositions();
  }

 private:
  Entries read_;
  Entries pruned_;
  std::mutex mutex_;
  std::optional<lsm::DeleteVectors> vectors_;
};

namespace {

struct Feature {
  std::string_view name;
  std::string_view key;
  // The only value that leaves the feature off.
  std::string_view off;
};

constexpr auto kUnreadableFeatures = std::to_array<Feature>({
    {"data evolution", "data-evolution.enabled", "false"},
    {"a manifest format other than Avro", "manifest.format", "avro"},
    {"branches", "branch", "main"},
    {"a fallback branch", "scan.fallback-branch", ""},
    {"a primary branch", "scan.primary-branch", ""},
    {"chain tables", "chain-table.enabled", "false"},
    {"files clustered apart from the key", "pk-clustering-override", "false"},
    {"rows ordered by snapshot", "sequence.snapshot-ordering", "false"},
    {"a catalog's access control", "query-auth.enabled", "false"},
});

[[noreturn]] void Refuse(const paimon::Options& options, std::string_view feature,
                         std::string_view key, std::string hint = "read it with Java Paimon") {
  throw Error(codes::kUnsupported,
              fmt::format("cannot read a table with {} ({}={})", feature, key,
                          paimon::FindOption(options, key).value_or("")),
              std::move(hint));
}

bool IsOn(const paimon::Options& options, std::string_view key) {
  return paimon::BoolOption(options, key, false);
}

bool HasRetractions(const ManifestEntry& entry) { return entry.file.delete_row_count != 0; }

// Passes what `filter` does, going by the key alone.
Predicate OnKey(const Predicate& filter, const paimon::TableSchema& schema) {
  if (filter.op == Op::kAnd || filter.op == Op::kOr) {
    std::vector<Predicate> children;
    children.reserve(filter.children.size());
    for (const Predicate& child : filter.children) children.push_back(OnKey(child, schema));
    return Predicate::Join(filter.op, std::move(children));
  }
  const auto field = std::ranges::find(schema.fields, filter.field_id, &DataField::id);
  const bool on_key =
      field != schema.fields.end() && std::ranges::contains(schema.primary_keys, field->name);
  return on_key ? filter : Predicate();
}

class KeyTablePlanner {
 public:
  KeyTablePlanner(const DataFiles& files, const Predicate& filter)
      : files_(files),
        options_(files.schema().options),
        filter_(filter),
        key_filter_(OnKey(filter, files.schema())),
        engine_(AsciiLower(paimon::FindOption(options_, "merge-engine").value_or("deduplicate"))),
        merged_on_write_(engine_ == "first-row" || IsOn(options_, "deletion-vectors.enabled")) {}

  std::vector<PlannedFile> Plan(Entries live) const {
    std::map<std::pair<std::string, int>, Entries> buckets;
    for (ManifestEntry& entry : live) {
      // A file that has none of the wanted keys can be skipped: the rows that it supersedes fail
      // the filter anyway.
      if (IsHidden(entry) || !files_.PartitionMightMatch(entry, filter_) ||
          !files_.FileMightMatch(entry, key_filter_)) {
        continue;
      }
      buckets[{entry.partition, entry.bucket}].push_back(std::move(entry));
    }
    std::vector<PlannedFile> plan;
    for (auto& [place, bucket] : buckets) AddBucket(std::move(bucket), plan);
    return plan;
  }

 private:
  bool IsHidden(const ManifestEntry& entry) const {
    if (!merged_on_write_ || entry.file.level > 0) return false;
    constexpr std::string_view kKey = "deletion-vectors.merge-on-read";
    if (IsOn(options_, kKey)) Refuse(options_, "deletion vectors and unmerged files", kKey);
    return true;
  }

  bool NeedsMerge(const Entries& bucket) const {
    if (std::ranges::any_of(bucket, HasRetractions)) return true;
    if (merged_on_write_ || bucket.size() == 1) return false;
    return std::ranges::any_of(bucket, [&](const ManifestEntry& entry) {
      return entry.file.level == 0 || entry.file.level != bucket.front().file.level;
    });
  }

  void CheckMergeable(const Entries& bucket) const {
    const std::string hint = "compact it fully with Java Paimon first";
    if (engine_ != "deduplicate") {
      Refuse(options_, "unmerged files under another merge engine", "merge-engine", hint);
    }
    if (IsOn(options_, "primary-key.nullable")) {
      Refuse(options_, "unmerged files and null in its primary key", "primary-key.nullable", hint);
    }
    if (IsOn(options_, "ignore-delete") && std::ranges::any_of(bucket, HasRetractions)) {
      Refuse(options_, "stored deletes that it ignores", "ignore-delete", hint);
    }
  }

  void AddBucket(Entries bucket, std::vector<PlannedFile>& plan) const {
    const bool merge = NeedsMerge(bucket);
    if (merge) CheckMergeable(bucket);
    Entries read;
    Entries pruned;
    for (ManifestEntry& entry : bucket) {
      (files_.FileMightMatch(entry, filter_) ? read : pruned).push_back(std::move(entry));
    }
    const auto vectors =
        merge ? std::make_shared<BucketDeleteVectors>(read, std::move(pruned)) : nullptr;
    for (ManifestEntry& entry : read)
      plan.push_back({.entry = std::move(entry), .superseded = vectors});
  }

  const DataFiles& files_;
  const paimon::Options& options_;
  const Predicate& filter_;
  Predicate key_filter_;
  std::string engine_;
  /// Compaction leaves one row for each key above level 0, and readers wait for it.
  bool merged_on_write_;
};

}  // namespace

void CheckReadable(const paimon::TableSchema& schema) {
  const paimon::Options& options = schema.options;
  for (const Feature& feature : kUnreadableFeatures) {
    const std::optional<std::string> value = paimon::FindOption(options, feature.key);
    if (value && !EqualsIgnoreAsciiCase(*value, feature.off)) {
      Refuse(options, feature.name, feature.key);
    }
  }
  if (paimon::FindOption(options, "bucket") == "-2") Refuse(options, "postponed buckets", "bucket");
  const std::string type = AsciiLower(paimon::FindOption(options, "type").value_or("table"));
  if (type != "table" && type != "materialized-table") Refuse(options, "a special type", "type");
}

std::vector<PlannedFile> PlanFiles(const DataFiles& files, const paimon::Snapshot& snapshot,
                                   const Predicate& filter) {
  Entries live = files.store().LiveEntries(snapshot);
  std::vector<PlannedFile> plan;
  if (files.schema().primary_keys.empty()) {
    for (ManifestEntry& entry : live) {
      if (files.FileMightMatch(entry, filter)) plan.push_back({.entry = std::move(entry)});
    }
  } else {
    plan = KeyTablePlanner(files, filter).Plan(std::move(live));
  }
  if (!IsOn(files.schema().options, "deletion-vectors.enabled")) return plan;
  const auto vectors = paimon::FindVectors(files, snapshot);
  for (PlannedFile& file : plan) {
    const auto found = vectors.find(file.entry.file.file_name);
    if (found != vectors.end()) file.vector = found->second;
  }
  return plan;
}

std::shared_ptr<const datafile::RowPositions> TakeDeleteVector(const DataFiles& files,
                                                               const PlannedFile& file) {
  datafile::RowPositions positions;
  if (file.superseded) positions = file.superseded->Take(files, file.entry.file.file_name);
  if (file.vector) positions |= paimon::ReadVector(files.store().fs(), *file.vector);
  return positions.isEmpty() ? nullptr
                             : std::make_shared<datafile::RowPositions>(std::move(positions));
}

}  // namespace lakepact::scan
