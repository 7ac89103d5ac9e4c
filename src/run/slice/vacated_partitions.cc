#include "run/slice/vacated_partitions.h"

#include <fmt/format.h>
#include <algorithm>
#include <ranges>
#include <set>

#include "lake/paimon/binary_row.h"
#include "run/slice/key_increment.h"
#include "sinks/partitions/overwrite_record.h"
#include "support/base/text.h"

namespace lakepact::app {
namespace {

// Goes back through the target's runs, and finds out whose each stored partition is.
class Owners {
 public:
  Owners(const paimon::Store& store, const paimon::Snapshot& latest,
         std::vector<paimon::DataField> columns)
      : store_(store), columns_(std::move(columns)) {
    const std::vector<paimon::DataType> types(
        std::from_range, std::views::transform(columns_, &paimon::DataField::type));
    for (const paimon::ManifestEntry& entry : store.LiveEntries(latest)) {
      if (open_.contains(entry.partition)) continue;
      open_[entry.partition] = paimon::DeserializeRow(entry.partition, types);
    }
  }

  void ClaimAll() {
    while (!open_.empty()) Claim(open_.begin()->first);
  }

  // False if nothing tells which partitions the run wrote.
  bool ClaimWritten(const table::PastIntake& run) {
    if (const auto snapshot = store_.FindSnapshot(run.snapshot_id)) {
      for (const paimon::ManifestEntry& entry : store_.DeltaEntries(*snapshot)) {
        const bool has_rows = entry.file.delete_row_count != entry.file.row_count;
        if (entry.kind == paimon::FileKind::kAdd && has_rows) Claim(entry.partition);
      }
      return true;
    }
    for (const std::string& partition : ReplacedBy(run)) Claim(partition);
    return run.properties.contains(table::kOverwriteProperty);
  }

  // No earlier run has rows left in these.
  void ReleaseReplaced(const table::PastIntake& run) {
    for (const std::string& partition : ReplacedBy(run)) open_.erase(partition);
  }

  bool is_done() const { return open_.empty(); }
  const std::set<std::string>& claimed() const { return claimed_; }

 private:
  void Claim(const std::string& partition) {
    if (const auto found = open_.extract(partition)) {
      claimed_.insert(sink::DigestPartition(found.mapped(), columns_));
    }
  }

  std::vector<std::string> ReplacedBy(const table::PastIntake& run) const {
    std::vector<std::string> replaced;
    const auto record = sink::OverwriteRecord::Find(run.properties);
    for (const auto& [partition, values] : open_) {
      if (record && record->Replaced(values, columns_)) replaced.push_back(partition);
    }
    return replaced;
  }

  const paimon::Store& store_;
  std::vector<paimon::DataField> columns_;
  std::map<std::string, std::vector<Datum>> open_;
  std::set<std::string> claimed_;
};

}  // namespace

void VacateEarlierPartitions(IntakeContext& context, const source::TableSource& table) {
  const paimon::Store store(context.fs, context.intake.target);
  const std::optional<paimon::Snapshot> latest = store.LatestSnapshot();
  if (!latest || context.intake.replaces_all || !context.run.partition.empty()) return;
  const auto read_source = [&](const table::PastIntake& run) {
    return run.intake.table.location == EscapeInvalidUtf8(table.version().location);
  };
  Owners owners(store, *latest, paimon::PartitionFields(store.LatestSchema().value()));
  bool is_overwritten = false;
  for (const table::PastIntake& run : std::views::reverse(context.history.runs)) {
    if (owners.is_done()) break;
    if (!read_source(run)) {
      owners.ReleaseReplaced(run);
    } else if (owners.ClaimWritten(run)) {
      is_overwritten = is_overwritten || run.properties.contains(table::kOverwriteProperty);
    } else if (std::ranges::all_of(context.history.runs, read_source) && HasOnlyRowsOfRuns(store)) {
      owners.ClaimAll();
    } else if (!is_overwritten) {
      return context.findings.Add(
          {.code = codes::kSourceChanged,
           .message = fmt::format("{} has rows from elsewhere too, and the snapshots that tell "
                                  "which partitions came from {} have expired",
                                  context.plan.target.Name(), table.version().location),
           .hint = "overwrite once with --load-mode full, which replaces only the partitions that "
                   "get rows, and empty the source's others with `lakepact table delete`"});
    } else {
      break;
    }
  }
  context.slice.traits.vacated_partitions = context.notes.partitions.vacated = owners.claimed();
  if (owners.claimed().empty()) return;
  // For the rules that look at stored rows. The overwrite completes the record.
  sink::OverwriteRecord{.partitions = owners.claimed()}.AddTo(context.slice.properties);
}

}  // namespace lakepact::app
