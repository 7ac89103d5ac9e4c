#include "check/rules/partition_values.h"

#include <fmt/format.h>

#include "check/rules/constraints.h"
#include "schemas/table/partitions.h"
#include "support/columnar/select.h"

namespace lakepact::rules {
namespace {

// NAME_MAX of the usual file systems. Object stores get the same limit, so that `check` can tell.
constexpr size_t kMaxFolderBytes = 255;
constexpr Int128 kFirstDay = -719'162;  // 0001-01-01
constexpr Int128 kLastDay = 2'932'896;  // 9999-12-31
constexpr Int128 kWideMicrosPerDay = 86'400'000'000;

ValueCheck TooLong(const std::string& column) {
  const size_t taken = EscapePathName(column).size() + 1;
  return [taken](const cast::Column& cast) {
    return columnar::SelectBytes(*cast.values, [&](std::string_view text) {
      // Escaping at most triples the length.
      return taken + 3 * text.size() > kMaxFolderBytes &&
             taken + EscapePathName(text).size() > kMaxFolderBytes;
    });
  };
}

ValueCheck OutsideCalendar(Int128 per_day) {
  return [per_day](const cast::Column& cast) {
    return columnar::SelectOutside(*cast.values, kFirstDay * per_day, (kLastDay + 1) * per_day - 1);
  };
}

}  // namespace

std::optional<Rule> PartitionValueRule(const cast::FieldRef& column) {
  if (column.masked) return std::nullopt;
  Rule rule{.name = column.name + ".partitionValue",
            .demand = "in the years 1 to 9999, to name a partition",
            .judges_deletes = true,
            .is_essential = true,
            .is_quiet = true};
  switch (column.caster->stored_type()->id()) {
    case arrow::Type::STRING:
      rule.test = OnField(column, TooLong(column.name));
      rule.demand = fmt::format("short enough for a folder name of {} bytes", kMaxFolderBytes);
      return rule;
    case arrow::Type::DATE32:
      rule.test = OnField(column, OutsideCalendar(1));
      return rule;
    case arrow::Type::TIMESTAMP:
      rule.test = OnField(column, OutsideCalendar(kWideMicrosPerDay));
      return rule;
    default:
      return std::nullopt;
  }
}

}  // namespace lakepact::rules
