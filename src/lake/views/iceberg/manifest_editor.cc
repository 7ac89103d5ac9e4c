#include "lake/views/iceberg/manifest_editor.h"

#include <fmt/format.h>
#include <algorithm>
#include <ranges>
#include <utility>

#include "lakepact/diagnostic.h"
#include "lakepact/iceberg/bounds.h"

namespace lakepact::publish {
namespace {

using iceberg::EntryStatus;
using iceberg::ManifestFile;

/// A manifest of this many files is costly enough to keep apart from those that change often.
constexpr int64_t kManyFiles = 128;

int64_t LiveFiles(const ManifestFile& manifest) {
  return int64_t{manifest.added_files_count.value_or(0)} +
         manifest.existing_files_count.value_or(0);
}

/// Takes the numbers of files in some manifests. A large one joins a merge only if the smaller ones
/// together are as large, so an entry is rewritten a logarithmic number of times.
int64_t MostFilesToMerge(std::vector<int64_t> counts) {
  std::ranges::sort(counts);
  int64_t most = kManyFiles;
  int64_t smaller = 0;
  for (const int64_t count : counts) {
    if (count <= smaller) most = std::max(most, count);
    smaller += count;
  }
  return most;
}

bool MayHold(const iceberg::PartitionSummary& summary, const iceberg::Type& type,
             const Datum& value) {
  if (IsNull(value)) return summary.contains_null;
  if (iceberg::IsNan(value)) return true;
  return summary.lower_bound && summary.upper_bound &&
         !iceberg::BoundLess(value, iceberg::DeserializeBound(*summary.lower_bound, type)) &&
         !iceberg::BoundLess(iceberg::DeserializeBound(*summary.upper_bound, type), value);
}

/// The data file that an entry lists, or deletes rows of.
const std::string& DataPath(const iceberg::DataFile& file) {
  return file.referenced_data_file ? *file.referenced_data_file : file.file_path;
}

std::vector<iceberg::DataFileField> OptionalFields(int version, iceberg::ManifestContent content) {
  using enum iceberg::DataFileField;
  // Only these statistics are written. Java Paimon knows no others, and misreads a manifest with
  // maps that it has to skip.
  std::vector fields{kNullValueCounts, kLowerBounds, kUpperBounds};
  const bool is_data = content == iceberg::ManifestContent::kData;
  if (is_data && version > 2) fields.push_back(kFirstRowId);
  if (!is_data) fields.push_back(kReferencedDataFile);
  if (!is_data && version > 2) fields.insert(fields.end(), {kContentOffset, kContentSizeInBytes});
  return fields;
}

}  // namespace

void Tally::Add(const iceberg::DataFile& file) {
  ++files;
  rows += file.record_count;
  bytes += file.file_size_in_bytes;
}

ManifestEditor::ManifestEditor(const Source& source, const Numbers& numbers,
                               iceberg::ManifestContent content, std::vector<std::string>& created)
    : source_(source),
      numbers_(numbers),
      content_(content),
      created_(created),
      partition_type_(iceberg::PartitionType(source.schemas.spec(), source.schemas.current())) {}

void ManifestEditor::Add(iceberg::DataFile file) {
  added_.Add(file);
  // The numbers are explicit because Java Paimon does not always inherit them.
  Append({EntryStatus::kAdded, numbers_.snapshot_id, numbers_.sequence_number,
          numbers_.sequence_number, std::move(file)});
}

void ManifestEditor::Remove(const paimon::ManifestEntry& data_file) {
  to_remove_.insert(source_.files.Path(data_file));
  if (!removed_partitions_.contains(data_file.partition)) {
    removed_partitions_[data_file.partition] = source_.files.Partition(data_file);
  }
}

std::vector<ManifestFile> ManifestEditor::Finish(std::span<const ManifestFile> parent) {
  for (const ManifestFile& manifest : parent) {
    if (manifest.content == content_ && LiveFiles(manifest) > 0) inherited_.push_back(manifest);
  }
  EntryLists affected = ReadAffected(inherited_);
  const auto rewrite = [&](bool large) {
    for (const ManifestFile& manifest : inherited_) {
      const auto entries = affected.find(manifest.manifest_path);
      if (entries == affected.end() || (LiveFiles(manifest) >= kManyFiles) != large) continue;
      if (large) CloseManifest();
      for (iceberg::ManifestEntry& entry : entries->second) Rewrite(entry);
    }
  };
  rewrite(/*large=*/false);
  rewrite(/*large=*/true);
  std::erase_if(inherited_,
                [&](const auto& each) { return affected.contains(each.manifest_path); });
  if (!to_remove_.empty()) {
    throw Error(codes::kCorrupt, fmt::format("the Iceberg view in {} does not list {}",
                                             source_.folder.path(), *to_remove_.begin()));
  }
  MergeSmallManifests();
  CloseManifest();
  inherited_.insert(inherited_.end(), written_.begin(), written_.end());
  return std::move(inherited_);
}

// The files that a commit removes are mostly recent ones, so the search begins at the end.
ManifestEditor::EntryLists ManifestEditor::ReadAffected(
    std::span<const ManifestFile> manifests) const {
  const auto is_removed = [&](const iceberg::ManifestEntry& entry) {
    return entry.is_live() && to_remove_.contains(DataPath(entry.data_file));
  };
  EntryLists affected;
  int64_t sought = std::ssize(to_remove_);
  for (const ManifestFile& manifest : manifests | std::views::reverse) {
    const bool forgets = forgets_removed_ && manifest.deleted_files_count != 0;
    if (!forgets && (sought <= 0 || !MayHoldRemovedFile(manifest))) continue;
    auto entries = iceberg::ReadManifest(source_.folder.fs(), manifest);
    const int64_t found = std::ranges::count_if(entries, is_removed);
    sought -= found;
    if (forgets || found > 0) affected[manifest.manifest_path] = std::move(entries);
  }
  return affected;
}

bool ManifestEditor::MayHoldRemovedFile(const ManifestFile& manifest) const {
  if (manifest.partitions.size() != partition_type_.size()) return true;
  return std::ranges::any_of(removed_partitions_, [&](const auto& partition) {
    for (size_t i = 0; i < partition_type_.size(); ++i) {
      if (!MayHold(manifest.partitions[i], partition_type_[i].type, partition.second[i])) {
        return false;
      }
    }
    return true;
  });
}

void ManifestEditor::MergeSmallManifests() {
  const ViewOptions& options = source_.options;
  const auto is_small = [&](const ManifestFile& manifest) {
    return manifest.manifest_length < options.manifest_target_size / 3 * 2;
  };
  int count = open_ ? 1 : 0;
  auto bytes = static_cast<int64_t>(open_ ? open_->size() : 0);
  for (const ManifestFile& manifest : inherited_) {
    if (!is_small(manifest)) continue;
    ++count;
    bytes += manifest.manifest_length;
  }
  if (count < std::max(options.min_files_to_merge, 2)) return;
  if (count < options.max_small_files && bytes < options.manifest_target_size) return;

  const int64_t most_files =
      MostFilesToMerge(std::vector(std::from_range, inherited_ | std::views::filter(is_small) |
                                                        std::views::transform(LiveFiles)));
  const auto is_merged = [&](const ManifestFile& manifest) {
    return is_small(manifest) && LiveFiles(manifest) <= most_files;
  };
  for (const ManifestFile& manifest : inherited_) {
    if (!is_merged(manifest)) continue;
    iceberg::ReadManifest(source_.folder.fs(), manifest, {},
                          [&](iceberg::ManifestEntry& entry) { Rewrite(entry); });
  }
  std::erase_if(inherited_, is_merged);
}

void ManifestEditor::Rewrite(iceberg::ManifestEntry& entry) {
  if (!entry.is_live()) return;
  entry.status = EntryStatus::kExisting;
  if (to_remove_.erase(DataPath(entry.data_file)) > 0) {
    entry.status = EntryStatus::kDeleted;
    entry.snapshot_id = numbers_.snapshot_id;
    removed_.Add(entry.data_file);
    // Bounds are values, and must not outlive a purge.
    entry.data_file.lower_bounds.emplace();
    entry.data_file.upper_bounds.emplace();
  }
  Append(entry);
}

void ManifestEditor::Append(const iceberg::ManifestEntry& entry) {
  const ViewOptions& options = source_.options;
  if (!open_) {
    open_.emplace(iceberg::ManifestOptions{
        .format_version = options.format_version,
        .content = content_,
        .schema = source_.schemas.current(),
        .spec = source_.schemas.spec(),
        .snapshot_id = numbers_.snapshot_id,
        .sequence_number = numbers_.sequence_number,
        .compression = options.compression,
        .optional_fields = OptionalFields(options.format_version, content_)});
  }
  open_->Add(entry);
  if (std::cmp_greater_equal(open_->size(), options.manifest_target_size)) CloseManifest();
}

void ManifestEditor::CloseManifest() {
  if (!open_) return;
  created_.push_back(source_.folder.NewManifestUri(numbers_.generation, written_.size()));
  ManifestFile& manifest =
      written_.emplace_back(open_->Finish(source_.folder.fs(), created_.back()));
  open_.reset();
  if (content_ == iceberg::ManifestContent::kData && numbers_.first_row_id) {
    // Added files inherit their row ids from here. The others have theirs already.
    manifest.first_row_id = numbers_.first_row_id;
    *numbers_.first_row_id += *manifest.added_rows_count;
  }
}

}  // namespace lakepact::publish
