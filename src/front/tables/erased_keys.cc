#include "front/tables/erased_keys.h"

#include <arrow/array.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <map>
#include <ranges>
#include <tuple>
#include <utility>

#include "check/masking/mask_values.h"
#include "front/tables/real_condition.h"
#include "lake/paimon/table/stored_masks.h"
#include "lake/paimon/upkeep/purge.h"
#include "sources/tables/table_formats.h"
#include "support/base/text.h"
#include "support/columnar/status.h"
#include "support/secrets/secrets.h"

namespace lakepact::app {
namespace {

// Two check values of one salt differ unless one was copied, so only the salt itself can show that
// they agree. A table without one was hashed before it was copied, since masking stores it.
bool GiveSameValues(const table::StoredMask& a, const table::StoredMask& b) {
  if (a.strategy != b.strategy) return false;
  if (a.strategy.empty()) return true;
  if (a.strategy != "hash") return a == b;
  if (a.check.empty() || b.check.empty() || a.check == b.check) return true;
  const std::string salt = table::FindSecret(table::Secret::kSalt).value_or("");
  return table::MatchesCheck(a.check, salt) && table::MatchesCheck(b.check, salt);
}

[[noreturn]] void RefuseUnlikeKeys(const ErasedKeys& other) {
  throw Error(
      codes::kPurgeIncomplete,
      fmt::format("it shares rows with {}, but the keys that leave that table cannot be found "
                  "here, since ({}) differs in name, type, mask or salt",
                  other.table,
                  fmt::join(std::views::transform(other.keys->fields(), &DataField::name), ", ")),
      fmt::format("make those columns alike or drop one of the two tables, and repeat the command; "
                  "or purge this table alone by the person's key, and then {} in the same way",
                  other.table));
}

// The live rows that came after the snapshot `since`, or all of them if the history does not tell.
std::unique_ptr<source::TableSource> OpenRowsAfter(const paimon::Store& store, int64_t since) {
  auto table = source::OpenPaimonSource(store.fs(), store.root());
  const source::TableVersion earlier{.snapshot_id = since};
  if (!table->key().empty()) {
    source::RecordedChanges changes = table->FindChangesSince(earlier);
    if (changes.known) table->SetFiles(std::move(changes.upserts));
  } else if (table->KeepAppendedSince(earlier, {}).continuity != table::Continuity::kAppended) {
    table = source::OpenPaimonSource(store.fs(), store.root());
    table->SortByArrival();
  }
  return table;
}

// The keys whose newest row came after the snapshot `since` and is not selected, by their names.
std::vector<std::string> FindKeysThatMovedOn(const paimon::Store& store,
                                             const paimon::TableSchema& schema,
                                             const RealCondition* condition, const KeySet& keys,
                                             int64_t since) {
  const std::unique_ptr<source::TableSource> table = OpenRowsAfter(store, since);
  if (!table->has_files()) return {};
  std::vector names(std::from_range, std::views::transform(keys.fields(), &DataField::name));
  for (const int column : condition != nullptr ? condition->columns() : std::vector<int>()) {
    const std::string& name = schema.fields[column].name;
    if (!std::ranges::contains(names, name)) names.push_back(name);
  }
  // The input, the row, and whether it stays. The rows of a key table are in no order, so there one
  // that stays outranks the others.
  using Rank = std::tuple<int, int64_t, bool>;
  std::map<std::string, Rank> newest;
  const std::unique_ptr<source::Scan> scan = table->StartScan(names);
  const std::unique_ptr<source::Scan::Reader> reader = scan->NewReader();
  for (source::Batch batch; reader->Next(batch); batch = {}) {
    arrow::FieldVector fields;
    fields.reserve(names.size());
    for (const auto& [name, values] : std::views::zip(names, batch.columns)) {
      values = columnar::Plain(values);
      fields.push_back(arrow::field(name, values->type()));
    }
    const auto rows = arrow::RecordBatch::Make(arrow::schema(fields), batch.rows, batch.columns);
    const columnar::Rows found = keys.Find(*rows);
    if (found.empty()) continue;
    RealCondition::Verdict verdict;
    if (condition != nullptr) verdict = condition->Test(*rows);
    for (const auto& [row, name] : std::views::zip(found, keys.NamesOf(*rows, found))) {
      const bool stays = !std::ranges::binary_search(verdict.matching, row);
      const Rank rank =
          table->key().empty() ? Rank(batch.input, batch.RowNumber(row), stays) : Rank(0, 0, stays);
      newest[name] = std::max(newest[name], rank);
    }
  }
  std::erase_if(newest, [](const auto& entry) { return !std::get<bool>(entry.second); });
  return {std::from_range, std::views::keys(newest)};
}

}  // namespace

std::vector<DataField> SameColumns(const paimon::TableSchema& schema,
                                   const std::vector<DataField>& key) {
  std::vector<DataField> same;
  for (const DataField& field : key) {
    const auto own = std::ranges::find(schema.fields, field.name, &DataField::name);
    if (own == schema.fields.end() || own->type.root != field.type.root) return {};
    same.push_back(*own);
  }
  return same;
}

std::vector<table::StoredMask> MasksOfKey(const paimon::Store& store,
                                          const paimon::TableSchema& schema,
                                          const std::vector<DataField>& key) {
  std::vector<table::StoredMask> found(key.size());
  for (int64_t id = schema.id; id >= 0 && !key.empty(); --id) {
    if (id < schema.id && !store.fs().Stat(store.SchemaPath(id))) continue;
    const paimon::TableSchema then = id == schema.id ? schema : store.ReadSchema(id);
    table::StoredMasks masks = table::HeldMasks(then);
    for (const auto& [field, mask] : std::views::zip(key, found)) {
      const auto named = std::ranges::find(then.fields, field.id, &DataField::id);
      if (!mask.strategy.empty() || named == then.fields.end()) continue;
      const table::StoredMask& had = masks[named->name];
      // Taking a mask off cannot undo a hash.
      if (id < schema.id && had.strategy != "hash") continue;
      mask = had;
      mask.binds = had.binds && id == schema.id;
    }
  }
  return found;
}

KeySet FitKeysOfCopy(const paimon::Store& store, const paimon::TableSchema& schema,
                     const RealCondition* condition, const ErasedKeys& copy) {
  std::vector<DataField> same = SameColumns(schema, copy.keys->fields());
  if (same.empty() ||
      !std::ranges::equal(MasksOfKey(store, schema, same), copy.masks, GiveSameValues)) {
    RefuseUnlikeKeys(copy);
  }
  KeySet keys = copy.keys->For(std::move(same));
  if (!copy.behind_since) return keys;
  const std::vector<std::string> newer =
      FindKeysThatMovedOn(store, schema, condition, keys, *copy.behind_since);
  if (condition == nullptr && !newer.empty()) {
    throw Error(codes::kPurgeIncomplete,
                fmt::format("it has newer rows of {} that the condition selects in its copy {}, "
                            "and lacks the columns that would tell whether they are the person's",
                            Counted(std::ssize(newer), "key"), copy.table),
                fmt::format("if they are, purge by the person's key; otherwise purge {} alone, and "
                            "repeat the command",
                            copy.table));
  }
  for (const std::string& name : newer) keys.Remove(name);
  return keys;
}

KeysOfReader::KeysOfReader(const paimon::Store& store, const paimon::TableSchema& schema,
                           const ErasedKeys& reader)
    : keys_(reader.keys) {
  const std::vector<DataField> fields = SameColumns(schema, keys_->fields());
  const std::vector<table::StoredMask> masks = MasksOfKey(store, schema, fields);
  for (const auto& [field, own, theirs] : std::views::zip(fields, masks, reader.masks)) {
    if (theirs.strategy != "hash") continue;
    if (own.strategy == "hash" && !GiveSameValues(own, theirs)) RefuseUnlikeKeys(reader);
    // A reader that has only copied hashes has applied no salt of its own.
    if (!theirs.binds || (!own.strategy.empty() && own.binds)) continue;
    table::RequireMatchingSecret(table::Secret::kSalt, theirs.check, reader.table);
    salt_ = table::RequireSecret(table::Secret::kSalt);
    hashed_.push_back(field.name);
  }
}

columnar::Rows KeysOfReader::Find(const arrow::RecordBatch& rows) const {
  if (hashed_.empty()) return keys_->Find(rows);
  std::shared_ptr<arrow::RecordBatch> hashed = rows.Slice(0);
  for (const std::string& name : hashed_) {
    const int place = rows.schema()->GetFieldIndex(name);
    const columnar::ArrayPtr values = pipeline::HashWith(salt_, rows.column(place));
    hashed = columnar::Unwrap(hashed->SetColumn(place, arrow::field(name, values->type()), values));
  }
  return columnar::Union(keys_->Find(rows), keys_->Find(*hashed));
}

}  // namespace lakepact::app
