#include "front/tables/erased_rows.h"

#include <arrow/record_batch.h>
#include <algorithm>
#include <atomic>
#include <numeric>
#include <utility>

#include "contract/personal_data.h"
#include "lake/paimon/table/columns.h"
#include "lake/paimon/table/runs.h"
#include "lake/paimon/table/stored_masks.h"
#include "lake/scan/table_scan.h"
#include "support/columnar/select.h"
#include "support/columnar/to_text.h"

namespace lakepact::app {
namespace {

constexpr size_t kMaxFingerprints = 100'000;

bool IsPlainNumber(const DataField& field) {
  using enum TypeRoot;
  const TypeRoot root = field.type.root;
  return (root == kTinyInt || root == kSmallInt || root == kInt || root == kBigInt) &&
         !contract::NamesPersonalData(field.name);
}

// A longer number may be that of a phone, a card or a passport, whatever its column is called.
bool AreShort(const std::vector<columnar::ArrayPtr>& numbers) {
  constexpr size_t kMostDigits = 8;
  return std::ranges::all_of(numbers, [](const columnar::ArrayPtr& column) {
    const auto is_long = [](std::string_view digits) { return digits.size() > kMostDigits; };
    return columnar::SelectBytes(*columnar::ToText(column), is_long).empty();
  });
}

// No input has a derived column, so its time stands for it.
std::vector<int> WithSourcesOfPeriods(const paimon::TableSchema& schema, std::vector<int> read) {
  for (const table::PartitionColumn& column : paimon::PartitionColumnsOf(schema)) {
    const std::vector<int> derived = table::ColumnIndexes(schema.fields, {column.name});
    if (!std::ranges::contains(read, derived.front())) continue;
    read = columnar::Union(columnar::Difference(read, derived),
                           table::ColumnIndexes(schema.fields, {column.source}));
  }
  return read;
}

std::vector<int> ChooseColumns(const paimon::TableSchema& schema, const std::vector<int>& read,
                               bool has_secret) {
  const auto is_fit = [&](int column) {
    const DataField& field = schema.fields[column];
    return has_secret ? !IsNested(field.type) : IsPlainNumber(field);
  };
  if (!read.empty() && std::ranges::all_of(read, is_fit)) return read;
  std::vector<int> key = table::ColumnIndexes(schema.fields, schema.primary_keys);
  std::ranges::sort(key);
  return std::ranges::all_of(key, is_fit) ? key : std::vector<int>();
}

}  // namespace

ErasedRows::ErasedRows(const paimon::TableSchema& schema, const RealCondition& condition)
    : schema_(schema), condition_(condition) {
  for (const table::Secret secret : {table::Secret::kKey, table::Secret::kSalt}) {
    if (std::string text = table::FindSecret(secret).value_or(""); !text.empty()) {
      secret_ = std::move(text);
      secret_kind_ = entry_.secret = secret;
    }
  }
  columns_ = ChooseColumns(schema, WithSourcesOfPeriods(schema, condition.columns()),
                           entry_.secret.has_value());
}

std::vector<int> ErasedRows::ColumnsToRead() const {
  return columnar::Union(condition_.columns(), columns_);
}

std::vector<columnar::ArrayPtr> ErasedRows::ValuesOf(const arrow::RecordBatch& rows,
                                                     const columnar::Rows& chosen) const {
  std::vector<columnar::ArrayPtr> values;
  values.reserve(columns_.size());
  for (const int column : columns_) {
    values.push_back(
        columnar::Take(columnar::Plain(rows.GetColumnByName(schema_.fields[column].name)), chosen));
  }
  return values;
}

void ErasedRows::Add(const RealCondition::Verdict& verdict, bool erases_untested) {
  columnar::Rows untested = erases_untested ? verdict.untested : columnar::Rows();
  const bool has_untested = !untested.empty();
  if (!verdict.keyed.empty()) has_keyed_rows_ = true;
  if (verdict.matching.empty() && !has_untested) return;
  // A null there stands for any value that could not be read.
  for (const int column : columns_) {
    const auto values = verdict.real->GetColumnByName(schema_.fields[column].name);
    untested = columnar::Difference(untested, columnar::NullRows(*columnar::Plain(values)));
  }
  const auto values = ValuesOf(*verdict.real, columnar::Union(verdict.matching, untested));
  const auto found =
      values.empty() ? std::vector<uint64_t>() : table::Fingerprints(values, secret_);
  const std::scoped_lock lock(mutex_);
  could_be_guessed_ |= !secret_kind_ && !AreShort(values);
  has_rows_ = true;
  entry_.erased_untested |= has_untested;
  if (fingerprints_.size() <= kMaxFingerprints) fingerprints_.insert_range(found);
}

// A key stays if only an older version of it, or a quarantined one, is erased.
bool ErasedRows::CoversOtherRows(const paimon::Store& store) const {
  if (columns_ == condition_.columns()) return false;
  scan::ScanOptions options;
  for (const int column : ColumnsToRead()) options.fields.push_back(schema_.fields[column]);
  std::atomic<bool> covers = false;
  const scan::TableScan table(store, schema_, store.LatestSnapshot());
  table.Start(std::move(options)).ForEach([&](const scan::ScanBatch& read) {
    const arrow::RecordBatch& rows = *read.batch.rows;
    columnar::Rows others(rows.num_rows());
    std::ranges::iota(others, 0);
    others = columnar::Difference(others, condition_.Test(rows).matching);
    if (std::ranges::any_of(table::Fingerprints(ValuesOf(rows, others), secret_),
                            [&](uint64_t each) { return fingerprints_.contains(each); })) {
      covers = true;
    }
  });
  return covers;
}

void ErasedRows::Store(const paimon::Store& store, std::vector<std::string> purged_with) {
  if (!has_rows_ || !table::RunLog(store).HasRecords()) return;
  entry_.snapshot_id = store.LatestSnapshotId().value_or(0);
  entry_.purged_with = std::move(purged_with);
  if (columns_.empty() || could_be_guessed_ || fingerprints_.size() > kMaxFingerprints ||
      CoversOtherRows(store)) {
    entry_.secret.reset();
    return table::AddPurgeEntry(store.fs(), store.root(), entry_);
  }
  table::StoredMasks masks = table::HeldMasks(schema_);
  for (const int column : columns_) {
    const DataField& field = schema_.fields[column];
    entry_.columns.push_back({field.id, masks[field.name].strategy});
  }
  if (entry_.secret) entry_.check = table::MakeCheck(secret_, store.root());
  entry_.fingerprints.assign_range(fingerprints_);
  table::AddPurgeEntry(store.fs(), store.root(), entry_);
}

void ErasedRows::StoreKeys(const paimon::Store& store, const KeySet& keys,
                           const std::vector<std::string>& purged_with) const {
  if (keys.empty() || !table::RunLog(store).HasRecords()) return;
  table::PurgeEntry entry{.snapshot_id = store.LatestSnapshotId().value_or(0),
                          .purged_with = purged_with};
  const bool is_safe =
      secret_kind_ || (std::ranges::all_of(keys.fields(), IsPlainNumber) && AreShort(keys.Texts()));
  if (!is_safe || keys.size() > kMaxFingerprints) {
    // An entry without columns stops a run that could bring back the rows which went for their key.
    if (has_keyed_rows_) table::AddPurgeEntry(store.fs(), store.root(), entry);
    return;
  }
  entry.secret = secret_kind_;
  table::StoredMasks masks = table::HeldMasks(schema_);
  for (const DataField& field : keys.fields()) {
    entry.columns.push_back({field.id, masks[field.name].strategy});
  }
  entry.fingerprints = table::Fingerprints(keys.Texts(), secret_);
  const auto is_stored = [&](uint64_t each) { return fingerprints_.contains(each); };
  if (entry.columns == entry_.columns && std::ranges::all_of(entry.fingerprints, is_stored)) return;
  if (entry.secret) entry.check = table::MakeCheck(secret_, store.root());
  table::AddPurgeEntry(store.fs(), store.root(), entry);
}

}  // namespace lakepact::app
