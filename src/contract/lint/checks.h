#pragma once

// The passes of a lint. Each adds what it finds, in no order.

#include <string>
#include <utility>

#include "contract/codes.h"
#include "contract/lint/vocabulary.h"
#include "contract/model.h"
#include "lakepact/diagnostic.h"
#include "support/base/origin.h"

namespace lakepact::codes {
/// A key or a value came with a later ODCS version than the contract declares. The hint names that
/// version.
inline constexpr Code kNeedsVersion{"needs-version"};
/// The ODCS standard allows this, but a mistake in that version's JSON Schema refuses it.
inline constexpr Code kSchemaSlip{"schema-slip"};
/// Two entries of a list share an `id`, or two fields share a field id.
inline constexpr Code kDuplicateId{"duplicate-id"};
/// An allowed value or a position in a key is repeated.
inline constexpr Code kDuplicateValue{"duplicate-value"};
/// A relationship or another reference names something that is not in the contract.
inline constexpr Code kDanglingReference{"dangling-reference"};
/// The two sides of a relationship differ in their number of columns, or in type.
inline constexpr Code kRelationshipMismatch{"relationship-mismatch"};
/// No value can meet the bounds, lengths or thresholds, or an allowed value breaks the type or
/// another constraint.
inline constexpr Code kContradiction{"contradiction"};
}  // namespace lakepact::codes

namespace lakepact::contract::lint {

/// What the JSON Schema of `version` asks of an ODCS document, and that entries of a list differ.
void CheckStructure(const Node& root, Version version, Diagnostics& findings);

/// Limits, allowed values, patterns and thresholds.
void CheckValues(const Contract& contract, Diagnostics& findings);

/// Names and field ids that clash.
void CheckNames(const Contract& contract, Diagnostics& findings);

/// Keys, relationships and service levels that point nowhere.
void CheckReferences(const Contract& contract, Diagnostics& findings);

inline Diagnostic Problem(const Origin& at, Code code, std::string message, std::string hint) {
  return At(at, {.code = code, .message = std::move(message), .hint = std::move(hint)});
}

inline Diagnostic AsWarning(Diagnostic finding) {
  finding.severity = Severity::kWarning;
  return finding;
}

/// Calls `visit` on each field at every depth.
template <typename Visit>
void ForEachField(const std::vector<Field>& fields, const Visit& visit) {
  for (const Field& field : fields) {
    visit(field);
    ForEachField(field.type.children, visit);
  }
}

}  // namespace lakepact::contract::lint
