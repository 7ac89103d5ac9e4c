#pragma once

// What the `table` commands have in common.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "front/cli/command.h"
#include "lake/paimon/table/warehouse.h"
#include "lake/paimon/version.h"
#include "support/base/json.h"

namespace lakepact::cli {

struct TableArguments {
  app::TableRef table;
  std::string format = "text";

  bool json() const { return format == "json"; }
};

Option WarehouseOption(std::string& warehouse);
/// `--format text|json`.
Option FormatOption(std::string& format);

/// The table's name, then the command's `own` options, then `--warehouse` and `--format`.
std::vector<Option> TableOptions(TableArguments& args, std::vector<Option> own = {});

/// Indented, to standard output. Invalid UTF-8 is replaced.
void PrintJson(const Json& report);

/// Returns `value`, or throws Error with kInvalidArgument: `flag` does not take `text`.
int64_t RequireValue(std::optional<int64_t> value, std::string_view flag, std::string_view text,
                     std::string hint);

/// The value of `--memory-limit`. Throws Error with kInvalidArgument.
int64_t ParseMemoryLimit(const std::string& text);

/// The texts of `--snapshot`, `--tag` and `--as-of`.
struct VersionArguments {
  std::string snapshot;
  std::string tag;
  std::string as_of;
};

/// Throws Error with kInvalidArgument for a bad value, or for more than one.
paimon::Version ParseVersion(const VersionArguments& args);

}  // namespace lakepact::cli
