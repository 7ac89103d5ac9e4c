#include "front/tables/mask_plan.h"

#include <fmt/format.h>
#include <algorithm>
#include <cstdlib>
#include <ranges>
#include <utility>

#include <fmt/ranges.h>
#include "check/masking/cipher.h"
#include "check/masking/mask_values.h"
#include "contract/masks.h"
#include "front/tables/copied_masks.h"
#include "front/tables/mask_salt.h"
#include "lake/paimon/masking.h"
#include "lake/paimon/table/column_rules.h"
#include "lake/paimon/table/stored_masks.h"
#include "lake/rows/change_order.h"
#include "schemas/table/definition.h"
#include "support/base/text.h"
#include "support/secrets/secrets.h"

namespace lakepact::app {
namespace {

using table::Secret;
using table::StoredMask;
using table::StoredMasks;

constexpr int kHashLength = 64;

bool Erases(std::string_view strategy) { return strategy == "redact" || strategy == "nullify"; }

bool Uses(const StoredMasks& masks, Secret secret) {
  return std::ranges::any_of(std::views::values(masks), [&](const StoredMask& mask) {
    return table::SecretOf(mask.strategy) == secret;
  });
}

bool LiesIn(const FieldPlace& inner, const FieldPlace& outer) {
  return inner.steps.size() > outer.steps.size() &&
         std::equal(outer.steps.begin(), outer.steps.end(), inner.steps.begin());
}

// The most characters that the strategy gives.
int64_t LongestResult(std::string_view strategy) {
  if (strategy == "nullify") return 0;
  if (strategy == "redact") return std::ssize(pipeline::kRedacted);
  return strategy == "hash" ? kHashLength : kMaxLength;
}

[[noreturn]] void Refuse(const FieldPlace& place, const StoredMask& mask, std::string_view reason,
                         std::string hint) {
  throw Error(
      codes::kMaskConflict,
      fmt::format("cannot give \"{}\" the mask \"{}\": {}", place.path, mask.strategy, reason),
      std::move(hint));
}

class MaskPlanner {
 public:
  MaskPlanner(const paimon::Store& store, const paimon::TableSchema& schema, const PastMasks& past,
              const std::string& name)
      : store_(store),
        before_(schema),
        past_(past),
        name_(name),
        places_(ListPlaces(schema)),
        recorded_(table::MasksOf(schema)),
        after_(schema) {}

  void Add(const std::string& path, const StoredMask& mask) {
    const FieldPlace& place = Find(path);
    CheckNesting(place, mask);
    const auto recorded = recorded_.find(path);
    const bool lifts = mask.strategy == kNoMask;
    if (recorded == recorded_.end() && lifts) return;
    if (!lifts && (recorded == recorded_.end() || recorded->second.strategy != mask.strategy)) {
      const std::string& column = before_.fields[place.steps.front()].name;
      if (!WhyFixed(before_, column).empty()) RefuseFixed(before_, column, name_);
      CheckType(place, mask);
    }
    if (recorded != recorded_.end()) CheckChange(place, recorded->second, mask);
    CheckHeldSalt(place, mask);
    decrypts_ |= !Erases(mask.strategy) && recorded != recorded_.end() &&
                 recorded->second.strategy == "encrypt";
    table::SetMask(after_, path, lifts ? StoredMask() : mask);
    fields_[place.id] = mask;
    if (recorded == recorded_.end() && WasCopied(place, mask)) fields_[place.id].binds = false;
    if (!lifts) wanted_[path] = mask;
  }

  // A dropped field's values stay in the files that were written before.
  void AddDropped() {
    std::set<std::string> known(std::from_range, std::views::transform(places_, &FieldPlace::id));
    const bool rekeys = FindOldKey().has_value();
    for (const paimon::TableSchema& older : std::views::reverse(past_.schemas())) {
      const StoredMasks masks = table::MasksOf(older);
      for (const FieldPlace& place : ListPlaces(older)) {
        if (!known.insert(place.id).second) continue;
        if (const auto same = wanted_.find(place.path); same != wanted_.end()) {
          fields_[place.id] = same->second;
        } else if (rekeys && masks.contains(place.path) &&
                   past_.StrategiesOf(place.id, before_.id).contains("encrypt")) {
          fields_[place.id] = {.strategy = "encrypt"};
        }
      }
    }
  }

  bool LearnsKey() const { return Uses(fields_, Secret::kKey) && Check(Secret::kKey).empty(); }

  // The table has one key, so all of its columns move to a new one, or prove it, together.
  void AddEncrypted() {
    for (const auto& [path, mask] : table::MasksOf(after_)) {
      if (mask.strategy == "encrypt") fields_[Find(path).id].strategy = mask.strategy;
    }
  }

  // Encrypted values that were copied into a column without a mask move to the new key too, unless
  // they are under neither the old key nor the new one.
  void AddNoted(const std::string& old_key) {
    for (const auto& [path, noted] : table::HeldMasks(after_)) {
      const auto place = std::ranges::find(places_, path, &FieldPlace::path);
      if (noted.binds || noted.strategy != "encrypt" || place == places_.end()) continue;
      const std::string key = table::RequireSecret(Secret::kKey);
      const bool has_moved = !noted.check.empty() && table::MatchesCheck(noted.check, key);
      if (!has_moved && !noted.check.empty() && !table::MatchesCheck(noted.check, old_key))
        continue;
      StoredMask mask{.strategy = noted.strategy,
                      .check = has_moved ? noted.check : table::MakeCheck(key, store_.root())};
      table::SetHeldMask(after_, path, mask);
      mask.binds = false;
      fields_[place->id] = std::move(mask);
    }
  }

  paimon::TableSchema Finish(const std::string& job) && {
    if (Uses(fields_, Secret::kSalt)) {
      table::RequireMatchingSecret(Secret::kSalt, Check(Secret::kSalt), name_);
    }
    if (Uses(fields_, Secret::kKey) || decrypts_) RequireKeys();
    for (const Secret secret : {Secret::kSalt, Secret::kKey}) Learn(secret);
    after_.options[paimon::kMaskingOption] = job;
    after_.options[paimon::kMaskingTableOption] = name_;
    after_.options[kMaskingFieldsOption] = table::SerializeMasks(fields_);
    return std::move(after_);
  }

 private:
  const FieldPlace& Find(const std::string& path) const {
    const auto found = std::ranges::find(places_, path, &FieldPlace::path);
    if (found != places_.end()) return *found;
    const std::vector<std::string_view> paths(std::from_range,
                                              std::views::transform(places_, &FieldPlace::path));
    throw Error(codes::kInvalidArgument, fmt::format("{} has no column \"{}\"", name_, path),
                SuggestOneOf(path, paths));
  }

  std::string Check(Secret secret) const { return table::StoredCheck(before_.options, secret); }

  void CheckNesting(const FieldPlace& place, const StoredMask& mask) const {
    for (const std::string& other : std::views::keys(table::MasksOf(after_))) {
      const FieldPlace& masked = Find(other);
      if (LiesIn(place, masked)) {
        Refuse(place, mask, fmt::format("it lies in \"{}\", which is masked whole", other),
               fmt::format("add --mask {}=none", other));
      }
      if (mask.strategy == kNoMask && LiesIn(masked, place)) {
        Refuse(place, mask, fmt::format("the mask is on \"{}\"", other), "name that field");
      }
    }
  }

  void CheckType(const FieldPlace& place, const StoredMask& mask) const {
    const DataType& type = *place.type;
    const bool is_text = IsText(type);
    if (!is_text && !Erases(mask.strategy)) {
      Refuse(place, mask, fmt::format("it is {}, and not text", ToString(type)),
             "use redact or nullify, which make its values null");
    }
    if (place.is_map_key && (mask.strategy != "hash" || !is_text)) {
      Refuse(place, mask, "it would break the map's keys", "hash them, or mask the whole map");
    }
    if (!type.nullable && (!is_text || mask.strategy == "nullify")) {
      Refuse(
          place, mask, "it is NOT NULL, and the mask gives null",
          fmt::format("first run: lakepact table alter {} --drop-not-null {}", name_, place.path));
    }
    if (is_text && type.length < LongestResult(mask.strategy)) {
      Refuse(place, mask, fmt::format("the result may not fit {}", ToString(type)),
             fmt::format("first run: lakepact table alter {} --widen-column {}=STRING", name_,
                         place.path));
    }
  }

  // Refuses a change of mask that needs real values which are gone. What `redact` and `nullify`
  // left reveals nothing, so it can stay under any mask.
  static void CheckChange(const FieldPlace& place, const StoredMask& now, const StoredMask& mask) {
    if ((now.strategy != "hash" && now.strategy != "partial") || Erases(mask.strategy) ||
        mask.strategy == now.strategy || mask.strategy == kNoMask) {
      return;
    }
    Refuse(place, mask,
           fmt::format("it has the mask \"{}\", which left no real value to mask", now.strategy),
           "load the real values into a new table; or give up the stored ones by masking the "
           "column with redact, after which it takes any mask");
  }

  // Hashes that were copied from another table stay as they are.
  void CheckHeldSalt(const FieldPlace& place, const StoredMask& mask) const {
    const StoredMasks all = table::HeldMasks(before_);
    const auto held = all.find(place.path);
    if (mask.strategy != "hash" || held == all.end() || held->second.strategy != "hash") return;
    table::RequireMatchingSecret(Secret::kSalt, held->second.check, name_);
  }

  // Whether the field holds results of `mask` from another table, which must not get it twice.
  bool WasCopied(const FieldPlace& place, const StoredMask& mask) const {
    if (Erases(mask.strategy)) return false;
    const std::optional<StoredMask> copied = FindCopiedMask(store_, place.path);
    if (!copied) return false;
    if (copied->strategy == mask.strategy) {
      if (mask.strategy == "hash")
        table::RequireMatchingSecret(Secret::kSalt, copied->check, name_);
      return true;
    }
    if (copied->strategy == "encrypt" &&
        past_.StrategiesOf(place.id, /*schema_id=*/0).contains("encrypt")) {
      return false;
    }
    Refuse(place, mask,
           fmt::format("it holds values that were copied with the mask \"{}\"", copied->strategy),
           fmt::format("record that first, with --mask {}={}", place.path, copied->strategy));
  }

  void RequireKeys() const {
    const std::string check = Check(Secret::kKey);
    const std::optional<std::string> old = FindOldKey();
    const std::optional<std::string> key = table::FindSecret(Secret::kKey);
    if (!old) {
      table::RequireMatchingSecret(Secret::kKey, check, name_);
    } else if (!check.empty() && !table::MatchesCheck(check, *old) &&
               !(key && table::MatchesCheck(check, *key))) {
      throw Error(codes::kMaskKey,
                  fmt::format("{} was encrypted with another key than the one in {}", name_,
                              kOldKeyVariable),
                  "set that to the table's present key, and LAKEPACT_PII_KEY to the new one");
    }
    if (Uses(fields_, Secret::kKey)) {
      const pipeline::Cipher is_strong(pipeline::Cipher::Use::kEncrypt);
    }
  }

  void Learn(Secret secret) {
    if (!Uses(table::MasksOf(after_), secret)) {
      after_.options.erase(table::CheckOption(secret));
    } else if (Uses(fields_, secret)) {
      const std::string text = table::RequireSecret(secret);
      if (!Check(secret).empty() && table::MatchesCheck(Check(secret), text)) return;
      after_.options[table::CheckOption(secret)] = table::MakeCheck(text, store_.root());
    }
  }

  const paimon::Store& store_;
  const paimon::TableSchema& before_;
  const PastMasks& past_;
  const std::string& name_;
  std::vector<FieldPlace> places_;
  StoredMasks recorded_;
  paimon::TableSchema after_;
  // By path, and by id.
  StoredMasks wanted_;
  StoredMasks fields_;
  bool decrypts_ = false;
};

}  // namespace

std::optional<std::string> FindOldKey() {
  const char* const key = std::getenv(kOldKeyVariable);
  return key == nullptr || *key == '\0' ? std::nullopt : std::optional<std::string>(key);
}

paimon::TableSchema PlanMasking(const paimon::Store& store, const paimon::TableSchema& schema,
                                const PastMasks& past, const StoredMasks& wanted,
                                const std::string& name, const std::string& job) {
  MaskPlanner planner(store, schema, past, name);
  // In the map's order, a field comes before those inside it.
  for (const auto& [path, mask] : wanted) planner.Add(path, mask);
  planner.AddDropped();
  if (FindOldKey() || planner.LearnsKey()) planner.AddEncrypted();
  if (const std::optional<std::string> old_key = FindOldKey()) planner.AddNoted(*old_key);
  if (Uses(wanted, Secret::kSalt)) RefuseSaltOnUnsaltedHashes(store, schema, name);
  return std::move(planner).Finish(job);
}

StoredMasks PlannedMasks(const paimon::TableSchema& masking) {
  return table::ParseMasks(masking.options.at(kMaskingFieldsOption));
}

void RequirePlannedSecrets(const paimon::TableSchema& masking, const std::string& name) {
  for (const Secret secret : {Secret::kSalt, Secret::kKey}) {
    if (!Uses(PlannedMasks(masking), secret)) continue;
    table::RequireMatchingSecret(secret, table::StoredCheck(masking.options, secret), name);
  }
  for (const StoredMask& mask : std::views::values(PlannedMasks(masking))) {
    if (!mask.check.empty()) table::RequireMatchingSecret(Secret::kKey, mask.check, name);
  }
}

std::string_view WhyFixed(const paimon::TableSchema& schema, const std::string& column) {
  const std::string_view pinned = table::PinnedAs(schema, column);
  if (!pinned.empty()) return pinned;
  return table::IsSequenceField(schema, column) ? "what orders the table's changes" : "";
}

// Copies keep the record of runs and purges, which a table that is loaded afresh would lack.
void RefuseFixed(const paimon::TableSchema& schema, const std::string& column,
                 const std::string& name) {
  const std::string message =
      fmt::format("cannot mask \"{}\" in place: it is {}", column, WhyFixed(schema, column));
  const bool frees_key =
      std::ranges::contains(schema.primary_keys, column) || table::IsSequenceField(schema, column);
  if (frees_key && schema.options.contains(table::kHistoryOption)) {
    throw Error(codes::kMaskConflict, message,
                "take the rows that were deleted or purged out of the source, load it into a new "
                "table under a contract that masks the column, and drop this table");
  }
  const bool is_text = IsText(schema.fields[FindField(schema.fields, column).value()].type);
  std::string without;
  std::string with;
  if (frees_key) {
    without += " --no-primary-key";
    with += fmt::format(" --primary-key {}", fmt::join(schema.primary_keys, ","));
    const std::vector<std::string> order = table::OrderColumns(schema.options);
    if (order.size() == 1 && order.front() != column) with += " --order-by " + order.front();
  }
  table::PartitionColumns partitions = paimon::PartitionColumnsOf(schema);
  if (table::IsDerived(partitions, column)) {
    const auto derived = std::ranges::find(partitions, column, &table::PartitionColumn::name);
    throw Error(codes::kMaskConflict, message,
                fmt::format("it is derived from \"{}\", so mask that column", derived->source));
  }
  if (std::ranges::contains(partitions, column, &table::PartitionColumn::source)) {
    without += " --no-partitions";
    // A masked time is null, and so has no period to partition by.
    std::erase_if(partitions,
                  [&](const auto& each) { return each.source == column && each.is_derived(); });
    const std::string terms = fmt::to_string(fmt::join(TermsOf(partitions, schema.fields), ","));
    if (!terms.empty()) {
      with += fmt::format(" --partition-by {1}{0}{1}", terms, terms.contains('(') ? "'" : "");
    }
  }
  throw Error(codes::kMaskConflict, message,
              fmt::format("replay the quarantined rows, and mask a copy in which it is an ordinary "
                          "column: `lakepact table copy {0} COPY{1}`, `lakepact table mask COPY "
                          "--mask {2}={4}` and `lakepact table copy COPY NEW{3}`; then drop {0} "
                          "and COPY, and rename NEW",
                          name, without, column, with, is_text ? "hash" : "redact"));
}

}  // namespace lakepact::app
