#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "schemas/paimon/options.h"

namespace lakepact::paimon {

/// The options that shape one write, and so may differ from those stored with the table.
struct WriteSettings {
  /// A key table's files are smaller by default. Throws Error with kInvalidArgument.
  explicit WriteSettings(const Options& options, bool has_key = false);

  std::string compression;
  int compression_level;
  int64_t target_file_size;
  std::string file_prefix;
  std::optional<int64_t> commit_timeout_millis;
};

}  // namespace lakepact::paimon
