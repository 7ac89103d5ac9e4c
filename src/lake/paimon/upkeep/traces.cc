#include "lake/paimon/upkeep/traces.h"

#include <arrow/record_batch.h>
#include <algorithm>
#include <roaring/roaring64map.hh>
#include <set>
#include <utility>

#include "lake/paimon/manifest_codec.h"
#include "lake/paimon/table/key_rows.h"
#include "lake/rows/file_schema.h"
#include "lakepact/diagnostic.h"
#include "support/base/parallel.h"
#include "support/io/path.h"

namespace lakepact::upkeep {
namespace {

// A column that was dropped and added again has its earlier values under another id.
bool UseNamesakes(const paimon::TableSchema& written, std::vector<DataField>& fields) {
  bool any = false;
  for (DataField& field : fields) {
    const std::optional<size_t> namesake = FindField(written.fields, field.name);
    if (!namesake || std::ranges::contains(written.fields, field.id, &DataField::id)) continue;
    const DataField& earlier = written.fields[*namesake];
    if (earlier.type.root != field.type.root || IsNested(field.type)) continue;
    field.id = earlier.id;
    any = true;
  }
  return any;
}

}  // namespace

std::vector<std::shared_ptr<arrow::RecordBatch>> ReadSelected(const paimon::DataFiles& data,
                                                              const table::RowsInFile& file,
                                                              std::vector<DataField> fields) {
  std::vector<std::shared_ptr<arrow::RecordBatch>> selected;
  if (file.rows->isEmpty()) return selected;
  const auto stream = data.Open(file.entry, {.fields = std::move(fields)}).ReadAll();
  for (auto next = file.rows->begin(); next != file.rows->end();) {
    const datafile::Batch batch = stream->Next().value();
    columnar::Rows chosen;
    const int64_t end = batch.first_position + batch.rows->num_rows();
    for (; next != file.rows->end() && std::cmp_less(*next, end); ++next) {
      chosen.push_back(static_cast<int32_t>(*next - batch.first_position));
    }
    if (!chosen.empty()) selected.push_back(table::TakeRows(*batch.rows, chosen));
  }
  return selected;
}

std::vector<table::RowsInFile> Traces::Search(std::span<const Root> roots) {
  std::set<std::string> seen;
  std::vector<paimon::ManifestEntry> entries;
  for (const Root& root : roots) {
    for (const paimon::ManifestFileMeta& manifest : AllManifests(data_.store(), root)) {
      if (!seen.insert(manifest.file_name).second) continue;
      for (paimon::ManifestEntry& entry : data_.store().ReadEntries({&manifest, 1})) {
        if (seen.insert(entry.file.file_name).second) entries.push_back(std::move(entry));
      }
    }
  }
  return InFiles(entries);
}

std::vector<table::RowsInFile> Traces::InFiles(const std::vector<paimon::ManifestEntry>& entries) {
  std::vector<const paimon::ManifestEntry*> unread;
  for (const paimon::ManifestEntry& entry : entries) {
    if (!files_.contains(entry.file.file_name)) unread.push_back(&entry);
  }
  // The largest go first, so that no core ends long after the others.
  std::ranges::sort(unread, std::greater(), [](const auto* each) { return each->file.file_size; });
  const int workers = std::ssize(unread) > int64_t{2} * CoreCount() ? 1 : CoreCount();
  ParallelFor(unread.size(), [&](size_t i) { Examine(*unread[i], workers); });
  std::vector<table::RowsInFile> found;
  for (const paimon::ManifestEntry& entry : entries) {
    if (Found rows = files_.at(entry.file.file_name)) found.push_back({entry, std::move(rows)});
  }
  return found;
}

bool Traces::InManifests(const Root& root) {
  return std::ranges::any_of(AllManifests(data_.store(), root), [&](const auto& manifest) {
    if (!manifests_.contains(manifest.file_name)) {
      const bool holds = !InFiles(data_.store().ReadEntries({&manifest, 1})).empty();
      manifests_[manifest.file_name] = holds;
    }
    return manifests_[manifest.file_name];
  });
}

bool Traces::InStrayFile(const std::string& path) {
  FileSystem& fs = data_.store().fs();
  const std::string_view folder = io::BaseName(io::Parent(path));
  try {
    if (folder == "manifest") {
      const std::string_view name = io::BaseName(path);
      return name.starts_with("manifest-") && !name.starts_with("manifest-list-") &&
             !InFiles(paimon::DecodeManifest(fs.Read(path), path)).empty();
    }
    if (!folder.starts_with("bucket-")) return folder == "statistics";
    if (path.ends_with(".crc")) return false;
    const auto batches =
        datafile::Reader(fs, path, formats::Format::kParquet, {.schema = ToFileSchema(Fields())})
            .ReadAll();
    while (const std::optional<datafile::Batch> batch = batches->Next()) {
      if (!selection_.matching(*batch->rows).empty()) return true;
    }
    return false;
  } catch (const Error& error) {
    return error.code() != codes::kNotFound;
  }
}

bool Traces::InRemovedFile(const std::string& path, std::span<const Datum> partition) {
  const auto known = files_.find(std::string(io::BaseName(path)));
  if (known != files_.end()) return known->second != nullptr;
  const std::vector<DataField> columns = paimon::PartitionFields(data_.schema());
  return MightMatch(selection_.pruning, [&](int id) {
    const size_t place = std::ranges::find(columns, id, &DataField::id) - columns.begin();
    return place < partition.size() ? ValueRange::Of(partition[place]) : ValueRange();
  });
}

void Traces::Examine(const paimon::ManifestEntry& entry, int workers) {
  Found found;
  try {
    found = Read(entry, workers);
  } catch (const Error& error) {
    if (error.code() != codes::kNotFound) throw;
    found = std::make_shared<datafile::RowPositions>();
  }
  const std::scoped_lock lock(mutex_);
  files_[entry.file.file_name] = std::move(found);
}

Traces::Found Traces::Read(const paimon::ManifestEntry& entry, int workers) const {
  paimon::FileReadOptions options{.fields = Fields(), .keep_dictionaries = true};
  if (!UseNamesakes(data_.SchemaById(entry.file.schema_id), options.fields)) {
    if (!data_.FileMightMatch(entry, selection_.pruning)) return nullptr;
    options.filter = selection_.pruning;
  }
  const paimon::FileReader file = data_.Open(entry, std::move(options));
  const auto found = std::make_shared<datafile::RowPositions>();
  std::mutex mutex;
  const auto read_group = [&](size_t group) {
    const auto batches = file.ReadGroup(group);
    while (const std::optional<datafile::Batch> batch = batches->Next()) {
      const columnar::Rows rows = selection_.matching(*batch->rows);
      const std::scoped_lock lock(mutex);
      for (const int32_t row : rows) found->add(static_cast<uint64_t>(batch->first_position + row));
    }
  };
  ParallelFor(file.group_count(), read_group, workers);
  return found->isEmpty() ? nullptr : found;
}

std::vector<DataField> Traces::Fields() const {
  std::vector<DataField> fields;
  fields.reserve(selection_.columns.size());
  for (const int column : selection_.columns) fields.push_back(data_.schema().fields[column]);
  return fields;
}

}  // namespace lakepact::upkeep
