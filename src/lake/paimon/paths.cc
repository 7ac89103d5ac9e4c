#include "lake/paimon/paths.h"

#include <fmt/format.h>
#include <algorithm>
#include <array>

#include "lake/paimon/partition_text.h"
#include "lakepact/diagnostic.h"
#include "schemas/table/partitions.h"
#include "support/base/text.h"
#include "support/io/path.h"

namespace lakepact::paimon {
namespace {

// A plain name for one folder. Java's paths take a colon for the end of a scheme.
bool IsFolderName(std::string_view name) {
  constexpr size_t kMaxBytes = 250;
  return !Trim(name).empty() && name.size() <= kMaxBytes && name != "." && name != ".." &&
         name.find_first_of("/\\:") == std::string_view::npos && Printable(name) == name;
}

void CheckName(std::string_view what, std::string_view name) {
  // After `$`, Paimon expects a branch or a system table.
  if (IsFolderName(name) && !name.contains('$')) return;
  throw Error(codes::kInvalidArgument,
              fmt::format("\"{}\" cannot be the name of a {}", Printable(name), what),
              "use at most 250 bytes, without / \\ : $ or control characters");
}

std::string DataRoot(std::string_view root, const Options& options) {
  constexpr std::string_view kKey = "data-file.path-directory";
  constexpr auto kTaken = std::to_array<std::string_view>(
      {"schema", "snapshot", "manifest", "index", "statistics", "tag", "branch", "consumer",
       "changelog", "metadata", "lakepact"});
  std::optional<std::string> folder = FindOption(options, kKey);
  if (!folder) return std::string(root);
  if (folder->ends_with('/')) folder->pop_back();
  const std::vector<std::string_view> parts = Split(*folder, '/');
  if (!std::ranges::all_of(parts, IsFolderName) || std::ranges::contains(kTaken, parts.front())) {
    RejectOption(options, kKey, "a free folder inside the table's own",
                 "use a relative name, such as data");
  }
  return io::Join(root, *folder);
}

}  // namespace

std::string TableRoot(std::string_view warehouse, std::string_view database,
                      std::string_view table) {
  CheckName("database", database);
  CheckName("table", table);
  if (database == "sys") {
    throw Error(codes::kInvalidArgument, "Paimon keeps the database \"sys\" for its system tables",
                "choose another database");
  }
  return io::Join(warehouse, fmt::format("{}.db/{}", database, table));
}

std::string DefaultPartitionName(const Options& options) {
  return FindOption(options, "partition.default-name").value_or("__DEFAULT_PARTITION__");
}

DataPaths::DataPaths(std::string_view root, const TableSchema& schema)
    : data_root_(DataRoot(root, schema.options)),
      names_(schema.partition_keys),
      types_(TypesOf(PartitionFields(schema))),
      default_name_(DefaultPartitionName(schema.options)),
      legacy_names_(BoolOption(schema.options, "partition.legacy-name", true)) {
  if (default_name_.empty()) RejectOption(schema.options, "partition.default-name", "a name");
  for (size_t i = 0; i < types_.size(); ++i) {
    if (HasPartitionText(types_[i], legacy_names_)) continue;
    throw Error(codes::kUnsupported,
                fmt::format("partitioning by \"{}\", of type {}, is not supported{}", names_[i],
                            ToString(types_[i]),
                            IsTimestamp(types_[i]) ? " with partition.legacy-name=false" : ""),
                "partition by text, an integer, a boolean, a decimal, a date or a timestamp");
  }
}

std::string DataPaths::PartitionPath(std::span<const Datum> partition) const {
  std::string path;
  for (size_t i = 0; i < names_.size(); ++i) {
    const std::string text = PartitionText(partition[i], types_[i], legacy_names_);
    path = io::Join(path, fmt::format("{}={}", EscapePathName(names_[i]),
                                      EscapePathName(text.empty() ? default_name_ : text)));
  }
  return path;
}

std::string DataPaths::BucketDirectory(std::span<const Datum> partition, int bucket) const {
  constexpr int kPostponed = -2;
  return io::Join(io::Join(data_root_, PartitionPath(partition)),
                  bucket == kPostponed ? "bucket-postpone" : fmt::format("bucket-{}", bucket));
}

std::string DataPaths::FilePath(const ManifestEntry& entry) const {
  if (entry.file.external_path) return *entry.file.external_path;
  return io::Join(BucketDirectory(DeserializeRow(entry.partition, types_), entry.bucket),
                  entry.file.file_name);
}

}  // namespace lakepact::paimon
