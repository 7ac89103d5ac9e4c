#pragma once

// What the names at a place in a contract can mean. Completion lists it, and definitions search it.

#include <string_view>
#include <vector>

#include "front/lsp/language/features.h"
#include "front/lsp/language/grammar.h"

namespace lakepact::lsp {

/// Something that has a name.
struct Declared {
  std::string_view name;
  Analysis* file = nullptr;
  const Origin* origin = nullptr;
  /// Null if it is no field.
  const contract::Field* field = nullptr;
};

/// The grammar of the analysis's standard, for `root`, which is its tree or one much like it.
Grammar GrammarOf(Analysis& analysis, const Node& root);

/// The asset in which the trail's token stands, else the first; null if there is none.
const contract::Asset* AssetAround(Analysis& analysis, const Trail& trail);

/// The file at `path` from the folder of `analysis`, or that one itself if `path` is empty. Null
/// for a URL and for a file that cannot be read.
Analysis* OpenBeside(Analysis& analysis, std::string_view path, const OpenFile& open);

/// Everything that the trail's token could name. Empty for kReference and kFile, which are paths.
std::vector<Declared> InScope(Analysis& analysis, const Trail& trail, Referent referent,
                              const OpenFile& open);

}  // namespace lakepact::lsp
