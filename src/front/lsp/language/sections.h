#pragma once

// The mappings that contract/lint/vocabulary.h does not describe: LakeLogic's, Data Package's, and
// the arguments of an ODCS rule. Old synonyms and settings that a run refuses are left out.

#include <string_view>
#include <vector>

#include "front/lsp/language/grammar.h"

namespace lakepact::lsp {

inline constexpr std::string_view kLakeLogicRoot = "lakelogic";
inline constexpr std::string_view kPackageRoot = "package";
inline constexpr std::string_view kOdcsArguments = "arguments";

/// The usual ones among the names that `contract::ParsePhysicalType` takes.
inline constexpr std::string_view kTypeChoices =
    "string boolean tinyint smallint int bigint float double decimal(10,2) date time timestamp "
    "timestamp_ntz timestamp-millis binary array<string> map<string,string>";

/// The `format`s of a date or a time that are no pattern.
std::string_view EpochChoices();
std::string_view RoundingChoices();
std::string_view PeriodChoices();
std::string_view MaskChoices();

/// Empty for an unknown section.
std::vector<KnownKey> KeysOfSection(std::string_view section);

}  // namespace lakepact::lsp
