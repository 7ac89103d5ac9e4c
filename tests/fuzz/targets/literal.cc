// A value as PostgreSQL or DuckDB writes it into CSV: an array, a record, a map, bytes or money.

#include <optional>

#include "check/cast/bytes.h"
#include "check/cast/json_text.h"
#include "check/cast/literals.h"
#include "check/cast/properties.h"
#include "contract/physical_type.h"
#include "fuzz/target.h"
#include "support/base/text.h"

namespace lakepact::fuzz {
namespace {

const std::vector<contract::Field>& NestedFields() {
  static const std::vector<contract::Field> fields = [] {
    std::vector<contract::Field> all;
    for (const char* const type :
         {"text[]", "int[][]", "bytea[]", "timestamp[]", "struct<n:int,s:string>",
          "map<string,array<int>>", "array<struct<n:int,s:map<string,blob>>>"}) {
      all.push_back({.name = "v",
                     .type = contract::ParsePhysicalType(type).type.value(),
                     .physical_type = type});
    }
    return all;
  }();
  return fields;
}

void TryBytes(std::string_view input) {
  using enum cast::ByteSpelling;
  const std::optional<std::string> postgres = cast::ReadBytes(input, kPostgres);
  const std::optional<std::string> duckdb = cast::ReadBytes(input, kDuckDb);
  const std::optional<std::string> either = cast::ReadBytes(input, kUnknown);
  Expect(!either || either == postgres || either == duckdb, "bytes are read as a database means");
  Expect(!cast::IsAmbiguousBytes(input) || !either, "ambiguous bytes are not guessed");
}

}  // namespace

void Try(std::string_view input) {
  const bool is_utf8 = EscapeInvalidUtf8(input) == input;
  for (const contract::Field& field : NestedFields()) {
    const std::optional<std::string> json = cast::LiteralAsJson(input, field);
    Expect(!json || !is_utf8 || cast::IsJson(*json, cast::HasKeys(field.type)),
           "a literal becomes JSON of its field's shape");
  }
  TryBytes(input);
  cast::MoneyAsNumber(input, "money");
  if (const std::optional<std::string> signed_year = cast::WithSignedYear(input)) {
    Expect(!cast::WithSignedYear(*signed_year), "a year gets one sign");
  }
}

std::vector<std::string> Seeds() {
  return {R"({a,"b, \"c\"",NULL})",
          "[0:1][1:2]={{1,2},{3,NULL}}",
          R"({"\\x00ff",\\001})",
          R"x((1,"a ""b"""))x",
          R"x({"(1,)","(,x)"})x",
          R"([a, 'b, \'c', NULL, None])",
          "[[1, 2], []]",
          "{'n': 1, 's': a b}",
          "{a=[1], 'b=c'=NULL}",
          R"([{'n': 1, 's': {k='\\x00\\xFFa'}}])",
          R"({"12345-01-01 00:00:00"})",
          R"(\x0012)",
          R"(a\000\\)",
          "-$1,234.50",
          "12345-01-01"};
}

}  // namespace lakepact::fuzz
