#include "front/tables/stored_tests.h"

#include <algorithm>
#include <functional>
#include <map>
#include <optional>
#include <ranges>
#include <string>
#include <vector>

#include "check/masking/cipher.h"
#include "front/tables/mask_edits.h"
#include "front/tables/mask_salt.h"
#include "lake/paimon/table/stored_masks.h"
#include "support/base/text.h"
#include "support/secrets/secrets.h"

namespace lakepact::app {
namespace {

using table::StoredMask;
using Texts = std::vector<std::string>;

constexpr size_t kShortestHashPart = 8;
constexpr size_t kKeptDigits = 4;

bool HasOwnSalt(const StoredMask& mask) {
  const std::optional<std::string> salt = table::FindSecret(table::Secret::kSalt);
  return salt && !mask.check.empty() && table::MatchesCheck(mask.check, *salt);
}

// Whether the condition's `value` is meant as a masked value. If the salt is at hand, one that
// looks like a hash does not count, since it is then sought both as it is and as a real value.
bool IsStoredValue(const StoredMask& mask, const std::string& value) {
  if (mask.strategy == "hash") return IsHash(value) && !HasOwnSalt(mask);
  if (mask.strategy == "encrypt") return pipeline::Cipher::IsToken(value);
  return value.contains('*') || (mask.format && FitsFormat(value, *mask.format));
}

// Whether `pattern`, as of LIKE, asks only for something that the mask leaves.
bool IsStoredPart(const StoredMask& mask, std::string pattern) {
  const bool is_ending = pattern.starts_with('%') && !pattern.ends_with('%');
  std::erase(pattern, '%');
  const bool is_number = pattern.find_first_not_of("0123456789") == std::string::npos;
  if (mask.strategy == "hash") {
    return pattern.size() >= kShortestHashPart && !is_number &&
           pattern.find_first_not_of("0123456789abcdef") == std::string::npos;
  }
  if (mask.strategy == "encrypt") return pattern.starts_with("enc:");
  if (pattern.contains('*')) return true;
  if (mask.strategy != "partial") return pattern == "REDACTED";
  const std::string format = mask.format.value_or("");
  if (pattern.starts_with('@')) return format.empty() || format.contains("{domain}");
  const size_t size = pattern.size();
  if (format.empty()) return is_ending && is_number && size <= kKeptDigits;
  const size_t count = format.find(is_ending ? "{last" : "{first");
  if (count == std::string::npos) return false;
  const char kept = format[format.find('}', count) - 1];
  return (!is_ending || is_number) && size <= static_cast<size_t>(kept - '0');
}

// The quoted texts of the condition that are in no comparison for equality.
Texts OtherTexts(const std::string& condition, const std::map<std::string, Texts>& compared) {
  Texts texts;
  const std::vector<std::string_view> pieces = Split(condition, '\'');
  for (size_t i = 1; i < pieces.size(); i += 2) texts.emplace_back(pieces[i]);
  for (const std::string& constant : std::views::join(std::views::values(compared))) {
    if (const auto same = std::ranges::find(texts, constant); same != texts.end()) {
      texts.erase(same);
    }
  }
  return texts;
}

}  // namespace

sql::ConditionParts WithoutStoredTests(sql::ConditionParts parts,
                                       const paimon::TableSchema& schema) {
  const table::StoredMasks masks = table::HeldMasks(schema);
  if (masks.empty()) return parts;
  std::map<std::string, Texts> constants;
  sql::RespellCondition(parts.text, [&](const std::string& path, const std::string& constant) {
    constants[path].push_back(constant);
    return Texts();
  });
  const Texts patterns = OtherTexts(parts.text, constants);
  std::erase_if(parts.compared, [&](const std::string& path) { return !constants.contains(path); });
  for (const auto& [name, mask] : masks) {
    const std::string path = AsciiLower(name);
    if (!std::ranges::all_of(constants[path], std::bind_front(IsStoredValue, mask))) continue;
    parts.compared.erase(path);
    // An encrypted column is decrypted, unless a text of the condition shows that it tests the
    // stored form.
    if (patterns.empty() ? mask.strategy != "encrypt"
                         : std::ranges::all_of(patterns, std::bind_front(IsStoredPart, mask))) {
      parts.computed.erase(path);
    }
  }
  return parts;
}

}  // namespace lakepact::app
