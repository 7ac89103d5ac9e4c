#include "check/transform/decimal_points.h"

#include <fmt/format.h>
#include <algorithm>

#include "check/cast/spelling.h"

namespace lakepact::transform {
namespace {

bool HoldsDecimalCommas(const contract::Field& field) {
  return cast::HasDecimalComma(field) ||
         std::ranges::any_of(field.type.children, HoldsDecimalCommas);
}

}  // namespace

std::string WithDecimalComma(const std::string& text, const Provenance& provenance) {
  if (provenance.is_input()) return text;
  if (provenance.is_printed()) return fmt::format("translate({}, '.,', ',.')", text);
  return fmt::format(R"(regexp_replace({}, '^([^.,]*\d)\.(\d[^.,]*)$', '\1,\2'))", text);
}

std::string DoubtfulPoint(const std::string& text, const Provenance& provenance,
                          const contract::Field& field) {
  // It may have a sign or a unit.
  constexpr std::string_view kNumber = R"([^\d"]*[1-9]\d{0,2}\.\d{3}[^\d"]*)";
  if (cast::HasDecimalComma(field)) {
    if (provenance.is_input() || provenance.is_printed()) return "";
    return fmt::format("regexp_full_match({}, '{}')", text, kNumber);
  }
  if (!provenance.of_sql || !HoldsDecimalCommas(field)) return "";
  // A nested value is JSON. The cast tells its own numbers, so only its strings are in doubt.
  return fmt::format(R"(regexp_matches({}, '^(?:[^"]|"(?:[^"\\]|\\.)*")*"{}"'))", text, kNumber);
}

std::string WithCommaIfNumber(std::string_view json, std::string_view text) {
  return fmt::format("CASE WHEN json_type({0}) = 'DOUBLE' THEN replace({1}, '.', ',') ELSE {1} END",
                     json, text);
}

}  // namespace lakepact::transform
