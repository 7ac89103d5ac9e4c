#include "support/base/yaml.h"

#include <fmt/format.h>
#include <yaml.h>
#include <algorithm>
#include <memory>
#include <new>

#include "support/base/ascii.h"
#include "support/base/text.h"
#include "support/base/tree_builder.h"

namespace lakepact {
namespace {

using Kind = Node::Kind;

constexpr std::string_view kDigits = "0123456789";

bool MadeOf(std::string_view text, std::string_view alphabet) {
  return !text.empty() && text.find_first_not_of(alphabet) == std::string_view::npos;
}

std::string_view Unsigned(std::string_view text) {
  return text.substr(text.starts_with('+') || text.starts_with('-') ? 1 : 0);
}

bool IsOneOf(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::contains(words, text);
}

// The core schema of YAML 1.2.
Kind PlainKind(std::string_view text) {
  if (IsOneOf(text, {"", "~", "null", "Null", "NULL"})) return Kind::kNull;
  if (IsOneOf(text, {"true", "True", "TRUE", "false", "False", "FALSE"})) return Kind::kBool;
  if (text.front() > '9') return Kind::kString;
  if (MadeOf(Unsigned(text), kDigits) ||
      (text.starts_with("0o") && MadeOf(text.substr(2), "01234567")) ||
      (text.starts_with("0x") && MadeOf(text.substr(2), "0123456789abcdefABCDEF"))) {
    return Kind::kInteger;
  }
  const bool is_float = IsDecimalNumber(text) || IsOneOf(text, {".nan", ".NaN", ".NAN"}) ||
                        IsOneOf(Unsigned(text), {".inf", ".Inf", ".INF"});
  return is_float ? Kind::kFloat : Kind::kString;
}

std::string_view View(const yaml_char_t* text) {
  return text == nullptr ? "" : reinterpret_cast<const char*>(text);
}

std::string SyntaxHint(std::string_view problem, std::string_view context, std::string_view rest) {
  if (rest.starts_with('\t') || problem.contains("tab character")) {
    return "indent with spaces, not tabs";
  }
  if (problem.contains("escape") || problem.contains("hexdecimal")) {
    return "put text with backslashes in single quotes";
  }
  if (context.contains("quoted scalar")) return "close the quote";
  if (context.contains("flow")) return "look for a missing comma or closing bracket";
  if (problem.contains("mapping values")) {
    return "quote text that contains \": \", or line the key up with its neighbours";
  }
  if (problem.contains("cannot start any token")) return "put the value in quotes";
  if (problem.contains("expected ':'")) return "write a colon and a space after the key";
  return "check the indentation and the quotes here and on the line before";
}

class YamlParser {
 public:
  YamlParser(std::string_view text, Diagnostics& findings)
      : text_(text), findings_(findings), builder_(findings) {
    if (yaml_parser_initialize(&parser_) == 0) throw std::bad_alloc();
    yaml_parser_set_encoding(&parser_, YAML_UTF8_ENCODING);
    yaml_parser_set_input_string(
        &parser_, reinterpret_cast<const yaml_char_t*>(text.empty() ? "" : text.data()),
        text.size());
  }
  YamlParser(const YamlParser&) = delete;
  YamlParser& operator=(const YamlParser&) = delete;
  ~YamlParser() { yaml_parser_delete(&parser_); }

  Node Parse() {
    while (true) {
      yaml_event_t event;
      if (yaml_parser_parse(&parser_, &event) == 0) Fail();
      const std::unique_ptr<yaml_event_t, decltype(&yaml_event_delete)> owner(&event,
                                                                              yaml_event_delete);
      if (event.type == YAML_STREAM_END_EVENT) break;
      Handle(event, {Offset(event.start_mark), Offset(event.end_mark)});
    }
    if (builder_.root().kind() != Kind::kAbsent) return builder_.root();
    return Node::Scalar(Kind::kNull, "", {.span = Span{}});
  }

 private:
  // Marks count characters. They come nearly in order, so a cursor converts them in linear time.
  size_t Offset(const yaml_mark_t& mark) {
    if (is_ascii_) return std::min(mark.index, text_.size());
    const auto inside = [this] { return byte_ < text_.size() && (text_[byte_] & 0xC0) == 0x80; };
    for (; character_ < mark.index && byte_ < text_.size(); ++character_) {
      for (++byte_; inside();) ++byte_;
    }
    for (; character_ > mark.index; --character_) {
      for (--byte_; byte_ > 0 && inside();) --byte_;
    }
    return byte_;
  }

  void Handle(const yaml_event_t& event, Span span) {
    if (event.type == YAML_DOCUMENT_END_EVENT) ended_ = true;
    if (ended_) return RefuseMore(event, span);
    switch (event.type) {
      case YAML_SCALAR_EVENT:
        return Scalar(event, span);
      case YAML_ALIAS_EVENT:
        return builder_.Alias(View(event.data.alias.anchor), span);
      case YAML_SEQUENCE_START_EVENT:
        return builder_.Open(Kind::kSequence, span, View(event.data.sequence_start.anchor));
      case YAML_MAPPING_START_EVENT:
        return builder_.Open(Kind::kMapping, span, View(event.data.mapping_start.anchor));
      case YAML_SEQUENCE_END_EVENT:
      case YAML_MAPPING_END_EVENT:
        return builder_.Close(span);
      default:
        return;
    }
  }

  // A closing `---` with nothing after it is harmless.
  void RefuseMore(const yaml_event_t& event, Span span) const {
    if (event.type == YAML_DOCUMENT_START_EVENT || event.type == YAML_DOCUMENT_END_EVENT) return;
    if (event.type == YAML_SCALAR_EVENT && event.data.scalar.length == 0) return;
    builder_.Fail(codes::kSyntax, "the file holds a second document", span,
                  "keep one document in each file");
  }

  void Scalar(const yaml_event_t& event, Span span) {
    const auto& scalar = event.data.scalar;
    std::string text(reinterpret_cast<const char*>(scalar.value), scalar.length);
    const std::string_view tag = View(scalar.tag);
    const bool plain = tag.empty() && scalar.style == YAML_PLAIN_SCALAR_STYLE;
    if (plain && text == "<<") return builder_.MergeKey(span);
    if (tag.size() > 1 && !tag.starts_with("tag:yaml.org,2002:")) {
      findings_.Add({.code = codes::kUnsupported,
                     .message = fmt::format("the tag {} is not supported", tag),
                     .path = builder_.Path(),
                     .span = span,
                     .hint = "write the value itself, in quotes if it starts with !"});
    }
    const bool typed = plain || IsOneOf(tag.substr(tag.rfind(':') + 1),  //
                                        {"null", "bool", "int", "float"});
    const Kind kind = typed ? PlainKind(text) : Kind::kString;
    builder_.Scalar(kind, std::move(text), span, View(scalar.anchor));
  }

  [[noreturn]] void Fail() {
    if (parser_.error == YAML_MEMORY_ERROR) throw std::bad_alloc();
    const std::string_view problem = parser_.problem;
    if (parser_.error == YAML_READER_ERROR) {
      // The reader runs ahead of the events, so the builder's path would mislead.
      throw Error({.code = codes::kSyntax,
                   .message = fmt::format("the file is not readable text: {}", problem),
                   .span = Span{parser_.problem_offset, parser_.problem_offset},
                   .hint = "save it as UTF-8, without control characters"});
    }
    const std::string_view context = parser_.context == nullptr ? "" : parser_.context;
    // What was left open is noticed far from the mistake.
    const bool unclosed = problem.contains("end of stream") || problem.contains("expected ':'");
    const size_t at = Offset(unclosed ? parser_.context_mark : parser_.problem_mark);
    builder_.Fail(codes::kSyntax,
                  fmt::format("invalid YAML: {}", Trim(fmt::format("{} {}", problem, context))),
                  {at, at}, SyntaxHint(problem, context, text_.substr(at)));
  }

  std::string_view text_;
  bool is_ascii_ = IsAscii(text_);
  Diagnostics& findings_;
  TreeBuilder builder_;
  yaml_parser_t parser_{};
  size_t character_ = 0;
  size_t byte_ = 0;
  bool ended_ = false;
};

// Text that opens like JSON may still be YAML's flow style. If it is neither, JSON's error stands.
Node ParseBracketed(std::string_view text, Diagnostics& findings) {
  try {
    TreeBuilder builder(findings);
    ParseJson(text, builder);
    return builder.root();
  } catch (const Error& json_error) {
    if (json_error.code() != codes::kSyntax) throw;
    findings = {};
    try {
      return YamlParser(text, findings).Parse();
    } catch (const Error& yaml_error) {
      const bool quoted_keys = Trim(Trim(text).substr(1)).starts_with('"');
      if (yaml_error.code() != codes::kSyntax || !quoted_keys) throw;
      throw Error(json_error.diagnostic());
    }
  }
}

}  // namespace

std::optional<Node> ParseYaml(std::string_view text, Diagnostics& findings) {
  Diagnostics found;
  std::optional<Node> root;
  try {
    if (text.size() > kMaxDocumentBytes) {
      throw Error(
          {.code = codes::kLimitExceeded,
           .message = fmt::format("the document is larger than {} MiB", kMaxDocumentBytes >> 20),
           .span = Span{},
           .hint = "split the document"});
    }
    const bool bracketed = Trim(text).starts_with('{') || Trim(text).starts_with('[');
    root = bracketed ? ParseBracketed(text, found) : YamlParser(text, found).Parse();
  } catch (const Error& error) {
    found.Add(error.diagnostic());
  }
  for (const Diagnostic& finding : found.all()) findings.Add(finding);
  return root;
}

bool IsDecimalNumber(std::string_view text) {
  text = Unsigned(text);
  if (const size_t e = text.find_first_of("eE"); e != std::string_view::npos) {
    if (!MadeOf(Unsigned(text.substr(e + 1)), kDigits)) return false;
    text = text.substr(0, e);
  }
  return text != "." && MadeOf(text, "0123456789.") && text.find('.') == text.rfind('.');
}

}  // namespace lakepact
