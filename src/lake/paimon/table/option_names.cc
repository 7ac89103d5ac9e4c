// Tells a misspelt table option from one that is meant for another engine.

#include <fmt/format.h>
#include <algorithm>
#include <string>
#include <vector>

#include "lake/paimon/table/options.h"
#include "lake/paimon/table/paimon_option_names.h"
#include "lake/views/iceberg/stored_options.h"
#include "support/base/text.h"

namespace lakepact::table {
namespace {

constexpr std::string_view kOwnNames =
    "lakepact.compaction.masked-percent lakepact.contract lakepact.deletes.time-retained "
    "lakepact.iceberg.freshness lakepact.op-column lakepact.order-by metadata.iceberg.timeout "
    "lakepact.service-levels "
    "metadata.iceberg.glue.id metadata.iceberg.glue.region metadata.iceberg.glue.endpoint "
    "metadata.iceberg.glue.given-client-class metadata.iceberg.rest.uri "
    "metadata.iceberg.rest.warehouse fields.default-aggregate-function manifest.format comment "
    "metadata.iceberg.snapshots-max lakepact.upkeep.enabled lakepact.upkeep.max-snapshots "
    "lakepact.upkeep.grace-period lakepact.upkeep.leftover-age parquet.enable.dictionary";

// They follow `fields.COLUMN.`.
constexpr std::string_view kFieldOptions =
    "stats-mode aggregate-function ignore-retract sequence-group default-value nested-key "
    "nested-key-null-strategy nested-sequence-field count-limit distinct list-agg-delimiter "
    "ts-field";

// What follows these is up to a file format, an index or a catalog. A REST catalog's options have
// a check of their own.
constexpr std::string_view kOpenPrefixes =
    "parquet. orc. avro. csv. json. text. file-index. blob-descriptor. commit.callback. "
    "tag.callback. metadata.iceberg.rest. metadata.iceberg.table-properties. lakepact.field.";

std::string Letters(std::string_view name) {
  std::string letters = AsciiLower(name);
  std::erase_if(letters, [](char c) { return std::string_view("._- ").contains(c); });
  return letters;
}

// Empty if `name` is among `known`, or is like none of them.
std::string Correction(std::string_view name, const std::vector<std::string_view>& known) {
  if (std::ranges::contains(known, name)) return "";
  const auto same = std::ranges::find(known, Letters(name), Letters);
  return same != known.end() ? fmt::format("did you mean \"{}\"?", *same)
                             : SuggestClosest(name, known);
}

std::string FindCorrection(std::string key) {
  if (key.starts_with(publish::kOwnPrefix) && key != publish::kFreshnessKey) {
    std::string hint = SuggestClosest(key, {&publish::kFreshnessKey, 1});
    if (!hint.empty()) return hint;
    key.replace(0, publish::kOwnPrefix.size(), publish::kUserPrefix);
  }
  const auto is_under = [&](std::string_view prefix) { return key.starts_with(prefix); };
  if (IsOwnOption(key) || std::ranges::any_of(Split(kOpenPrefixes, ' '), is_under)) return "";
  const size_t last_dot = key.rfind('.');
  if (key.starts_with("fields.") && last_dot > key.find('.')) {
    return Correction(key.substr(last_dot + 1), Split(kFieldOptions, ' '));
  }
  std::vector<std::string_view> known = Split(kOwnNames, ' ');
  known.append_range(Split(kPaimonOptionNames, ' '));
  std::string hint = Correction(key, known);
  if (!hint.empty() || std::ranges::contains(known, key)) return hint;
  // An option of the view or of lakepact, with the other's prefix or with none.
  const std::string_view bare = key.starts_with(publish::kUserPrefix)
                                    ? std::string_view(key).substr(publish::kUserPrefix.size())
                                    : key;
  for (const std::string_view prefix : {"metadata.", "lakepact.", "lakepact.iceberg."}) {
    const std::string whole = fmt::format("{}{}", prefix, bare);
    if (std::ranges::contains(known, whole)) return fmt::format("did you mean \"{}\"?", whole);
  }
  return "";
}

}  // namespace

void RefuseMisspeltOption(std::string_view key) {
  std::string hint = FindCorrection(std::string(key));
  if (hint.empty()) return;
  throw Error(codes::kInvalidArgument, fmt::format("there is no table option {}", Printable(key)),
              std::move(hint));
}

}  // namespace lakepact::table
