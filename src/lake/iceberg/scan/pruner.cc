#include "lake/iceberg/scan/pruner.h"

#include <fmt/format.h>
#include <algorithm>
#include <utility>

#include "lake/iceberg/scan/ranges.h"
#include "lakepact/diagnostic.h"
#include "lakepact/iceberg/transform.h"

namespace lakepact::iceberg {

size_t Pruner::Spec::PositionOf(int field_id) const {
  return static_cast<size_t>(std::ranges::find(type, field_id, &Field::id) - type.begin());
}

Pruner::Pruner(const Table& table, const Schema& schema, const Predicate& filter)
    : fs_(table.fs()),
      schema_(schema),
      filter_(filter),
      all_fields_(Schema::IndexFields(table.metadata().schemas)) {
  for (const PartitionSpec& stored : table.metadata().partition_specs) {
    Spec spec{.type = PartitionType(stored, schema),
              .filter = ProjectFilter(filter, stored, schema)};
    for (size_t i = 0; i < stored.fields.size(); ++i) {
      const PartitionField& field = stored.fields[i];
      spec.unpartitioned &= field.transform.kind == Transform::Kind::kVoid;
      // A dropped column's type still decides which tuples are equal.
      if (const Field* source = FindField(field.source_id)) {
        spec.type[i].type = field.transform.ResultType(source->type);
      }
    }
    specs_.emplace(stored.spec_id, std::move(spec));
  }
}

const Field* Pruner::FindField(int id) const {
  if (const Field* field = schema_.FindField(id)) return field;
  const auto found = all_fields_.find(id);
  return found == all_fields_.end() ? nullptr : found->second;
}

bool Pruner::MightMatch(const ManifestFile& manifest) const {
  const auto found = specs_.find(manifest.partition_spec_id);
  if (found == specs_.end()) {
    throw Error(codes::kCorrupt, fmt::format("{} has the partition spec {}, which the table lacks",
                                             manifest.manifest_path, manifest.partition_spec_id));
  }
  if (manifest.added_files_count == 0 && manifest.existing_files_count == 0) return false;
  const Spec& spec = found->second;
  return lakepact::MightMatch(spec.filter, [&](int id) {
    if (manifest.partitions.size() != spec.type.size()) return ValueRange();
    const size_t position = spec.PositionOf(id);
    return RangeOf(manifest.partitions[position], spec.type[position].type);
  });
}

bool Pruner::BoundsMightMatch(const DataFile& file, const StoredStats& stats) const {
  if (filter_.op == Op::kTrue || file.content == FileContent::kPositionDeletes) return true;
  if (file.record_count == 0) return false;
  return lakepact::MightMatch(filter_, [&](int id) {
    // An equality delete matches rows by its key columns alone, so its statistics for other columns
    // say nothing about which rows it removes.
    const bool telling = file.content == FileContent::kData ||
                         (file.equality_ids && std::ranges::contains(*file.equality_ids, id));
    if (!telling) return ValueRange();
    ValueRange range = RangeOf(stats, *schema_.FindField(id));
    if (range.may_have_null || schema_.FindParent(id) == nullptr) return range;
    return AllowForNullParents(std::move(range), file);
  });
}

PruningCounts Pruner::Read(const ManifestFile& manifest, const EntryVisitor& visit) const {
  PruningCounts counts;
  const Spec& spec = specs_.at(manifest.partition_spec_id);
  ScanManifest(fs_, manifest, spec.type, [&](ManifestEntry& entry, const StoredStats& stats) {
    if (!entry.is_live()) return;
    const DataFile& file = entry.data_file;
    if ((file.content == FileContent::kData) != (manifest.content == ManifestContent::kData)) {
      avro::ThrowCorrupt(
          fmt::format("{} is not of the content that it is listed with", file.file_path));
    }
    ++counts.files;
    const auto value_of = [&](int id) {
      return ValueRange::Of(file.partition[spec.PositionOf(id)]);
    };
    if (!lakepact::MightMatch(spec.filter, value_of)) {
      ++counts.files_pruned_by_partition;
    } else if (!BoundsMightMatch(file, stats)) {
      ++counts.files_pruned_by_bounds;
    } else {
      visit(entry, stats);
    }
  });
  // Avro has no end marker, so a truncated manifest can look whole. Some writers record a wrong
  // count or a wrong length, so it counts as truncated only if both fall short.
  if (counts.files < ListedFiles(manifest) &&
      fs_.Open(manifest.manifest_path)->size() < manifest.manifest_length) {
    throw Error(codes::kCorrupt,
                fmt::format("{} is corrupt: it ends after {} of its {} files",
                            manifest.manifest_path, counts.files, ListedFiles(manifest)));
  }
  return counts;
}

}  // namespace lakepact::iceberg
