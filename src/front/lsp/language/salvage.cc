#include "front/lsp/language/salvage.h"

#include <algorithm>
#include <cstddef>
#include <string>
#include <utility>

#include "support/base/tree_builder.h"
#include "support/base/yaml.h"

namespace lakepact::lsp {
namespace {

using NodeKind = Node::Kind;
// The column of the key or the dash that owns a value; -1 at the root.
using Indent = std::ptrdiff_t;

bool IsBreak(char c) { return c == '\n' || c == '\r'; }
bool IsBlank(char c) { return c == ' ' || c == '\t' || IsBreak(c); }
bool IsQuote(char c) { return c == '"' || c == '\''; }
bool IsFlowMark(char c) { return c == ',' || c == '[' || c == ']' || c == '{' || c == '}'; }

// A scalar, as far as it stands on one line.
struct Token {
  Span span;
  bool quoted = false;
  bool closed = false;
  /// Just after the colon that makes it a key; else 0.
  size_t colon_end = 0;
};

// The builder throws past the greatest depth, which also bounds the recursion here.
class Salvager {
 public:
  explicit Salvager(std::string_view text) : text_(text) {}

  Node Read() && {
    for (SkipBlanks(); At(at_) == '%' && Column() == 0; SkipBlanks()) SkipLine();
    if (AtDocumentMark()) at_ += 3;
    Value(-1, /*after_key=*/false);
    return builder_.root();
  }

 private:
  char At(size_t offset) const { return offset < text_.size() ? text_[offset] : '\n'; }
  Indent Column() const { return static_cast<Indent>(at_ - line_); }
  bool AtDash() const { return At(at_) == '-' && IsBlank(At(at_ + 1)); }
  bool AtDocumentMark() const {
    return Column() == 0 && text_.substr(at_).starts_with("---") && IsBlank(At(at_ + 3));
  }
  bool AtEnd() const { return at_ >= text_.size() || AtDocumentMark(); }

  void SkipLine() {
    while (!IsBreak(At(at_))) ++at_;
  }

  void SkipBlanks() {
    while (at_ < text_.size()) {
      const char c = text_[at_];
      if (c == '#' || (c == '/' && At(at_ + 1) == '/' && open_maps_ > 0)) {
        SkipLine();
      } else if (IsBlank(c)) {
        ++at_;
        if (IsBreak(c)) line_ = at_;
      } else {
        return;
      }
    }
  }

  // Whether the next token is at least this deep.
  bool NextReaches(Indent column) {
    SkipBlanks();
    return !AtEnd() && Column() >= column;
  }

  Token Scan(bool in_flow) const {
    Token token{.span = {at_, at_}, .quoted = IsQuote(At(at_))};
    size_t end = at_;
    if (token.quoted) {
      const char quote = At(end++);
      while (!token.closed && !IsBreak(At(end))) {
        const char c = At(end++);
        const bool escapes = quote == '"' ? c == '\\' : c == quote && At(end) == quote;
        if (escapes && !IsBreak(At(end))) ++end;
        token.closed = c == quote && !escapes;
      }
      token.span.end = end;
      while (At(end) == ' ') ++end;
      if (At(end) == ':') token.colon_end = end + 1;
      return token;
    }
    const auto ends_word = [&](char c) { return IsBlank(c) || (in_flow && IsFlowMark(c)); };
    for (; !IsBreak(At(end)) && !(in_flow && IsFlowMark(At(end))); ++end) {
      if (At(end) == '#' && end > at_ && IsBlank(At(end - 1))) break;
      if (At(end) == ':' && ends_word(At(end + 1))) {
        token.colon_end = end + 1;
        break;
      }
      if (!IsBlank(At(end))) token.span.end = end + 1;
    }
    return token;
  }

  std::string TextOf(const Token& token) const {
    const std::string_view raw = text_.substr(token.span.begin, token.span.end - token.span.begin);
    if (!token.quoted) return std::string(raw);
    const std::string_view inside = raw.substr(1, raw.size() - (token.closed ? 2 : 1));
    if (inside.find_first_of("\\'") == std::string_view::npos) return std::string(inside);
    Diagnostics ignored;
    const std::optional<Node> unescaped = ParseYaml(raw, ignored);
    return unescaped ? unescaped->text() : std::string(inside);
  }

  void Take(const Token& token, std::string_view anchor = {}) {
    builder_.Scalar(NodeKind::kString, TextOf(token), token.span, anchor);
    at_ = std::max(token.span.end, token.colon_end);
  }

  void TakeKey(const Token& token) {
    if (token.quoted || TextOf(token) != "<<") return Take(token);
    builder_.MergeKey(token.span);
    at_ = std::max(token.span.end, token.colon_end);
  }

  void Null(size_t at) { builder_.Scalar(NodeKind::kNull, "", {at, at}); }

  // The name after `&`, `*` or `!`.
  std::string_view TakeName() {
    const size_t begin = ++at_;
    while (!IsBlank(At(at_)) && !IsFlowMark(At(at_))) ++at_;
    return text_.substr(begin, at_ - begin);
  }

  // Passes blanks, tags and an anchor, and returns the anchor.
  std::string_view SkipToValue() {
    std::string_view anchor;
    for (SkipBlanks(); At(at_) == '&' || At(at_) == '!'; SkipBlanks()) {
      const bool is_anchor = At(at_) == '&';
      const std::string_view name = TakeName();
      if (is_anchor) anchor = name;
    }
    return anchor;
  }

  void Alias() {
    const size_t begin = at_;
    const std::string_view name = TakeName();
    try {
      builder_.Alias(name, {begin, at_});
    } catch (const Error& error) {
      if (error.code() != codes::kSyntax) throw;
      Null(at_);
    }
  }

  void Value(Indent owner, bool after_key) {
    const size_t start = at_;
    const size_t line = line_;
    const std::string_view anchor = SkipToValue();
    const bool beside_key = after_key && line_ == line;
    const bool level_list = after_key && Column() == owner && AtDash();
    if (AtEnd() || (line_ != line && Column() <= owner && !level_list)) return Null(start);
    const char first = At(at_);
    if (first == '{' || first == '[') return Flow(owner, anchor);
    if (first == '*') return Alias();
    if (first == '|' || first == '>') return BlockScalar(owner, anchor);
    if (!beside_key && AtDash()) return Sequence(owner, anchor);
    const Token token = Scan(/*in_flow=*/false);
    if (!beside_key && (token.colon_end != 0 || KeyFollows())) return Mapping(anchor);
    Take(token, anchor);
  }

  // Whether the next line has a key in the column of this token.
  bool KeyFollows() {
    const auto saved = std::pair(at_, line_);
    const Indent column = Column();
    SkipLine();
    const bool follows = NextReaches(column) && Column() == column && !AtDash() &&
                         Scan(/*in_flow=*/false).colon_end != 0;
    std::tie(at_, line_) = saved;
    return follows;
  }

  void BlockScalar(Indent owner, std::string_view anchor) {
    Span span{at_, at_};
    do {
      SkipLine();
      span.end = at_;
    } while (NextReaches(owner + 1));
    builder_.Scalar(NodeKind::kString, "", span, anchor);
  }

  void Mapping(std::string_view anchor) {
    const Indent column = Column();
    builder_.Open(NodeKind::kMapping, {at_, at_}, anchor);
    while (NextReaches(column)) {
      if (Column() > column || AtDash()) {
        SkipLine();
        continue;
      }
      const Token key = Scan(/*in_flow=*/false);
      TakeKey(key);
      if (key.colon_end != 0) {
        Value(column, /*after_key=*/true);
      } else {
        Null(at_);
        SkipLine();
      }
    }
    builder_.Close({});
  }

  void Sequence(Indent owner, std::string_view anchor) {
    const Indent column = Column();
    builder_.Open(NodeKind::kSequence, {at_, at_}, anchor);
    while (NextReaches(column)) {
      if (Column() == column && AtDash()) {
        ++at_;
        Value(column, /*after_key=*/false);
        continue;
      }
      if (Column() == owner) break;
      // An entry that still lacks its dash.
      if (Column() == column) Take(Scan(/*in_flow=*/false));
      SkipLine();
    }
    builder_.Close({});
  }

  void Flow(Indent owner, std::string_view anchor) {
    const bool is_map = At(at_) == '{';
    builder_.Open(is_map ? NodeKind::kMapping : NodeKind::kSequence, {at_, at_ + 1}, anchor);
    ++at_;
    ++(is_map ? open_maps_ : open_lists_);
    Span closer;
    for (SkipBlanks(); !AtEnd(); SkipBlanks()) {
      const char c = At(at_);
      if (c == (is_map ? '}' : ']')) {
        closer = {at_, at_ + 1};
        ++at_;
        break;
      }
      if ((c == '}' && open_maps_ > 0) || (c == ']' && open_lists_ > 0)) break;
      if (Column() <= owner) break;
      if (c == ',' || c == '}' || c == ']') {
        ++at_;
      } else if (is_map && IsFlowMark(c)) {
        // An entry of the list around, after one that was left open.
        if (open_lists_ > 0) break;
        ++at_;
      } else if (is_map) {
        FlowEntry(owner);
      } else if (open_maps_ > 0 && AtQuotedKey()) {
        break;
      } else {
        FlowValue(owner, SkipToValue());
      }
    }
    --(is_map ? open_maps_ : open_lists_);
    builder_.Close(closer);
  }

  bool AtQuotedKey() const { return IsQuote(At(at_)) && Scan(/*in_flow=*/true).colon_end != 0; }

  void FlowEntry(Indent owner) {
    const Token key = Scan(/*in_flow=*/true);
    TakeKey(key);
    const size_t start = at_;
    if (key.colon_end == 0) return Null(start);
    const std::string_view anchor = SkipToValue();
    if (Column() <= owner || AtQuotedKey()) return Null(start);
    FlowValue(owner, anchor);
  }

  void FlowValue(Indent owner, std::string_view anchor) {
    const char c = At(at_);
    if (c == '{' || c == '[') return Flow(owner, anchor);
    if (AtEnd() || IsFlowMark(c)) return Null(at_);
    if (c == '*') return Alias();
    Take(Scan(/*in_flow=*/true), anchor);
  }

  std::string_view text_;
  size_t at_ = 0;
  /// Where the line of `at_` begins.
  size_t line_ = 0;
  int open_maps_ = 0;
  int open_lists_ = 0;
  Diagnostics ignored_;
  TreeBuilder builder_{ignored_};
};

}  // namespace

Node Salvage(std::string_view text) {
  if (text.size() > kMaxDocumentBytes) return {};
  try {
    return Salvager(text).Read();
  } catch (const Error&) {
    return {};
  }
}

}  // namespace lakepact::lsp
