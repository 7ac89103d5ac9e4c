#include <fmt/format.h>
#include <algorithm>

#include "contract/lint/checks.h"
#include "front/lsp/language/features.h"
#include "front/lsp/language/spelling.h"
#include "front/lsp/language/trail.h"
#include "support/base/text.h"

namespace lakepact::lsp {
namespace {

// From the first quote to the last; empty without two.
std::string_view Quoted(std::string_view text) {
  const size_t first = text.find('"');
  const size_t last = text.rfind('"');
  return first == last ? std::string_view() : text.substr(first + 1, last - first - 1);
}

// Gives a scalar another text, and keeps its quotes, its anchor and its tag.
std::optional<Fix> Rewrite(const Analysis& analysis, const Node& scalar, std::string_view text,
                           std::string title) {
  Span span = *scalar.span();
  std::string_view written =
      std::string_view(analysis.document().text).substr(span.begin, span.end - span.begin);
  while (written.starts_with('&') || written.starts_with('!')) {
    written = Trim(written.substr(std::min(written.find_first_of(" \t\r\n"), written.size())));
    span.begin = span.end - written.size();
  }
  if (written.find_first_of("\r\n") != std::string_view::npos) return std::nullopt;
  return Fix{std::move(title), span, Spell(text, QuoteOf(written))};
}

// The whole of `text` if that is wrong, else its first wrong word or step; empty if none is.
template <typename IsWrong>
std::string_view WrongPart(std::string_view text, const IsWrong& is_wrong) {
  if (is_wrong(text)) return text;
  for (const std::string_view separators : {"./#,", "./#, -_"}) {
    for (size_t at = 0; at < text.size();) {
      const size_t end = std::min(text.find_first_of(separators, at), text.size());
      const std::string_view part = Trim(text.substr(at, end - at));
      if (is_wrong(part)) return part;
      at = end + 1;
    }
  }
  return {};
}

template <typename IsWrong>
std::optional<Fix> Correct(const Analysis& analysis, const Node& scalar, std::string_view meant,
                           const IsWrong& is_wrong) {
  const std::string& text = scalar.text();
  const std::string_view wrong = WrongPart(text, is_wrong);
  if (wrong.empty()) return std::nullopt;
  return Rewrite(analysis, scalar,
                 std::string(text).replace(wrong.data() - text.data(), wrong.size(), meant),
                 fmt::format("Change \"{}\" to \"{}\"", wrong, meant));
}

// The finding may stand at a neighbour of the name, or at the mapping that holds it.
std::optional<Fix> CorrectReference(Analysis& analysis, const Diagnostic& finding,
                                    const Trail& trail, std::string_view meant) {
  const Node& mapping = analysis.MappingAt({.span = finding.span});
  std::vector<Node> suspects(std::from_range, mapping["logicalTypeOptions"]["required"].items());
  suspects.push_back(mapping["element"]);
  if (!mapping.has_value()) suspects = {trail.Mapping()["resource"], trail.token};
  const std::string_view name = Quoted(finding.message);
  for (const Node& suspect : suspects) {
    auto fix =
        Correct(analysis, suspect, meant, [&](std::string_view part) { return part == name; });
    if (fix) return fix;
  }
  return std::nullopt;
}

std::optional<Fix> DeclareVersion(const Analysis& analysis, std::string_view hint) {
  static constexpr std::string_view kKey = "apiVersion: ";
  const Node& declared = analysis.tree()["apiVersion"];
  const std::string_view line = Quoted(hint);
  if (!declared.is_scalar() || !line.starts_with(kKey)) return std::nullopt;
  const std::string_view version = line.substr(kKey.size());
  return Rewrite(analysis, declared, version, fmt::format("Declare ODCS {}", version));
}

}  // namespace

std::optional<Fix> FixFor(Analysis& analysis, const Diagnostic& finding) {
  if (!finding.span) return std::nullopt;
  if (finding.code == codes::kNeedsVersion) return DeclareVersion(analysis, finding.hint);
  // Any code may carry a suggestion, and SuggestClosest words them all.
  const std::string_view meant = Quoted(finding.hint);
  const std::span candidates(&meant, 1);
  if (meant.empty() || finding.hint != SuggestClosest(meant, candidates)) return std::nullopt;
  const Trail trail = TrailTo(analysis.tree(), finding.span->begin);
  if (finding.code == codes::kDanglingReference) {
    return CorrectReference(analysis, finding, trail, meant);
  }
  // A finding in an included file stands at that file's name, under another path.
  if (trail.token.span() != finding.span || trail.token.path() != finding.path) return std::nullopt;
  if (trail.on_key && trail.Mapping()[meant].kind() != Node::Kind::kAbsent) return std::nullopt;
  return Correct(analysis, trail.token, meant, [&](std::string_view part) {
    return part != meant && !SuggestClosest(part, candidates).empty();
  });
}

}  // namespace lakepact::lsp
