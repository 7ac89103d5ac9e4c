#pragma once

// The language features, in byte offsets. Each is in the file that is named above it, works on text
// that does not parse, and gives nothing for a document that is no contract.

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "front/lsp/language/analysis.h"

namespace lakepact::lsp {

/// The analysis of another file, which outlives the call that asks for it; null if there is none.
using OpenFile = std::function<Analysis*(const std::string& path)>;

// completion.cc
struct Completion {
  enum class Kind { kKey, kValue, kName };

  Kind kind = Kind::kValue;
  std::string label;
  std::string detail;
  /// Takes the place of `Completions::replaced`.
  std::string text;
  /// The label as the user would type it here, opening quote included.
  std::string filter;
};
struct Completions {
  /// Within one line, around the cursor.
  Span replaced;
  /// The likeliest first. The editor filters them.
  std::vector<Completion> items;
};
Completions Complete(Analysis& analysis, size_t cursor, const OpenFile& open);

// fixes.cc
struct Fix {
  std::string title;
  Span replaced;
  std::string text;
};
/// The edit that one of the analysis's findings suggests, if it suggests one.
std::optional<Fix> FixFor(Analysis& analysis, const Diagnostic& finding);

// hover.cc
struct Hover {
  Span span;
  std::string text;
};
/// What each export makes of the field that is declared or named at the cursor.
std::optional<Hover> HoverAt(Analysis& analysis, size_t cursor, bool markdown,
                             const OpenFile& open);

// outline.cc
struct Symbol {
  enum class Kind { kAsset, kField, kServer, kLink, kStep };

  Kind kind = Kind::kField;
  /// Never blank.
  std::string name;
  std::string detail;
  Span span;
  /// Inside `span`.
  Span name_span;
  std::vector<Symbol> children;
};
std::vector<Symbol> Outline(Analysis& analysis);

// definition.cc
struct Definition {
  /// The analysis of the file that holds it.
  Analysis* file = nullptr;
  Span span;
  /// Null if it is no field.
  const contract::Field* field = nullptr;
};
/// Where the thing is declared that the scalar at the cursor names.
std::optional<Definition> DefinitionAt(Analysis& analysis, size_t cursor, const OpenFile& open);

}  // namespace lakepact::lsp
