#include <fmt/format.h>
#include <algorithm>
#include <utility>

#include "contract/resolver.h"
#include "contract/storage_type.h"
#include "front/lsp/language/features.h"
#include "front/lsp/language/salvage.h"
#include "front/lsp/language/scope.h"
#include "front/lsp/language/spelling.h"
#include "support/base/text.h"

namespace lakepact::lsp {
namespace {

using CompletionKind = Completion::Kind;

// Put at the cursor, so that a scalar stands there even if nothing is typed yet.
constexpr char kMarker = '\x01';

// The scalar around the cursor, in the text without the marker.
struct Word {
  Span span;
  /// Up to the cursor, without the quote.
  std::string_view typed;
  char quote = 0;
  /// What stands on its line before and after it, trimmed.
  std::string_view before;
  std::string_view after;
};

// Nullopt where nothing can be inserted.
std::optional<Word> WordAt(std::string_view text, size_t cursor, Span marked) {
  const std::string_view written = text.substr(marked.begin, marked.end - 1 - marked.begin);
  if (written.find_first_of("\r\n") != std::string_view::npos) return std::nullopt;
  Word word{.span = {marked.begin, marked.end - 1},
            .typed = text.substr(marked.begin, cursor - marked.begin)};
  word.quote = QuoteOf(word.typed);
  if (word.quote != 0) {
    word.typed.remove_prefix(1);
    // An open quote runs to the end of the line, over text that must stay.
    if (written.size() < 2 || written.back() != word.quote) word.span.end = cursor;
  } else {
    if (word.typed.starts_with('-') || word.typed.contains(':')) return std::nullopt;
    if (QuoteOf(text.substr(cursor)) != 0) return std::nullopt;
    word.span.end = std::min(word.span.end, text.find_first_of(" \t", cursor));
  }
  const std::string_view head = text.substr(0, word.span.begin);
  if (head.ends_with('"') || head.ends_with('}') || head.ends_with(']')) return std::nullopt;
  word.before = Trim(head.substr(head.find_last_of("\r\n") + 1));
  const std::string_view tail = text.substr(word.span.end);
  word.after = Trim(tail.substr(0, tail.find_first_of("\r\n")));
  return word;
}

class Completer {
 public:
  Completer(Analysis& analysis, const Node& root, Trail trail, const Word& word,
            const OpenFile& open)
      : analysis_(analysis),
        grammar_(GrammarOf(analysis, root)),
        trail_(std::move(trail)),
        word_(word),
        open_(open),
        quote_(analysis.is_json() ? '"' : word.quote) {}

  std::vector<Completion> Items() && {
    const std::span<const Step> steps = trail_.steps;
    if (trail_.on_key) {
      AddKeys(grammar_.At(steps.first(steps.size() - 1)), trail_.Mapping(), trail_.Mapping(1));
      return std::move(items_);
    }
    const Expected expected = grammar_.At(steps);
    const bool in_list = !steps.empty() && steps.back().parent.is_sequence();
    const bool in_flow = std::ranges::any_of(steps, [&](const Step& step) { return IsFlow(step); });
    const bool own_line = !in_flow && word_.before.empty();
    if (own_line && (in_list || expected.list)) {
      opening_ = "- ";
    } else if (expected.list && !expected.lone) {
      opening_ = "[";
      closing_ = "]";
    }
    // The first key of a mapping is a lone word until it has its colon.
    if (expected.is_mapping() && (own_line || (in_list && !in_flow))) {
      AddKeys(expected, Node(), trail_.Mapping());
    }
    AddValues(expected);
    return std::move(items_);
  }

 private:
  bool IsFlow(const Step& step) const {
    const std::string_view start =
        std::string_view(analysis_.document().text).substr(step.parent.span()->begin);
    return start.starts_with('{') || start.starts_with('[');
  }

  void Add(CompletionKind kind, std::string_view label, std::string detail,
           const std::string& spelt) {
    if (label.empty()) return;
    std::string filter(label);
    if (word_.quote != 0) filter = word_.quote + filter + word_.quote;
    items_.push_back({.kind = kind,
                      .label = std::string(label),
                      .detail = std::move(detail),
                      .text = opening_ + spelt + closing_,
                      .filter = std::move(filter)});
  }

  void AddName(std::string_view name, const contract::Field* field) {
    Add(CompletionKind::kName, name, field == nullptr ? "" : contract::Describe(field->type),
        Spell(name, quote_));
  }

  void AddKey(std::string_view name, const KnownKey& key) {
    const Expected& value = key.value;
    const bool opens_block = value.is_mapping() && value.referent == Referent::kNothing;
    std::string spelt = Spell(name, quote_);
    if (!word_.after.starts_with(':')) spelt += opens_block && !analysis_.is_json() ? ":" : ": ";
    Add(CompletionKind::kKey, name, key.required ? "required" : "", spelt);
  }

  void AddKeys(const Expected& expected, const Node& mapping, const Node& owner) {
    std::vector<KnownKey> keys = grammar_.Keys(expected, mapping, owner);
    std::ranges::stable_partition(keys, &KnownKey::required);
    const auto add = [&](std::string_view name, const KnownKey& key) {
      if (mapping[name].kind() == Node::Kind::kAbsent) AddKey(name, key);
    };
    for (const KnownKey& key : keys) {
      if (key.name != kAnyColumn) {
        add(key.name, key);
        continue;
      }
      for (const Declared& column : InScope(analysis_, trail_, Referent::kStoredColumn, open_)) {
        add(column.name, key);
      }
    }
  }

  void AddValues(const Expected& expected) {
    if (expected.boolean) {
      for (const char* flag : {"true", "false"}) Add(CompletionKind::kValue, flag, "", flag);
    }
    for (const std::string_view choice : Split(expected.choices, ' ')) {
      Add(CompletionKind::kValue, choice, "", Spell(choice, quote_));
    }
    if (expected.referent == Referent::kReference) AddReferences();
    const Node list = trail_.steps.empty() ? Node() : trail_.steps.back().parent;
    for (const Declared& each : InScope(analysis_, trail_, expected.referent, open_)) {
      if (!std::ranges::contains(list.items(), each.name, &Node::text)) {
        AddName(each.name, each.field);
      }
    }
  }

  // By name, or by id once the text starts like that; in another file once it has its `#`.
  void AddReferences() {
    const size_t hash = word_.typed.rfind('#');
    const bool elsewhere = hash != std::string_view::npos;
    Analysis* const file =
        OpenBeside(analysis_, word_.typed.substr(0, elsewhere ? hash : 0), open_);
    if (file == nullptr) return;
    const std::string_view rest = word_.typed.substr(hash + 1);
    const bool by_id = rest.starts_with('/') || rest.starts_with("schema/");
    std::string start(word_.typed.substr(0, hash + 1));
    if (by_id) start += rest.starts_with('/') ? "/schema/" : "schema/";
    for (const contract::Asset& asset : file->model().assets) {
      const std::string& name = by_id ? asset.id : asset.name;
      if (!name.empty()) AddPaths(start + name, asset.fields, by_id);
    }
  }

  void AddPaths(std::string_view parent, const std::vector<contract::Field>& fields, bool by_id) {
    for (const contract::Field& field : fields) {
      const std::string& name = by_id ? field.id : field.name;
      if (name.empty()) continue;
      const std::string path = fmt::format("{}{}{}", parent, by_id ? "/properties/" : ".", name);
      AddName(path, &field);
      AddPaths(path, contract::MembersOf(field), by_id);
    }
  }

  Analysis& analysis_;
  Grammar grammar_;
  Trail trail_;
  const Word& word_;
  const OpenFile& open_;
  char quote_;
  /// What makes a list of each item, where one is wanted and has not begun.
  std::string opening_;
  std::string closing_;
  std::vector<Completion> items_;
};

}  // namespace

Completions Complete(Analysis& analysis, size_t cursor, const OpenFile& open) {
  if (!analysis.standard()) return {};
  const std::string& text = analysis.document().text;
  const Node root = Salvage(std::string(text).insert(cursor, 1, kMarker));
  Trail trail = TrailTo(root, cursor);
  if (!trail.token.text().contains(kMarker)) return {};
  const std::optional<Word> word = WordAt(text, cursor, *trail.token.span());
  if (!word) return {};
  return {word->span, Completer(analysis, root, std::move(trail), *word, open).Items()};
}

}  // namespace lakepact::lsp
