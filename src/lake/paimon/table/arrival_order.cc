#include "lake/paimon/table/arrival_order.h"

#include <fmt/format.h>
#include <utility>

#include "lake/paimon/table/key_rows.h"
#include "lake/paimon/table/reader_holds.h"

namespace lakepact::table {

ArrivalOrder::ArrivalOrder(const KeyPlan& plan, const arrow::RecordBatch& rows,
                           const StoredVersions& stored)
    : plan_(plan), rows_(rows), positions_(NumbersOf(plan.layout, rows)), stored_(stored) {}

bool ArrivalOrder::IsAfter(int32_t row, int32_t earlier) const {
  if (!plan_.replays || plan_.ArrivalOf(positions_[earlier])->first == 0) return true;
  return plan_.NumberOf(positions_[row]) >= plan_.NumberOf(positions_[earlier]);
}

bool ArrivalOrder::IsAfterStored(int32_t row, int32_t first) {
  const Arrival* const arrival = plan_.ArrivalOf(positions_[row]);
  if (arrival == nullptr) return true;
  const int64_t stored = NumbersOf(plan_.layout, *stored_.rows)[stored_.current[first]];
  if (FindOvertaker(*arrival, stored) != nullptr) return false;
  if (!plan_.replays) return true;
  if (arrival->first == 0) return IsUnchangedSince(arrival->snapshot_id, first);
  return plan_.NumberOf(positions_[row]) >= stored;
}

bool ArrivalOrder::IsUnchangedSince(int64_t snapshot_id, int32_t first) {
  const auto [entry, is_new] = past_.try_emplace(snapshot_id);
  std::optional<StoredVersions>& past = entry->second;
  const paimon::Store& store = plan_.binding.store;
  if (const auto snapshot = is_new ? FindKeptSnapshot(store, snapshot_id) : std::nullopt) {
    past = FindStoredVersions(plan_, store.LiveEntries(*snapshot), rows_, {});
  }
  const auto version = [&](const StoredVersions& found) {
    const int32_t row = found.current[first];
    return std::pair(NumbersOf(plan_.layout, *found.rows)[row],
                     KindsOf(plan_.layout, *found.rows)[row]);
  };
  return past && past->current[first] != StoredVersions::kNone &&
         version(*past) == version(stored_);
}

void ArrivalOrder::RequireOrdered(int32_t begin, int32_t end, int32_t stored) const {
  if (plan_.arrivals.empty()) return;
  FileOrderCheck check(
      stored == StoredVersions::kNone ? 0 : NumbersOf(plan_.layout, *stored_.rows)[stored]);
  for (int32_t row = begin; row < end; ++row) check.Next(*plan_.ArrivalOf(positions_[row]));
}

}  // namespace lakepact::table
