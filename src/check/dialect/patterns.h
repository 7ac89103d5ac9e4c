#pragma once

// A server's regular expressions and LIKE patterns. Each must be a literal, so that it can be put
// into other words. All of these throw Error with kSqlRefused or kInvalidSql.

#include <string_view>

#include "check/dialect/builder.h"

namespace lakepact::dialect {

/// Whether the regular expression occurs in `text`. The flag `i` ignores case, `c` does not, and
/// `w`, which is lakepact's own, asks for the whole text to match.
Value Search(const Builder& builder, const Value& text, const Value& pattern,
             std::string_view flags);

/// The regular expression for DuckDB's functions that give or replace what it matches.
Value ForExtraction(const Builder& builder, const Value& pattern);

/// The same, for functions that may give what a group has matched.
Value ForGroups(const Builder& builder, const Value& pattern);

/// `text SIMILAR TO pattern`.
Value Similar(const Builder& builder, const Value& text, const Value& pattern);

/// SQL Server's LIKE, whose patterns have classes such as `[0-9]`. `escape` may be empty.
Value LikeWithClasses(const Builder& builder, const Value& text, const Value& pattern,
                      std::string_view escape);

}  // namespace lakepact::dialect
