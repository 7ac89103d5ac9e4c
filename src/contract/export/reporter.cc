#include "contract/export/reporter.h"

#include <fmt/format.h>
#include <utility>

#include "support/base/origin.h"

namespace lakepact::schema_export {

Subject About(const Column& column) {
  return {fmt::format("field \"{}\"", column.path), column.field->origin};
}

Subject About(const Table& table) {
  return {fmt::format("asset \"{}\"", table.asset->stored_name()), table.asset->origin};
}

Subject About(const contract::Contract& /*contract*/) { return {"the contract", {.span = Span{}}}; }

void Reporter::Add(Severity severity, const Subject& subject, Code code, std::string_view predicate,
                   std::string hint) {
  findings_.Add(At(subject.origin, {.code = code,
                                    .severity = severity,
                                    .message = fmt::format("{} {} (target {})", subject.words,
                                                           predicate, target_.name()),
                                    .hint = std::move(hint)}));
}

}  // namespace lakepact::schema_export
