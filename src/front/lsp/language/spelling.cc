#include "front/lsp/language/spelling.h"

#include <fmt/format.h>
#include <algorithm>

#include "support/base/yaml.h"

namespace lakepact::lsp {
namespace {

bool IsControl(char c) { return static_cast<unsigned char>(c) < ' ' || c == '\x7F'; }

bool ReadsAsItself(std::string_view text) {
  if (text.find_first_of(",[]{}") != std::string_view::npos) return false;
  Diagnostics ignored;
  const Node read = ParseYaml(text, ignored).value_or(Node());
  return read.kind() == Node::Kind::kString && read.text() == text;
}

}  // namespace

std::string Spell(std::string_view text, char quote) {
  if (quote == 0 && ReadsAsItself(text)) return std::string(text);
  if (quote == 0 || std::ranges::any_of(text, IsControl)) quote = '"';
  std::string spelt(1, quote);
  for (const char c : text) {
    if (IsControl(c)) {
      spelt += fmt::format("\\u{:04X}", static_cast<int>(c));
      continue;
    }
    if (quote == '"' && (c == '"' || c == '\\')) spelt += '\\';
    if (quote == '\'' && c == '\'') spelt += '\'';
    spelt += c;
  }
  return spelt + quote;
}

char QuoteOf(std::string_view written) {
  return written.starts_with('"') || written.starts_with('\'') ? written.front() : '\0';
}

}  // namespace lakepact::lsp
