#include "contract/mask_keys.h"

#include <fmt/format.h>
#include <string>
#include <utility>
#include <vector>

#include "contract/label_words.h"
#include "contract/masks.h"
#include "contract/personal_data.h"
#include "support/base/text.h"

namespace lakepact::contract {
namespace {

// The key without its vendor, and without words such as "strategy".
std::string Stem(std::string_view key) {
  std::string stem;
  for (const std::string& word : WordsOf(key.substr(key.find_last_of(".:/") + 1))) {
    if (!IsAmong(word,
                 "x lakepact lakelogic data pii column is with strategy type method mode policy "
                 "rule function")) {
      stem += word;
    }
  }
  return stem;
}

bool IsNear(std::string_view word, std::string_view key) {
  return word == key || IsOneSlipApart(word, key);
}

}  // namespace

std::string_view WithoutOurPrefix(std::string_view key) {
  for (const std::string_view prefix : {"lakepact.", "lakelogic.", "packata."}) {
    if (key.starts_with(prefix)) return key.substr(prefix.size());
  }
  return key;
}

std::string_view MeantMaskKey(std::string_view key, const Node& value) {
  const std::string stem = Stem(key);
  if (IsNear(stem, "maskingformat") || stem == "maskformat") return "masking_format";
  if (IsNear(stem, "alreadymasked")) return "alreadyMasked";
  const auto names_mask = [&] { return !SuggestClosest(value.text(), kMaskNames).empty(); };
  const auto asks = [&] { return SaysYes(value) || (names_mask() && !SaysNo(value)); };
  bool meant = false;
  if (IsNear(stem, "masking")) {
    meant = asks() || !IsAmong(stem, "making marking asking basking tasking mashing");
  } else if (IsNear(stem, "mask") || stem == "masked") {
    // "mask" may also be a bit mask, or the pattern of an input field.
    const bool is_mask = IsAmong(stem, "mask masks masked maks msk");
    meant = is_mask && (asks() || names_mask() || WithoutOurPrefix(key) != key);
  } else if (IsAmong(stem,
                     "redact redaction nullify hash hashing encrypt anonymize anonymise "
                     "anonymization anonymisation pseudonymize obfuscate obfuscation")) {
    meant = asks();
  }
  return meant ? "masking" : "";
}

Mask ReadMask(const Node& name, Reader& reader) {
  const std::string text = reader.Text(name);
  if (const auto index = FindName(text, kMaskNames)) return static_cast<Mask>(*index);
  if (std::string hint = SuggestClosest(text, kMaskNames); !hint.empty()) {
    reader.Fail(name, codes::kInvalidValue, fmt::format("\"{}\" is not a mask", text),
                std::move(hint));
  } else if (name.is_scalar()) {
    reader.Warn(name, codes::kInvalidValue,
                fmt::format("\"{}\" is not a known mask, so the value is redacted", text),
                SuggestOneOf(text, kMaskNames));
  }
  return Mask::kRedact;
}

bool SaysYes(const Node& value) { return IsAmong(Squash(value.text()), "true yes y on 1"); }

bool SaysNo(const Node& value) {
  if (!value.is_scalar()) return value.items().empty() && value.entries().empty();
  const std::string text = Squash(value.text());
  return text.empty() ||
         IsAmong(text, "false no n off 0 none null na notapplicable nonpii notpii nopii");
}

}  // namespace lakepact::contract
