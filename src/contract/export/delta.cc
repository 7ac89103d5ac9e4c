#include <fmt/format.h>
#include <unordered_map>

#include "contract/export/formats.h"
#include "contract/export/options.h"
#include "support/base/text.h"
#include "support/base/unicode.h"

namespace lakepact::schema_export {
namespace {

// Only column mapping allows these in a name.
constexpr std::string_view kForbidden = " ,;{}()\n\t=";

void CheckNames(const std::vector<Column>& columns, Reporter& reporter) {
  std::unordered_map<std::u32string, const Column*> by_lower_name;
  for (const Column& column : columns) {
    if (const size_t at = column.name.find_first_of(kForbidden); at != std::string::npos) {
      reporter.Refuse(About(column), codes::kSchemaProfile,
                      fmt::format("has {:?} in its name", column.name[at]),
                      "give it a physicalName without white space or any of ,;{}()=");
    }
    const auto [other, added] = by_lower_name.emplace(LowerCodePoints(column.name), &column);
    if (!added && other->second->name != column.name) {
      reporter.Refuse(About(column), codes::kSchemaProfile,
                      fmt::format("differs from \"{}\" only in case", other->second->path),
                      "give one another physicalName");
    }
    CheckNames(column.children, reporter);
  }
}

bool IsReserved(std::string_view property) {
  const std::string name = AsciiLower(property);
  return name.starts_with("delta.") || OptionName(name, kDelta.name).has_value();
}

void CheckForDelta(const Table& table, Reporter& reporter) {
  CheckNames(table.columns, reporter);
  RefuseReserved(table, IsReserved, reporter);
}

}  // namespace

constinit const Profile kDelta = {.name = "delta", .title = "Delta", .check = CheckForDelta};

}  // namespace lakepact::schema_export
