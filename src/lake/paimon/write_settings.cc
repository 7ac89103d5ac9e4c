#include "lake/paimon/write_settings.h"

#include "support/base/text.h"

namespace lakepact::paimon {
namespace {

std::string Compression(const Options& options) {
  const std::string name = ChoiceOption(options, "file.compression",
                                        {"zstd", "snappy", "gzip", "lz4", "none", "uncompressed"});
  return name == "uncompressed" ? "none" : name;
}

}  // namespace

WriteSettings::WriteSettings(const Options& options, bool has_key)
    : compression(Compression(options)),
      compression_level(IntOption(options, "file.compression.zstd-level", 1, -7, 22)),
      target_file_size(SizeOption(options, "target-file-size", int64_t{has_key ? 128 : 256} << 20)),
      file_prefix(FindOption(options, "data-file.prefix").value_or("data-")) {
  if (file_prefix.find_first_of("/\\:") != std::string::npos ||
      Printable(file_prefix) != file_prefix) {
    RejectOption(options, "data-file.prefix", "the start of a file name");
  }
  if (options.contains("commit.timeout")) {
    commit_timeout_millis = DurationOption(options, "commit.timeout", 0);
  }
}

}  // namespace lakepact::paimon
