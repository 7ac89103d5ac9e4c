#include "lake/views/iceberg/stored_options.h"

#include <string>
#include <utility>

#include "support/base/text.h"

namespace lakepact::publish {
namespace {

constexpr const char* kStorageKey = "metadata.iceberg.storage";
/// Marks a `glue-catalog` that is stored in Java's spelling. Holds the client class given, if any.
constexpr const char* kGlueMarkKey = "metadata.iceberg.glue.given-client-class";

/// Java Paimon cannot open a table whose storage it has no name for.
void SpellGlueAsJava(paimon::Options& options) {
  if (!EqualsIgnoreAsciiCase(paimon::FindOption(options, kStorageKey).value_or(""), "glue-catalog"))
    return;
  options[kStorageKey] = "hive-catalog";
  options[kGlueMarkKey] = std::exchange(options[std::string(kClientClassKey)], kGlueClientClass);
}

void SpellGlueAsGiven(paimon::Options& options) {
  const auto mark = options.extract(kGlueMarkKey);
  if (!mark || paimon::FindOption(options, kStorageKey) != "hive-catalog" ||
      paimon::FindOption(options, kClientClassKey) != kGlueClientClass)
    return;
  options[kStorageKey] = "glue-catalog";
  options.erase(std::string(kClientClassKey));
  if (!mark.mapped().empty()) options.emplace(kClientClassKey, mark.mapped());
}

/// Where an option has both names, `kUserPrefix` wins: it was set later.
paimon::Options WithPrefix(const paimon::Options& options, std::string_view prefix) {
  paimon::Options renamed;
  for (const auto& [key, value] : options) {
    std::string name = key;
    for (const std::string_view old : {kOwnPrefix, kUserPrefix}) {
      if (key.starts_with(old) && key != kFreshnessKey) name.replace(0, old.size(), prefix);
    }
    renamed[name] = value;
  }
  return renamed;
}

bool HasStorage(const paimon::Options& options) {
  const auto storage = paimon::FindOption(options, kStorageKey);
  return storage && !EqualsIgnoreAsciiCase(*storage, "disabled");
}

bool HidesRows(const paimon::Options& options, bool has_primary_key) {
  return has_primary_key || paimon::BoolOption(options, "deletion-vectors.enabled", false);
}

}  // namespace

paimon::Options ToStoredOptions(const paimon::Options& given, bool has_primary_key) {
  const bool every_commit =
      paimon::ChoiceOption(given, kFreshnessKey, {"commit", "compaction"}) == "commit";
  paimon::Options stored = WithPrefix(
      given, HidesRows(given, has_primary_key) && every_commit ? kOwnPrefix : kUserPrefix);
  SpellGlueAsJava(stored);
  return stored;
}

paimon::Options ToUserOptions(const paimon::Options& stored, bool has_primary_key) {
  paimon::Options options = WithPrefix(stored, kUserPrefix);
  SpellGlueAsGiven(options);
  if (HidesRows(stored, has_primary_key) && HasStorage(stored)) {
    options[std::string(kFreshnessKey)] = "compaction";
  }
  return options;
}

void ChooseManifestCodec(paimon::Options& options) {
  if (paimon::FindOption(WithPrefix(options, kUserPrefix), kManifestCodecKey)) return;
  options.emplace(kManifestCodecKey, "deflate");
}

paimon::Options QuarantineOptions(const paimon::Options& stored) {
  paimon::Options options = ToUserOptions(stored, /*has_primary_key=*/false);
  std::erase_if(options, [](const auto& option) { return !option.first.starts_with(kUserPrefix); });
  if (const auto name = options.find("metadata.iceberg.table"); name != options.end()) {
    name->second += "_quarantine";
  }
  return options;
}

bool HasView(const paimon::Options& options) {
  return HasStorage(WithPrefix(options, kUserPrefix));
}

}  // namespace lakepact::publish
