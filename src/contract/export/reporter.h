#pragma once

#include <string>
#include <string_view>

#include "contract/export/catalog.h"
#include "contract/export/codes.h"
#include "contract/export/table.h"
#include "lakepact/diagnostic.h"

namespace lakepact::schema_export {

/// What a finding is about: its words at the start of the message, and its position.
struct Subject {
  std::string words;
  Origin origin;

  /// The same subject, pointing at `node` if that has a position.
  Subject At(const Node& node) const { return {words, node.span() ? node.origin() : origin}; }
};

Subject About(const Column& column);
Subject About(const Table& table);
Subject About(const contract::Contract& contract);

/// Words every finding of one export as `<subject> <predicate> (target <name>)`.
class Reporter {
 public:
  Reporter(const Target& target, Diagnostics& findings)
      : target_(target), findings_(findings), errors_before_(findings.error_count()) {}

  /// There will be no document.
  void Refuse(const Subject& subject, Code code, std::string_view predicate, std::string hint) {
    Add(Severity::kError, subject, code, predicate, std::move(hint));
  }
  /// The document says less than the contract.
  void Lose(const Subject& subject, Code code, std::string_view predicate, std::string hint = {}) {
    Add(Severity::kWarning, subject, code, predicate, std::move(hint));
  }

  bool refused() const { return findings_.error_count() > errors_before_; }
  const Target& target() const { return target_; }
  const Format& format() const { return *target_.format; }

 private:
  void Add(Severity severity, const Subject& subject, Code code, std::string_view predicate,
           std::string hint);

  const Target& target_;
  Diagnostics& findings_;
  size_t errors_before_;
};

}  // namespace lakepact::schema_export
