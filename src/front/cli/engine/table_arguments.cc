#include "front/cli/engine/table_arguments.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <utility>

#include "front/cli/output.h"
#include "support/base/calendar.h"
#include "support/base/json.h"
#include "support/base/text.h"

namespace lakepact::cli {
namespace {

std::optional<int64_t> ParseMillis(std::string_view text) {
  const std::optional<DateTime> moment = ParseIsoDateTime(text);
  if (!moment || !moment->day) return ParseInt64(text);
  return FloorDivide(*moment->day * kMicrosPerDay + moment->time.value_or(0) -
                         moment->offset.value_or(0) * kMicrosPerSecond,
                     1000);
}

}  // namespace

Option WarehouseOption(std::string& warehouse) {
  return {"--warehouse", "DIR", "Where the tables are (default ./warehouse)", &warehouse};
}

Option FormatOption(std::string& format) {
  return {.names = "--format",
          .placeholder = "text|json",
          .help = "The form of the report",
          .target = &format,
          .choices = {"text", "json"}};
}

std::vector<Option> TableOptions(TableArguments& args, std::vector<Option> own) {
  own.insert(own.begin(), {"table", "DB.NAME", "The table; NAME alone is in the database default",
                           &args.table.name, /*required=*/true});
  own.push_back(WarehouseOption(args.table.warehouse));
  own.push_back(FormatOption(args.format));
  return own;
}

void PrintJson(const Json& report) { PrintResult(JsonText(report, 2) + "\n"); }

int64_t RequireValue(std::optional<int64_t> value, std::string_view flag, std::string_view text,
                     std::string hint) {
  if (value) return *value;
  throw Error(codes::kInvalidArgument, fmt::format("{} does not take \"{}\"", flag, text),
              std::move(hint));
}

int64_t ParseMemoryLimit(const std::string& text) {
  const std::optional<int64_t> bytes = ParseByteSize(text);
  if (bytes && *bytes >= 64 << 20) return *bytes;
  throw Error(codes::kInvalidArgument, fmt::format("--memory-limit does not take \"{}\"", text),
              "give a whole number and a unit, at least 64MiB, such as 512MiB or 4GiB");
}

paimon::Version ParseVersion(const VersionArguments& args) {
  paimon::Version version;
  const auto require_first = [&] {
    if (version.is_latest()) return;
    throw Error(codes::kInvalidArgument, "the snapshot is named in more than one way",
                "keep one of them");
  };
  if (!args.tag.empty()) version.tag = args.tag;
  if (!args.snapshot.empty()) {
    require_first();
    version.snapshot_id = RequireValue(ParseInt64(args.snapshot), "--snapshot", args.snapshot,
                                       "give a snapshot's id");
  }
  if (!args.as_of.empty()) {
    require_first();
    version.as_of_millis =
        RequireValue(ParseMillis(args.as_of), "--as-of", args.as_of,
                     "give a time such as 2024-01-31T08:00:00Z, or milliseconds since 1970");
  }
  return version;
}

}  // namespace lakepact::cli
