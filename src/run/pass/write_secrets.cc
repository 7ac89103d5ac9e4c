#include "run/pass/write_secrets.h"

#include <arrow/array/array_base.h>
#include <fmt/format.h>
#include <algorithm>
#include <charconv>
#include <optional>
#include <ranges>
#include <utility>

#include "check/masking/cipher.h"
#include "check/masking/field_notes.h"
#include "check/masking/mask_values.h"
#include "sinks/all/connectors.h"
#include "support/columnar/select.h"

namespace lakepact::pipeline {
namespace {

using table::Secret;

constexpr size_t kMostNotedValues = 1'000'000;

uint64_t StartOf(std::string_view digest) {
  uint64_t start = 0;
  const std::string_view digits = digest.substr(0, 16);
  std::from_chars(digits.data(), digits.data() + digits.size(), start, 16);
  return start;
}

void AddStarts(const columnar::ArrayPtr& digests, std::unordered_set<uint64_t>& starts) {
  const columnar::ValueBytes values(*digests);
  for (int64_t row = 0; row < digests->length(); ++row) {
    if (digests->IsValid(row)) starts.insert(StartOf(values[row]));
  }
}

// `table mask` does not apply to files.
std::string WayOnForFiles(std::string_view hint) {
  return fmt::format(
      "{}; or load all of the input again with --strategy overwrite, after deleting the files if "
      "they are partitioned",
      hint.substr(0, hint.find(';')));
}

void RequireSecretOf(const sink::Destination& target, Secret secret, const std::string& check) {
  try {
    table::RequireMatchingSecret(secret, check, target.Name());
  } catch (const Error& error) {
    if (target.is_table() || check.empty() || error.code() != codes::kMaskKey) throw;
    throw Error(codes::kMaskKey, error.diagnostic().message,
                WayOnForFiles(error.diagnostic().hint));
  }
}

table::StoredMasks HeldBy(FileSystem& fs, const sink::Destination& target) {
  const auto stored = sink::Inspect(fs, target);
  if (!stored->HasCommits()) return {};
  return stored->memory().masks.value_or(table::StoredMasks());
}

// A column without a mask must not get values under two salts or keys either.
void RequireNotedSecrets(FileSystem& fs, const sink::Destination& target,
                         const table::StoredMasks& written) {
  if (std::ranges::all_of(std::views::values(written), &table::StoredMask::binds)) return;
  for (const auto& [path, own] : HeldBy(fs, target)) {
    const auto found = written.find(path);
    if (found == written.end() || own.check.empty()) continue;
    const table::StoredMask& mask = found->second;
    if (mask.binds || mask.strategy != own.strategy || mask.check.empty() ||
        mask.check == own.check) {
      continue;
    }
    const Secret secret = table::SecretOf(own.strategy).value();
    RequireSecretOf(target, secret, own.check);
    table::RequireMatchingSecret(secret, mask.check, fmt::format("the source of \"{}\"", path));
  }
}

}  // namespace

// What the fields with one of the two masks ask of its secret.
struct WriteSecrets::Need {
  /// Some of those fields bring real values, to which this write applies the mask.
  bool applies = false;
  /// The check values of the others, which may be empty, each with words for where it comes from.
  std::map<std::string, std::string> checks;
  /// One is copied from a table that has not learnt its check value.
  bool comes_unchecked = false;
};

WriteSecrets::WriteSecrets(FileSystem& fs, sink::Destination target,
                           const std::vector<contract::Field>& fields,
                           const table::StoredMasks& held, bool replaces_all)
    : fs_(fs), target_(std::move(target)), masks_(MasksOf(fields)) {
  std::map<Secret, Need> needs;
  std::vector<contract::Field> visited = fields;
  VisitFields(visited, [&](const contract::Field& field, const std::string& path) {
    if (field.mask == contract::Mask::kNone) return true;
    const std::optional<Secret> secret = table::SecretOf(masks_.at(path).strategy);
    if (!secret) return false;
    Need& need = needs[*secret];
    need.applies = need.applies || !field.already_masked;
    if (!field.already_masked) return false;
    const auto source = held.find(path);
    const std::string check = source == held.end() ? "" : source->second.check;
    need.checks.emplace(check, fmt::format("the source of \"{}\"", path));
    need.comes_unchecked = need.comes_unchecked || (source != held.end() && check.empty());
    return false;
  });
  if (!needs.empty() && (target_.abilities().keeps_masks || !replaces_all)) {
    stored_ = sink::Inspect(fs, target_)->memory().BindingMasks(masks_);
  }
  for (const auto& [secret, need] : needs) {
    const std::string check = Settle(secret, need);
    if (!check.empty()) options_[table::CheckOption(secret)] = check;
    for (table::StoredMask& mask : std::views::values(masks_)) {
      if (table::SecretOf(mask.strategy) == secret) mask.check = check;
    }
  }
  for (const auto& [path, mask] : held) {
    const auto [entry, is_unmasked] = masks_.emplace(path, mask);
    if (is_unmasked) entry->second.binds = false;
  }
  if (!replaces_all) RequireNotedSecrets(fs, target_, masks_);
}

// Returns the check value that the target is to have. A write that only copies masked values needs
// no secret, so long as the check values show that they all had the same one.
std::string WriteSecrets::Settle(Secret secret, const Need& need) {
  std::optional<std::string> own;
  for (const table::StoredMask& mask : std::views::values(stored_)) {
    if (table::SecretOf(mask.strategy) == secret) own = mask.check;
  }
  std::map<std::string, std::string> checks = need.checks;
  if (own) checks[*own] = target_.Name();
  const std::optional<std::string> text = table::FindSecret(secret);
  if (!text && !need.applies && checks.size() == 1) return checks.begin()->first;

  if (own) RequireSecretOf(target_, secret, *own);
  for (const auto& [check, whose] : checks) table::RequireMatchingSecret(secret, check, whose);
  const std::string given = table::RequireSecret(secret);
  if (secret == Secret::kKey && need.applies) const Cipher is_strong(Cipher::Use::kEncrypt);
  if (own && !own->empty()) return *own;
  if (own && secret == Secret::kKey) RequireOpeningKey();
  if (own && secret == Secret::kSalt) doubts_salt_ = !given.empty();
  if (!checks.empty() && !checks.rbegin()->first.empty()) return checks.rbegin()->first;
  // Nothing shows that copied hashes were made with this salt.
  if (secret == Secret::kSalt && need.comes_unchecked && !need.applies) return "";
  return table::MakeCheck(given, target_.Root());
}

void WriteSecrets::VisitStored(std::string_view strategy,
                               const sink::StoredTarget::VisitValue& visit) const {
  std::vector<std::string> paths;
  for (const auto& [path, mask] : stored_) {
    if (mask.strategy == strategy) paths.push_back(path);
  }
  if (!paths.empty()) sink::Inspect(fs_, target_)->VisitText(paths, visit);
}

// Keys could change before tables had check values, so one value that the key opens is enough.
void WriteSecrets::RequireOpeningKey() const {
  const Cipher cipher(Cipher::Use::kDecrypt);
  bool has_tokens = false;
  bool opens = false;
  VisitStored("encrypt", [&](std::string_view value) {
    has_tokens = has_tokens || Cipher::IsToken(value);
    opens = cipher.Opens(value);
    return !opens;
  });
  if (opens || !has_tokens) return;
  const std::string hint =
      "set LAKEPACT_PII_KEY to that key; `lakepact table mask` encrypts a table under a new one";
  throw Error(
      codes::kMaskKey,
      fmt::format("{} was encrypted with another key than the one that is set", target_.Name()),
      target_.is_table() ? hint : WayOnForFiles(hint));
}

void NotedHashes::Add(const std::vector<cast::FieldRef>& fields, const cast::Batch& batch) {
  for (const cast::FieldRef& ref : fields) {
    const contract::Field& field = ref.field();
    if (field.mask == contract::Mask::kNone) Add(ref.Children(), batch);
    if (field.mask != contract::Mask::kHash || field.already_masked) continue;
    const columnar::ArrayPtr& values = ref.In(batch).values;
    AddStarts(HashWith(table::FindSecret(Secret::kSalt).value_or(""), values), salted);
    AddStarts(HashWith("", values), unsalted);
  }
}

size_t WriteSecrets::hashes_to_note() const { return doubts_salt_ ? kMostNotedValues : 0; }

void WriteSecrets::RequireSameSalt(const NotedHashes& noted) const {
  if (noted.salted.empty()) return;
  bool has_salted = false;
  bool has_unsalted = false;
  VisitStored("hash", [&](std::string_view value) {
    has_unsalted = has_unsalted || noted.unsalted.contains(StartOf(value));
    has_salted = noted.salted.contains(StartOf(value));
    return !has_salted;
  });
  if (has_unsalted && !has_salted) {
    RequireSecretOf(target_, Secret::kSalt, table::MakeCheck("", ""));
  }
}

}  // namespace lakepact::pipeline
