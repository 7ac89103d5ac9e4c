#include "front/tables/real_condition.h"

#include <arrow/record_batch.h>
#include <fmt/format.h>
#include <algorithm>
#include <ranges>
#include <utility>

#include "check/cast/number_marks.h"
#include "check/masking/cipher.h"
#include "contract/personal_data.h"
#include "front/tables/past_masks.h"
#include "lake/paimon/table/columns.h"
#include "lake/paimon/table/run_record.h"
#include "lake/paimon/table/stored_masks.h"
#include "lake/paimon/table/table_journal.h"
#include "lake/rows/file_schema.h"
#include "sources/checkpoint/checkpoint.h"
#include "support/base/text.h"
#include "support/columnar/select.h"
#include "support/secrets/secrets.h"

namespace lakepact::app {
namespace {

using columnar::ArrayPtr;
using columnar::Rows;
using pipeline::Cipher;

bool LooksHashed(std::string_view text) {
  return text.size() == 64 && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

bool Overlaps(const std::string& a, const std::string& b) {
  return a == b || table::IsInside(a, b) || table::IsInside(b, a);
}

// The path under the name that its column has now; empty if that was dropped.
std::string PathNow(const std::string& path, const paimon::TableSchema& then,
                    const paimon::TableSchema& now) {
  for (const DataField& field : then.fields) {
    if (path != field.name && !table::IsInside(path, field.name)) continue;
    auto same = std::ranges::find(now.fields, field.id, &DataField::id);
    if (same == now.fields.end()) {
      same = std::ranges::find(now.fields, field.name, &DataField::name);
    }
    if (same != now.fields.end()) return AsciiLower(same->name + path.substr(field.name.size()));
  }
  return "";
}

// The rows whose text is a wanted number with a point before its last three digits. A table that
// loads from this one may have read `1.000` as the wanted 1000.
Rows GroupedLikeWanted(const arrow::Array& text, const sql::ConditionParts& parts,
                       const std::string& path) {
  const auto [first, last] = parts.wanted.equal_range(path);
  const auto wanted = std::views::values(std::ranges::subrange(first, last));
  std::set<std::string, std::less<>> grouped;
  for (std::string number : wanted) {
    if (number.size() < 4) continue;
    number.insert(number.size() - 3, ".");
    if (cast::HasDoubtfulPoint(number) && !std::ranges::contains(wanted, number))
      grouped.insert(std::move(number));
  }
  if (grouped.empty()) return {};
  return columnar::SelectBytes(text, [&](std::string_view cell) { return grouped.contains(cell); });
}

Cipher NewCipher(const std::string& key) {
  return {Cipher::Use::kDecrypt, key, "LAKEPACT_PII_KEY"};
}

ArrayPtr Decrypt(const ArrayPtr& source, const std::optional<std::string>& key, Rows& unknown) {
  ArrayPtr text = columnar::Plain(source);
  const Rows tokens = columnar::SelectBytes(*text, Cipher::IsToken);
  if (!key) unknown = columnar::Union(unknown, tokens);
  if (!key || tokens.empty()) return text;
  Cipher cipher = NewCipher(*key);
  const columnar::ValueBytes stored(*text);
  std::vector<std::string_view> values(text->length());
  for (int64_t row = 0; row < text->length(); ++row) values[row] = stored[row];
  std::vector<std::string> plain;
  plain.reserve(tokens.size());
  Rows closed;
  for (const int32_t row : tokens) {
    try {
      // An earlier version of lakepact encrypted the tokens of a source table again.
      std::string value = cipher.Decrypt(stored[row]);
      while (Cipher::IsToken(value)) value = cipher.Decrypt(value);
      values[row] = plain.emplace_back(std::move(value));
    } catch (const Error& error) {
      if (error.code() != codes::kCannotDecrypt) throw;
      closed.push_back(row);
    }
  }
  unknown = columnar::Union(unknown, closed);
  return columnar::WithNulls(columnar::TextArray(values), columnar::NullRows(*text));
}

}  // namespace

void RealCondition::Verdict::Follow(const Rows& rows) {
  if (rows.empty()) return;
  keyed = columnar::Union(keyed, columnar::Difference(rows, matching));
  untested = columnar::Difference(untested, rows);
}

RealCondition::RealCondition(const paimon::Store& store, const paimon::TableSchema& schema,
                             std::string name, const sql::ConditionParts& parts)
    : schema_(schema), name_(std::move(name)), parts_(parts), text_(parts.text) {
  FindMasks(store);
  FindSecrets();
  FindSuspects(store);
  if (!masks_.empty()) {
    text_ = sql::RespellCondition(text_, std::bind_front(&RealCondition::Respell, this));
  }
  condition_.emplace(ToFileSchema(schema.fields), text_);
}

// Earlier versions of lakepact let a run change a mask, and left the older rows as they were.
void RealCondition::FindMasks(const paimon::Store& store) {
  const auto is_read = [&](const std::string& path) {
    const auto overlaps = std::bind_front(Overlaps, path);
    return parts_.has_wildcard || std::ranges::any_of(parts_.compared, overlaps) ||
           std::ranges::any_of(parts_.computed, overlaps);
  };
  for (int64_t id = schema_.id; id >= 0; --id) {
    if (id < schema_.id && !store.fs().Stat(store.SchemaPath(id))) continue;
    const paimon::TableSchema then = id == schema_.id ? schema_ : store.ReadSchema(id);
    for (const auto& [stored_path, mask] : table::HeldMasks(then)) {
      const std::string path = PathNow(stored_path, then, schema_);
      if (path.empty() || !is_read(path)) continue;
      if (id == schema_.id || mask.strategy == "hash") Admit(path, mask.strategy);
      masks_[path].insert(mask.strategy);
      if (id == schema_.id && checks_[mask.strategy].empty()) checks_[mask.strategy] = mask.check;
    }
  }
}

void RealCondition::Admit(const std::string& path, const std::string& strategy) const {
  if (strategy == "encrypt") return;
  if (strategy != "hash") {
    throw Error(codes::kConditionNotApplied,
                fmt::format("the condition cannot be applied to {}: the mask {} has left \"{}\" "
                            "without its real values",
                            name_, strategy, path),
                "select the rows by another column");
  }
  if (parts_.has_wildcard ||
      std::ranges::any_of(parts_.computed, std::bind_front(Overlaps, path))) {
    throw Error(codes::kConditionNotApplied,
                fmt::format("the condition cannot be applied to {}: \"{}\" is hashed, so it can "
                            "only be compared with whole values",
                            name_, path),
                "test it with = or IN against constants, or select the rows by another column");
  }
}

void RealCondition::FindSecrets() {
  using table::Secret;
  if (checks_.contains("encrypt")) {
    table::RequireSecret(Secret::kKey);
    table::RequireMatchingSecret(Secret::kKey, checks_["encrypt"], name_);
  }
  if (Had("encrypt")) key_ = table::FindSecret(Secret::kKey);
  const auto is_sought = [](const auto& mask) { return mask.second.contains("hash"); };
  if (std::ranges::none_of(masks_, is_sought)) return;
  std::string check = checks_["hash"];
  if (check.empty()) check = table::StoredCheck(schema_.options, Secret::kSalt);
  doubts_salt_ = check.empty();
  if (!doubts_salt_ && table::MatchesCheck(check, "")) return;
  if (!doubts_salt_) table::RequireMatchingSecret(Secret::kSalt, check, name_);
  salt_ = table::FindSecret(Secret::kSalt);
}

void RealCondition::FindSuspects(const paimon::Store& store) {
  for (const FieldPlace& place : ListPlaces(schema_)) {
    const std::string path = AsciiLower(place.path);
    const bool is_personal = parts_.computed.contains(path) && contract::NamesPersonalData(path);
    if (IsText(*place.type) && (parts_.wanted.contains(path) || is_personal)) {
      suspects_.insert(path);
    }
  }
  loads_tables_ =
      !suspects_.empty() &&
      std::ranges::any_of(source::ReadCheckpoint(*table::OpenTableJournal(store)).runs,
                          [](const auto& run) { return !run.intake.table.location.empty(); });
}

bool RealCondition::SelectsByRange() const {
  const table::PartitionColumns partitions = paimon::PartitionColumnsOf(schema_);
  return std::ranges::any_of(ListPlaces(schema_), [&](const FieldPlace& place) {
    const bool is_text = IsText(*place.type) && !table::IsDerived(partitions, place.path);
    return parts_.computed.contains(AsciiLower(place.path)) && !is_text && !IsNested(*place.type);
  });
}

// A hashed column may also have rows from before its mask or its salt.
std::vector<std::string> RealCondition::Respell(const std::string& path,
                                                const std::string& constant) {
  const auto found = masks_.find(path);
  if (found == masks_.end()) return {};
  std::string real = constant;
  if (key_ && Cipher::IsToken(constant) && NewCipher(*key_).Opens(constant)) {
    real = NewCipher(*key_).Decrypt(constant);
  }
  std::vector<std::string> values = {real};
  if (!found->second.contains("hash")) return values;
  if (LooksHashed(real)) hashes_.emplace(real, false);
  hashes_.emplace(values.emplace_back(table::NameDigest(real)), false);
  if (salt_) hashes_[values.emplace_back(table::NameDigest(*salt_ + real))] = true;
  return values;
}

bool RealCondition::Had(const char* strategy) const {
  return std::ranges::any_of(masks_,
                             [&](const auto& mask) { return mask.second.contains(strategy); });
}

bool RealCondition::IsMasked(const std::string& path) const { return masks_.contains(path); }

// Bounds say nothing of encrypted values, and must not hide a row that cannot be tested.
Predicate RealCondition::pruning() const {
  const bool reads_all = doubts_salt_ || loads_tables_ || Had("encrypt") || Had("redact") ||
                         Had("partial") || Had("nullify");
  return reads_all ? Predicate() : condition_->pruning();
}

RealCondition::Verdict RealCondition::Test(const arrow::RecordBatch& rows,
                                           std::map<std::string, Rows> unknown) const {
  arrow::FieldVector fields = rows.schema()->fields();
  arrow::ArrayVector real = rows.columns();
  arrow::ArrayVector trusted = real;
  Rows doubtful;
  const bool distrusts = loads_tables_ || !unknown.empty();
  for (const int column : columns()) {
    const DataField& field = schema_.fields[column];
    const int place = rows.schema()->GetFieldIndex(field.name);
    Rows& unread = unknown[field.name];
    trusted[place] = real[place] =
        Open(real[place], field.type, AsciiLower(field.name), distrusts, unread);
    if (!unread.empty()) {
      real[place] = columnar::Plain(real[place]);
      trusted[place] = columnar::WithNulls(real[place], unread);
    }
    fields[place] = arrow::field(field.name, real[place]->type());
    doubtful = columnar::Union(doubtful, unread);
  }
  const auto batch = arrow::RecordBatch::Make(arrow::schema(fields), rows.num_rows(), trusted);
  Verdict verdict{.matching = condition_->Matching(*batch),
                  .real = arrow::RecordBatch::Make(batch->schema(), rows.num_rows(), real)};
  if (doubtful.empty()) return verdict;
  if (!parts_.is_strict) {
    verdict.matching = columnar::Difference(verdict.matching, doubtful);
    verdict.untested = std::move(doubtful);
    return verdict;
  }
  std::call_once(once_, [&] {
    undecided_.emplace(ToFileSchema(schema_.fields), fmt::format("({}) IS NULL", text_));
  });
  std::ranges::set_intersection(doubtful, undecided_->Matching(*batch),
                                std::back_inserter(verdict.untested));
  return verdict;
}

ArrayPtr RealCondition::Open(const ArrayPtr& values, const DataType& type, const std::string& path,
                             bool distrusts, Rows& unknown) const {
  const auto mask = masks_.find(path);
  if (mask != masks_.end() && mask->second.contains("nullify")) {
    unknown = columnar::Union(unknown, columnar::NullRows(*columnar::Plain(values)));
  }
  if (IsText(type)) {
    const ArrayPtr text = mask == masks_.end() ? values : OpenText(values, mask->second, unknown);
    unknown = columnar::Union(unknown, GroupedLikeWanted(*text, parts_, path));
    return distrusts && suspects_.contains(path) ? OpenUnrecorded(text, path, unknown) : text;
  }
  const auto is_inside = [&](const std::string& inner) { return table::IsInside(inner, path); };
  const bool has_masks = std::ranges::any_of(std::views::keys(masks_), is_inside) ||
                         (distrusts && std::ranges::any_of(suspects_, is_inside));
  if (!has_masks || type.children.empty()) return values;
  columnar::NestedParts parts = columnar::Split(values);
  for (size_t i = 0; i < parts.children.size(); ++i) {
    Rows inner;
    parts.children[i] =
        columnar::Plain(Open(parts.children[i], type.children[i].type,
                             AsciiLower(table::ChildPath(path, type, i)), distrusts, inner));
    unknown = columnar::Union(unknown, columnar::Parents(parts.offsets, inner));
  }
  return columnar::Assemble(values->type(), parts);
}

ArrayPtr RealCondition::OpenText(const ArrayPtr& text, const Strategies& strategies,
                                 Rows& unknown) const {
  if (doubts_salt_ && strategies.contains("hash")) WatchHashes(*text);
  if (strategies.contains("redact") || strategies.contains("partial")) {
    const auto is_cut = [](std::string_view value) { return value.contains('*'); };
    unknown = columnar::Union(unknown, columnar::SelectBytes(*text, is_cut));
  }
  return strategies.contains("encrypt") ? Decrypt(text, key_, unknown) : text;
}

// For a column that may hold values under a mask that the table has not recorded. The hash of a
// wanted value counts as that value. Any other hash may be of a wanted value under an unknown salt.
ArrayPtr RealCondition::OpenUnrecorded(const ArrayPtr& source, const std::string& path,
                                       Rows& unknown) const {
  const auto [first, last] = parts_.wanted.equal_range(path);
  const auto wanted = std::views::values(std::ranges::subrange(first, last));
  const auto mask = masks_.find(path);
  const bool compares_hashes = (mask != masks_.end() && mask->second.contains("hash")) ||
                               std::ranges::any_of(wanted, LooksHashed);
  const bool compares_tokens = std::ranges::any_of(wanted, Cipher::IsToken);
  const auto is_masked = [&](std::string_view value) {
    return ((!compares_hashes && LooksHashed(value)) || value.contains("***")) &&
           !std::ranges::contains(wanted, value);
  };
  const bool has_tokens =
      !compares_tokens && !columnar::SelectBytes(*source, Cipher::IsToken).empty();
  ArrayPtr opened =
      has_tokens ? Decrypt(source, table::FindSecret(table::Secret::kKey), unknown) : source;
  const Rows masked = columnar::SelectBytes(*opened, is_masked);
  if (masked.empty()) return opened;
  const std::string salt = table::FindSecret(table::Secret::kSalt).value_or("");
  std::map<std::string, std::string_view, std::less<>> by_hash;
  for (const std::string& value : wanted) {
    by_hash[table::NameDigest(value)] = by_hash[table::NameDigest(salt + value)] = value;
  }
  const ArrayPtr text = columnar::Plain(opened);
  const columnar::ValueBytes stored(*text);
  std::vector<std::string_view> values(text->length());
  for (int64_t row = 0; row < text->length(); ++row) values[row] = stored[row];
  Rows closed;
  for (const int32_t row : masked) {
    if (const auto real = by_hash.find(stored[row]); real != by_hash.end()) {
      values[row] = real->second;
    } else {
      closed.push_back(row);
    }
  }
  unknown = columnar::Union(unknown, closed);
  return columnar::WithNulls(columnar::TextArray(values), columnar::NullRows(*text));
}

void RealCondition::WatchHashes(const arrow::Array& text) const {
  columnar::SelectBytes(text, [&](std::string_view value) {
    if (!has_seen_hashes_ && LooksHashed(value)) has_seen_hashes_ = true;
    const auto found = hashes_.find(value);
    if (found == hashes_.end()) return false;
    has_found_hash_ = true;
    if (found->second) has_found_salted_ = true;
    return false;
  });
}

void RealCondition::RequireProvenSalt() const {
  if (hashes_.empty() || !has_seen_hashes_ || has_found_hash_) return;
  throw Error(
      codes::kConditionNotApplied,
      fmt::format("the condition cannot be applied to {}: no row has the hash of its value, "
                  "and the table has no check value that would show the salt to be its own",
                  name_),
      "check LAKEPACT_PII_SALT, or set LAKEPACT_PII_UNSALTED=true for a table without a salt, and "
      "let one run store the check value; or select the rows by another column");
}

std::optional<std::string> RealCondition::LearntSalt() const {
  return has_found_salted_ ? salt_ : std::nullopt;
}

}  // namespace lakepact::app
