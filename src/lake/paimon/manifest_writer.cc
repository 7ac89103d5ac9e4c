#include "lake/paimon/manifest_writer.h"

#include <fmt/format.h>
#include <algorithm>
#include <iterator>
#include <utility>

#include "lake/paimon/manifest_codec.h"
#include "lake/paimon/stats.h"
#include "support/base/ids.h"
#include "support/io/cleanup.h"

namespace lakepact::paimon {
namespace {

SimpleStats PartitionStats(std::span<const ManifestEntry> entries,
                           std::span<const DataType> types) {
  std::vector<ColumnStats> columns(types.size(), {.null_count = 0});
  for (const ManifestEntry& entry : entries) {
    const std::vector<Datum> values = DeserializeRow(entry.partition, types);
    for (size_t i = 0; i < values.size(); ++i) {
      ColumnStats& column = columns[i];
      if (IsNull(values[i])) {
        ++*column.null_count;
        continue;
      }
      if (IsNull(column.min) || values[i] < column.min) column.min = values[i];
      if (IsNull(column.max) || values[i] > column.max) column.max = values[i];
    }
  }
  return EncodeStats(columns, types);
}

void Widen(std::optional<int>& min, std::optional<int>& max, int value) {
  min = std::min(min.value_or(value), value);
  max = std::max(max.value_or(value), value);
}

ManifestFileMeta Summarize(std::span<const ManifestEntry> entries,
                           std::span<const DataType> types) {
  ManifestFileMeta manifest{.partition_stats = PartitionStats(entries, types)};
  for (const ManifestEntry& entry : entries) {
    ++(entry.kind == FileKind::kAdd ? manifest.num_added_files : manifest.num_deleted_files);
    manifest.schema_id = std::max(manifest.schema_id, entry.file.schema_id);
    Widen(manifest.min_bucket, manifest.max_bucket, entry.bucket);
    Widen(manifest.min_level, manifest.max_level, entry.file.level);
  }
  return manifest;
}

// How many of the newest manifests to merge.
size_t CountToMerge(std::span<const ManifestFileMeta> manifests, const ManifestOptions& options) {
  size_t small = 0;
  double added = 0;
  double deleted = 0;
  for (const ManifestFileMeta& manifest : manifests) {
    small = manifest.file_size < options.target_size / 2 ? small + 1 : 0;
    added += manifest.num_added_files;
    deleted += manifest.num_deleted_files;
  }
  const size_t trigger = std::max<size_t>(options.merge_min_count, 2);
  // At least half of the entries are additions and deletions that cancel out, so merging all the
  // manifests is worth its cost.
  if (manifests.size() >= trigger && deleted * 3 >= added) return manifests.size();
  if (small < trigger) return 0;
  size_t count = 0;
  for (double taken = 0; count < small; ++count) {
    const ManifestFileMeta& next = manifests[manifests.size() - 1 - count];
    const double size = static_cast<double>(next.num_added_files) + next.num_deleted_files;
    if (count > trigger / 2 && size > taken) break;
    taken += size;
  }
  return count;
}

}  // namespace

ManifestOptions::ManifestOptions(const Options& options)
    : codec(avro::FindCodec(ChoiceOption(options, "manifest.compression",
                                         {"zstd", "zstandard", "snappy", "deflate", "null"}))
                .value()),
      target_size(SizeOption(options, "manifest.target-file-size", int64_t{8} << 20)),
      merge_min_count(IntOption(options, "manifest.merge-min-count", 30, 1)) {}

ManifestWriter::ManifestWriter(Store store, const TableSchema& schema)
    : store_(std::move(store)),
      options_(schema.options),
      partition_types_(TypesOf(PartitionFields(schema))),
      uuid_(NewUuid()) {}

ManifestWriter::~ManifestWriter() {
  for (const std::string& path : written_) io::TryDelete(store_.fs(), path);
}

std::string ManifestWriter::Put(std::string_view prefix, std::string_view bytes) {
  std::string name = fmt::format("{}-{}-{}", prefix, uuid_, next_number_++);
  store_.fs().WriteNew(written_.emplace_back(store_.ManifestPath(name)), bytes);
  return name;
}

std::vector<ManifestFileMeta> ManifestWriter::Write(std::span<const ManifestEntry> entries) {
  std::vector<ManifestFileMeta> manifests;
  while (!entries.empty()) {
    const std::span<const ManifestEntry> before = entries;
    const std::string bytes = EncodeManifest(entries, options_.codec, options_.target_size);
    ManifestFileMeta& manifest = manifests.emplace_back(
        Summarize(before.first(before.size() - entries.size()), partition_types_));
    manifest.file_name = Put("manifest", bytes);
    manifest.file_size = std::ssize(bytes);
  }
  return manifests;
}

ManifestList ManifestWriter::WriteList(std::span<const ManifestFileMeta> manifests) {
  const std::string bytes = EncodeManifestList(manifests, options_.codec);
  return {.name = Put("manifest-list", bytes), .size = std::ssize(bytes)};
}

std::string ManifestWriter::WriteIndex(std::span<const IndexEntry> entries) {
  return Put("index-manifest", EncodeIndexManifest(entries, options_.codec));
}

std::vector<ManifestFileMeta> ManifestWriter::Merge(std::vector<ManifestFileMeta> manifests) {
  const size_t count = CountToMerge(manifests, options_);
  std::vector<std::vector<ManifestEntry>> newest_first;
  while (newest_first.size() < count) {
    auto entries = store_.ReadEntries({&manifests[manifests.size() - 1 - newest_first.size()], 1});
    // Only the release that wrote such a manifest can rewrite it without loss.
    if (std::ranges::any_of(entries, &ManifestEntry::has_unknown_fields)) break;
    newest_first.push_back(std::move(entries));
  }
  if (newest_first.size() < 2) return manifests;
  manifests.resize(manifests.size() - newest_first.size());
  std::vector<ManifestEntry> entries;
  for (; !newest_first.empty(); newest_first.pop_back()) {
    std::ranges::move(newest_first.back(), std::back_inserter(entries));
  }
  std::ranges::move(Write(CancelPairs(std::move(entries))), std::back_inserter(manifests));
  return manifests;
}

}  // namespace lakepact::paimon
