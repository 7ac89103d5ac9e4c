#pragma once

#include <string>
#include <string_view>

namespace lakepact::lsp {

/// `text` as a scalar that reads back as that text, in YAML's block and flow styles. `quote` is
/// `"`, which also makes it JSON, or `'`, or 0 for none where none is needed.
std::string Spell(std::string_view text, char quote);

/// The quote that opens a scalar as it is written; 0 if there is none.
char QuoteOf(std::string_view written);

}  // namespace lakepact::lsp
