#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <ranges>

#include "contract/export/export.h"
#include "contract/storage_type.h"
#include "front/lsp/language/features.h"
#include "front/lsp/language/trail.h"
#include "support/base/text.h"

namespace lakepact::lsp {
namespace {

using contract::Field;
using schema_export::FieldExport;

constexpr size_t kMaxTypeLength = 120;
constexpr size_t kMaxNotes = 12;

// The innermost field that one of the trail's mappings declares.
const Field* FieldOn(const Trail& trail, const std::vector<Field>& fields) {
  for (const Field& field : fields) {
    const auto declares = [&](const Step& step) { return step.parent.span() == field.origin.span; };
    if (std::ranges::none_of(trail.steps, declares)) continue;
    // A part that only the field's type implies has no place of its own.
    const Field* const inner = FieldOn(trail, field.type.children);
    return inner != nullptr && inner->origin.span != field.origin.span ? inner : &field;
  }
  return nullptr;
}

std::string Title(const schema_export::Target& target) {
  if (target.profile == nullptr) return std::string(target.format->title);
  return std::string(target.profile->title);
}

// A loss or a refusal, and the targets that have it.
struct Note {
  bool refusal = false;
  std::string text;
  std::vector<std::string> targets;
};

std::vector<Note> Notes(const std::vector<FieldExport>& exports) {
  std::vector<Note> notes;
  for (const FieldExport& result : exports) {
    const std::string suffix = fmt::format(" (target {})", result.target->name());
    for (const Diagnostic& finding : result.findings.all()) {
      std::string text = finding.message;
      if (text.ends_with(suffix)) text.resize(text.size() - suffix.size());
      auto note = std::ranges::find(notes, text, &Note::text);
      if (note == notes.end()) {
        note = notes.insert(note, {finding.severity == Severity::kError, std::move(text)});
      }
      note->targets.push_back(Title(*result.target));
    }
  }
  std::ranges::stable_partition(notes, &Note::refusal);
  return notes;
}

// Writes Markdown or plain text, in which a contract's own text stays text.
class Writer {
 public:
  explicit Writer(bool markdown) : markdown_(markdown) {}

  std::string Describe(const Field& field) const {
    std::string text =
        fmt::format("{}: {}, {}\n\n", Bold(field.name), Text(contract::Describe(field.type)),
                    field.nullable ? "nullable" : "not null");
    if (!Trim(field.description).empty()) text += Text(Trim(field.description)) + "\n\n";
    const std::vector<FieldExport> exports = schema_export::DescribeField(field);
    for (const FieldExport& result : exports) {
      text += fmt::format("- {}: {}\n", Title(*result.target),
                          result.type.empty() ? "refused" : Code(result.type));
    }
    const std::vector<Note> notes = Notes(exports);
    for (const Note& note : notes | std::views::take(kMaxNotes)) {
      const std::string targets = note.targets.size() == exports.size()
                                      ? "every format"
                                      : fmt::format("{}", fmt::join(note.targets, ", "));
      text +=
          fmt::format("\n{} {}\n",
                      Bold(fmt::format("{} {}:", note.refusal ? "Refused by" : "Lost in", targets)),
                      Text(note.text));
    }
    if (notes.size() > kMaxNotes) {
      text += fmt::format("\nAn export lists {} more.\n", notes.size() - kMaxNotes);
    }
    return text;
  }

 private:
  static std::string OneLine(std::string_view text) {
    std::string line(text);
    std::ranges::replace_if(line, [](char c) { return c == '\n' || c == '\r' || c == '\t'; }, ' ');
    return Printable(line);
  }

  std::string Text(std::string_view text) const {
    std::string escaped;
    for (const char c : OneLine(text)) {
      if (markdown_ && std::string_view("\\`*_[]<>#&~|!").contains(c)) escaped += '\\';
      escaped += c;
    }
    return escaped;
  }

  std::string Bold(std::string_view text) const {
    return markdown_ ? "**" + Text(text) + "**" : Text(text);
  }

  std::string Code(std::string_view type) const {
    std::string code = OneLine(type);
    if (std::string cut = fmt::format("{:.{}}", code, kMaxTypeLength); cut.size() < code.size()) {
      code = cut + "…";
    }
    if (!markdown_) return code;
    // The fence is longer than any run of backticks inside.
    std::string fence = "`";
    while (code.contains(fence)) fence += '`';
    return fmt::format("{0}{1}{2}{1}{0}", fence, fence.size() > 1 ? " " : "", code);
  }

  bool markdown_;
};

}  // namespace

std::optional<Hover> HoverAt(Analysis& analysis, size_t cursor, bool markdown,
                             const OpenFile& open) {
  const Trail trail = TrailToCursor(analysis.tree(), cursor);
  if (!analysis.standard() || !trail.token.has_value()) return std::nullopt;
  const Field* field = DefinitionAt(analysis, cursor, open).value_or(Definition{}).field;
  for (const contract::Asset& asset : analysis.model().assets) {
    if (field == nullptr) field = FieldOn(trail, asset.fields);
  }
  if (field == nullptr) return std::nullopt;
  return Hover{*trail.token.span(), Writer(markdown).Describe(*field)};
}

}  // namespace lakepact::lsp
