#include "run/pass/overwrite.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <ranges>
#include <utility>

#include "formats/input/name_order.h"
#include "run/pass/load.h"
#include "sinks/partitions/overwrite_record.h"
#include "sinks/partitions/partition_name.h"
#include "support/base/text.h"

namespace lakepact::pipeline {
namespace {

// Smaller tables and partitions may halve by chance.
constexpr int64_t kGuardedRows = 100;

bool Halves(int64_t before, int64_t after) { return before >= kGuardedRows && after * 2 <= before; }

std::string FirstFew(std::vector<std::string> items) {
  constexpr size_t kShown = 3;
  if (items.size() > kShown + 1) {
    items[kShown] = fmt::format("{} more partitions", items.size() - kShown);
    items.resize(kShown + 1);
  }
  return fmt::format("{}", fmt::join(items, ", and "));
}

std::string FromTo(std::string_view what, int64_t before, int64_t after) {
  return fmt::format("{} from {} rows to {}", what, fmt::group_digits(before),
                     fmt::group_digits(after));
}

}  // namespace

Overwrite::Overwrite(sink::Sink& sink, const std::map<std::string, std::string>& named,
                     PartitionCounts counts, const PartitionPlan& plan)
    : columns_(sink.schema().PartitionFields()),
      is_incremental_(plan.has_all_files != nullptr),
      stored_(sink.ListPartitions()),
      counts_(std::move(counts)) {
  if (!named.empty()) named_ = sink.ParsePartitions(named);
  if (columns_.empty()) Replace("");
  for (const auto& [key, count] : counts_) {
    if (count.accepted > 0) Replace(key);
  }
  for (const auto& [key, partition] : stored_) {
    if (named_ ? Matches(*named_, partition.values)
               : !plan.vacated.empty() &&
                     plan.vacated.contains(sink::DigestPartition(partition.values, columns_))) {
      Replace(key);
    }
  }
}

void Overwrite::Replace(const std::string& key) {
  if (changes_.contains(key)) return;
  Change& change = changes_[key];
  if (const auto stored = stored_.find(key); stored != stored_.end()) {
    change.rows.name = sink::NamePartition(stored->second.values, columns_);
    change.digest = sink::DigestPartition(stored->second.values, columns_);
    change.rows.rows_before = CountRows(stored->second);
  }
  if (const auto count = counts_.find(key); count != counts_.end()) {
    change.rows.name = count->second.name;
    change.digest = count->second.digest;
    change.rows.rows_after = change.accepted = count->second.accepted;
    change.rows.rows_quarantined = count->second.rejected;
  }
}

std::set<std::string> Overwrite::Digests() const {
  std::set<std::string> digests;
  for (const auto& [key, change] : changes_) digests.insert(change.digest);
  return digests;
}

bool Overwrite::replaces_rows() const {
  return std::ranges::any_of(changes_ | std::views::values,
                             [](const Change& change) { return change.rows.rows_before > 0; });
}

void Overwrite::CountWritten(const table::Transaction& write) {
  std::optional<std::map<std::string, int64_t>> written = write.RowsByPartition();
  if (!written) return;
  for (auto& [key, change] : changes_) change.rows.rows_after = (*written)[key];
}

std::vector<ReplacedPartition> Overwrite::Describe() const {
  std::vector<ReplacedPartition> partitions;
  partitions.reserve(changes_.size());
  for (const auto& [key, change] : changes_) partitions.push_back(change.rows);
  std::ranges::sort(partitions, source::IsNamedBefore, &ReplacedPartition::name);
  return partitions;
}

void Overwrite::ExplainBadShares(double limit, Diagnostics& findings) const {
  std::vector<std::string> above;
  for (const auto& [key, count] : counts_) {
    // A partition whose rows are all rejected would keep its old ones, as if it were current.
    const bool goes_stale = !named_ && !is_incremental_ && stored_.contains(key);
    if (count.rejected == 0 || (!changes_.contains(key) && !goes_stale)) continue;
    const double share = 100.0 * static_cast<double>(count.rejected) /
                         static_cast<double>(count.accepted + count.rejected);
    if (share > limit)
      above.push_back(fmt::format("{:.6g}% of the rows for {}", share, count.name));
  }
  if (above.empty()) return;
  findings.Add({.code = codes::kRunBlocked,
                .message = fmt::format("{} fail the contract, above the limit of {}%",
                                       FirstFew(std::move(above)), limit),
                .hint = "fix the data, or raise --max-quarantined"});
}

void Overwrite::ExplainShrinking(Diagnostics& findings) const {
  if (named_) return;
  std::vector<std::string> halved;
  for (const ReplacedPartition& each : Describe()) {
    if (!Halves(each.rows_before, each.rows_after)) continue;
    halved.push_back(
        FromTo(columns_.empty() ? "the table" : each.name, each.rows_before, each.rows_after));
  }
  if (halved.empty()) halved = HalvedTable();
  if (halved.empty()) return;
  findings.Add(
      {.code = codes::kRunBlocked,
       .message = "the overwrite would shrink " + FirstFew(std::move(halved)),
       .hint = fmt::format("check that the input is complete; if it is, pass --allow-shrink{}",
                           columns_.empty() ? "" : ", or name the partition with --partition")});
}

// Losses in many small partitions may together halve the table. The untouched partitions are
// counted only until they prove that it is not halved.
std::vector<std::string> Overwrite::HalvedTable() const {
  int64_t before = 0;
  int64_t lost = 0;
  for (const auto& [key, change] : changes_) {
    before += change.rows.rows_before;
    lost += change.rows.rows_before - change.rows.rows_after;
  }
  if (lost * 2 < kGuardedRows) return {};
  for (const auto& [key, partition] : stored_) {
    if (lost * 2 < before) return {};
    if (!changes_.contains(key)) before += CountRows(partition);
  }
  if (!Halves(before, before - lost)) return {};
  return {FromTo("the table", before, before - lost)};
}

void Overwrite::AddTo(table::CommitOptions& commit,
                      const std::vector<source::Input>& inputs) const {
  if (columns_.empty()) return;
  sink::OverwriteRecord record;
  if (named_) {
    std::vector<Datum> values;
    for (const std::optional<Datum>& value : *named_) {
      if (!value) record.open_columns.push_back(values.size());
      values.push_back(value.value_or(Datum()));
    }
    record.partitions = {sink::DigestPartition(values, columns_)};
  } else {
    record.partitions = Digests();
  }
  // A table's files have no digest, and are never read again to rebuild a partition.
  for (const auto& [key, count] : counts_) {
    for (const int input : count.inputs) {
      if (inputs[input].digest.empty()) continue;
      record.files[EscapeInvalidUtf8(inputs[input].location)].insert(count.digest);
    }
  }
  record.AddTo(commit.run.properties);

  for (const auto& [key, change] : changes_) {
    if (change.accepted > 0 || named_) continue;
    commit.emptied.push_back(stored_.at(key).values);
  }
}

}  // namespace lakepact::pipeline
