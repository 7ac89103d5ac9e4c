#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "check/dialect/syntax.h"
#include "check/dialect/systems.h"

namespace lakepact::dialect {

/// What `{word}` stands for, or nullopt if it is no placeholder.
using Placeholders = std::function<std::optional<Path>(std::string_view word)>;

/// A token as its dialect means it.
struct Word {
  enum class Kind { kBare, kName, kString, kNumber, kSymbol, kEnd };

  Kind kind = Kind::kEnd;
  /// Without quotes and escapes.
  std::string text;
  /// A string in double quotes, which is taken for a name where only a name can stand.
  bool may_be_name = false;
};

/// Leaves out comments, fills in placeholders, and ends with a word of the kind kEnd.
/// Throws Error with kSqlRefused or kInvalidSql.
std::vector<Word> ReadWords(std::string_view sql, const Dialect& dialect,
                            const Placeholders& placeholders);

}  // namespace lakepact::dialect
