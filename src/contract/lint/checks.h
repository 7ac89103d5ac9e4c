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
/// A key or a value of a later ODCS version than the declared one.
inline constexpr Code kNeedsVersion{"needs-version"};
/// The standard's text allows this, but the version's JSON Schema refuses it.
inline constexpr Code kSchemaSlip{"schema-slip"};
inline constexpr Code kDuplicateId{"duplicate-id"};
inline constexpr Code kDuplicateValue{"duplicate-value"};
inline constexpr Code kDanglingReference{"dangling-reference"};
/// The two sides of a relationship cannot be compared.
inline constexpr Code kRelationshipMismatch{"relationship-mismatch"};
/// Limits that no value can meet.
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
