#include <algorithm>
#include <utility>

#include "front/lsp/message.h"
#include "front/lsp/requests.h"
#include "support/base/text.h"

namespace lakepact::lsp {
namespace {

// A finding about a whole mapping marks its first line, and one at a point the word there.
Span Underline(std::string_view text, const Diagnostic& finding) {
  Span span = finding.span.value_or(Span{});
  span.begin = std::min(span.begin, text.size());
  const bool point = span.end <= span.begin;
  const std::string_view rest =
      text.substr(span.begin, point ? text.size() : span.end - span.begin);
  return {span.begin,
          span.begin + std::min(rest.find_first_of(point ? " \t\r\n," : "\r\n"), rest.size())};
}

bool WantsQuickFixes(const Json& params) {
  const Json& only = Member(params, "context.only");
  return !only.is_array() ||
         std::ranges::any_of(only, [](const Json& kind) { return kind == "quickfix"; });
}

}  // namespace

Json DiagnosticOf(const File& file, const Diagnostic& finding, std::string_view source) {
  std::string message = Printable(finding.message);
  if (!finding.hint.empty()) message += "\nhint: " + Printable(finding.hint);
  return {{"range", file.RangeOf(Underline(file.buffer().body(), finding))},
          {"severity", std::to_underlying(finding.severity) + 1},
          {"code", finding.code.name},
          {"source", source},
          {"message", std::move(message)}};
}

Json CodeActions(Workspace& workspace, const Json& params) {
  File& file = workspace.Named(params);
  const Span asked{file.OffsetAt(params, "range.start"), file.OffsetAt(params, "range.end")};
  Json actions = Json::array();
  if (!WantsQuickFixes(params)) return actions;
  for (const Diagnostic& finding : file.analysis().findings().all()) {
    const Span marked = Underline(file.buffer().body(), finding);
    if (marked.end < asked.begin || marked.begin > asked.end) continue;
    const std::optional<Fix> fix = FixFor(file.analysis(), finding);
    if (!fix) continue;
    Json action{{"title", Printable(fix->title)}, {"kind", "quickfix"}, {"isPreferred", true}};
    action["diagnostics"].push_back(DiagnosticOf(file, finding));
    action["edit"]["changes"][file.uri()].push_back(
        {{"range", file.RangeOf(fix->replaced)}, {"newText", fix->text}});
    actions.push_back(std::move(action));
  }
  return actions;
}

}  // namespace lakepact::lsp
