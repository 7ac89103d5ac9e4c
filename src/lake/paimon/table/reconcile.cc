#include "lake/paimon/table/reconcile.h"

#include <arrow/array/concatenate.h>
#include <arrow/record_batch.h>
#include <fmt/format.h>
#include <algorithm>
#include <utility>

#include "formats/datafile/dictionary.h"
#include "formats/datafile/partitioner.h"
#include "lake/paimon/lsm/clock.h"
#include "lake/paimon/table/absent_marks.h"
#include "lake/paimon/table/arrival_order.h"
#include "lake/paimon/table/key_rows.h"
#include "lake/paimon/table/moves.h"
#include "lake/paimon/table/stored_versions.h"
#include "support/columnar/reorder.h"
#include "support/columnar/status.h"

namespace lakepact::table {
namespace {

constexpr int32_t kNone = StoredVersions::kNone;

// The changes to the keys of one batch.
class Fold {
 public:
  Fold(const KeyPlan& plan, std::span<const paimon::ManifestEntry> files, bool overwrite,
       const BatchPtr& rows)
      : plan_(plan),
        rows_(rows),
        kinds_(KindsOf(plan.layout, *rows)),
        positions_(NumbersOf(plan.layout, *rows)),
        absent_(plan, *rows),
        overwrite_(overwrite),
        stored_(FindStoredVersions(plan, NeedsLookup() ? files : files.first(0), *rows,
                                   absent_.columns())),
        order_(plan.changes.ValuesOf(*rows)),
        arrivals_(plan, *rows, stored_),
        providers_(absent_.columns().size()) {
    if (stored_.rows) stored_order_ = plan.changes.ValuesOf(*stored_.rows);
  }

  // Returns how many rows lost to the stored version.
  int64_t Apply(int32_t begin, int32_t end) {
    int32_t stored = stored_.current[begin];
    const bool is_live =
        stored != kNone && !lsm::IsRetraction(KindsOf(plan_.layout, *stored_.rows)[stored]);
    if (overwrite_ && (!is_live || plan_.changes.columns().empty())) stored = kNone;
    if (plan_.changes.columns().empty()) arrivals_.RequireOrdered(begin, end, stored);
    sources_.assign(providers_.size(), is_live && stored != kNone
                                           ? static_cast<int32_t>(rows_->num_rows()) + stored
                                           : kNone);
    int32_t winner = kNone;
    int64_t losers = 0;
    for (int32_t row = begin; row < end; ++row) {
      if (winner != kNone) {
        if (!Beats(row, order_, winner, arrivals_.IsAfter(row, winner))) continue;
      } else if (stored != kNone &&
                 !Beats(row, stored_order_, stored, arrivals_.IsAfterStored(row, begin))) {
        ++losers;
        continue;
      }
      winner = row;
      for (size_t i = 0; i < sources_.size(); ++i) {
        if (sources_[i] == kNone || !absent_.Lacks(row, absent_.columns()[i])) sources_[i] = row;
      }
      // A later row inherits nothing from a deleted one, whose columns are blank.
      if (lsm::IsRetraction(kinds_[row])) std::ranges::fill(sources_, kNone);
    }
    if (winner == kNone) return losers;
    if (stored != kNone) plan_.changes.RequireVisible(order_, winner, stored_order_, stored);
    Keep(winner, begin);
    return losers;
  }

  arrow::RecordBatchVector Finish() && {
    if (winners_.empty()) return {};
    BatchPtr rows = absent_.Unmarked(rows_);
    if (std::ssize(winners_) < rows->num_rows()) rows = TakeRows(*rows, winners_);
    for (size_t i = 0; i < providers_.size(); ++i) {
      if (providers_[i] == winners_) continue;
      const int column = absent_.columns()[i];
      rows =
          WithColumn(*rows, column, columnar::Reorder(*WrittenThenStored(column), providers_[i]));
    }
    // A row that has kept its stored time stays in that time's partition.
    if (!providers_.empty()) rows = plan_.binding.conformer.periods().Fill(rows);
    if (plan_.replays) rows = WithNumbers(plan_.layout, *rows, std::move(numbers_));
    if (!plan_.moves_keys()) return {rows};
    return PlaceAcrossPartitions(plan_, rows, stored_, stored_of_winners_);
  }

 private:
  bool NeedsLookup() const {
    const auto is_overtaken = [&](const Arrival& arrival) {
      // Only an overtaker from an earlier run can have stored rows. One from this run needs no
      // lookup.
      return std::ranges::any_of(arrival.overtakers, [&](const Arrival::Overtaker& each) {
        return each.first < plan_.arrivals.front().first;
      });
    };
    return plan_.moves_keys() ||
           (!overwrite_ && (plan_.replays || !plan_.changes.is_native() || absent_.any() ||
                            std::ranges::any_of(plan_.arrivals, is_overtaken)));
  }

  bool Beats(int32_t row, const ChangeOrder::Values& others, int32_t other, bool tie) const {
    const std::weak_ordering order = plan_.changes.Compare(order_, row, others, other);
    if (std::is_lt(order)) RequireOrderColumns(row);
    return std::is_eq(order) ? tie : std::is_gt(order);
  }

  // A null is older than any value, but an input without the column does not say that.
  void RequireOrderColumns(int32_t row) const {
    for (const int column : plan_.changes.columns()) {
      if (!absent_.Lacks(row, column)) continue;
      const Arrival* const arrival = plan_.ArrivalOf(positions_[row]);
      throw Error(codes::kChangeOrder,
                  fmt::format("{} lacks \"{}\", so nothing tells whether its rows are newer than "
                              "those that their keys have",
                              arrival != nullptr ? arrival->name : "the input",
                              plan_.binding.schema.fields[column].name),
                  "add the column to the data");
    }
  }

  void Keep(int32_t winner, int32_t first) {
    winners_.push_back(winner);
    stored_of_winners_.push_back(stored_.current[first]);
    for (size_t i = 0; i < sources_.size(); ++i) {
      providers_[i].push_back(sources_[i] == kNone ? winner : sources_[i]);
    }
    if (!plan_.replays) return;
    const int64_t least = stored_.highest_number[first] + 1;
    const bool is_clocked = plan_.ArrivalOf(positions_[winner])->first != 0;
    numbers_.push_back(is_clocked ? std::max(least, plan_.NumberOf(positions_[winner]))
                                  : lsm::ReadClock(least));
  }

  std::shared_ptr<arrow::Array> WrittenThenStored(int column) const {
    arrow::ArrayVector parts = {datafile::Decode(rows_->column(column))};
    if (!stored_.rows) return parts.front();
    parts.push_back(datafile::Decode(stored_.rows->column(column)));
    return columnar::Unwrap(arrow::Concatenate(parts));
  }

  const KeyPlan& plan_;
  BatchPtr rows_;
  std::span<const int8_t> kinds_;
  std::span<const int64_t> positions_;
  AbsentMarks absent_;
  // In an overwrite, a written key moves out of a partition that is not replaced, unless an
  // ordering column says that the row stored there is the newer.
  bool overwrite_;
  StoredVersions stored_;
  ChangeOrder::Values order_;
  ChangeOrder::Values stored_order_;
  ArrivalOrder arrivals_;

  // For each of the absent columns, the row of `WrittenThenStored` that has the key's value so far.
  std::vector<int32_t> sources_;
  // These have an entry for each key that changes.
  std::vector<int32_t> winners_;
  std::vector<int32_t> stored_of_winners_;
  std::vector<int64_t> numbers_;
  std::vector<std::vector<int32_t>> providers_;
};

}  // namespace

// Each chunk is held until the next one comes, and the last is settled in one piece. So a write of
// one chunk reads the stored rows only once.
arrow::RecordBatchVector Reconciler::Next(arrow::RecordBatchVector chunk) {
  BatchPtr rows = datafile::Join(std::move(chunk));
  if (!held_) {
    held_ = std::move(rows);
    return {};
  }
  const lsm::Keys earlier(*held_, plan_.whole_key);
  const int64_t end = earlier.Seek(0, lsm::Keys(*rows, plan_.whole_key), 0);
  const BatchPtr complete = held_->Slice(0, end);
  held_ = end == earlier.size() ? rows : datafile::Join({held_->Slice(end), rows});
  return Settle(complete);
}

arrow::RecordBatchVector Reconciler::Finish() {
  return held_ ? Settle(std::exchange(held_, nullptr)) : arrow::RecordBatchVector();
}

arrow::RecordBatchVector Reconciler::Settle(const BatchPtr& rows) {
  if (rows->num_rows() == 0) return {};
  Fold fold(plan_, files_, overwrite_, rows);
  const lsm::Keys keys(*rows, plan_.whole_key);
  for (int32_t begin = 0, end = 0; begin < keys.size(); begin = end) {
    while (end < keys.size() && std::is_eq(keys.Compare(begin, keys, end))) ++end;
    const int64_t losers = fold.Apply(begin, end);
    if (plan_.replays) rows_superseded_ += losers;
  }
  return std::move(fold).Finish();
}

}  // namespace lakepact::table
