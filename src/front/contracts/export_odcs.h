#pragma once

#include <optional>
#include <string>

#include "lakepact/diagnostic.h"
#include "support/base/document.h"

namespace lakepact::codes {
/// The output of `export-odcs` would not read back as the same contract.
inline constexpr Code kExportDiffers{"export-differs"};
}  // namespace lakepact::codes

namespace lakepact::app {

enum class Notation { kYaml, kJson };

/// The contract, whatever its standard, as ODCS. Nullopt, with findings, if it has errors.
std::optional<std::string> ExportOdcs(const Document& document, Notation notation,
                                      Diagnostics& findings);

}  // namespace lakepact::app
