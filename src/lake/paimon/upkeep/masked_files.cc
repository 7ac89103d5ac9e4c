#include "lake/paimon/upkeep/masked_files.h"

#include <arrow/record_batch.h>
#include <fmt/format.h>
#include <algorithm>
#include <mutex>
#include <ranges>
#include <utility>

#include "lake/paimon/features.h"
#include "lake/paimon/lsm/layout.h"
#include "lake/paimon/lsm/run_writer.h"
#include "lake/paimon/masking.h"
#include "support/base/ids.h"
#include "support/base/parallel.h"
#include "support/io/cleanup.h"
#include "support/io/path.h"

namespace lakepact::upkeep {
namespace {

using paimon::ManifestEntry;

constexpr int64_t kWriterMemory = int64_t{64} << 20;

const DataType* TypeOf(const std::vector<DataField>& fields, int id) {
  const auto found = std::ranges::find(fields, id, &DataField::id);
  return found == fields.end() ? nullptr : &found->type;
}

// Makes `type` nullable wherever `newest` is, and says whether that changed it. `newest` is a null
// pointer for a field that has been dropped.
bool Relax(DataType& type, const DataType* newest) {
  bool changed = !type.nullable && (newest == nullptr || newest->nullable);
  type.nullable = type.nullable || changed;
  const bool has_keys = type.root == TypeRoot::kMap || type.root == TypeRoot::kMultiset;
  for (size_t i = has_keys ? 1 : 0; i < type.children.size(); ++i) {
    const DataType* child = nullptr;
    if (newest != nullptr && newest->root == type.root) {
      child = type.root == TypeRoot::kRow ? TypeOf(newest->children, type.children[i].id)
                                          : &newest->children[i].type;
    }
    changed = Relax(type.children[i].type, child) || changed;
  }
  return changed;
}

}  // namespace

MaskedFiles::MaskedFiles(paimon::DataFiles data, std::string job, PlanEdit plan, bool dry_run)
    : data_(std::move(data)),
      job_(std::move(job)),
      attempt_(NewUuid().substr(0, 8)),
      plan_(std::move(plan)),
      dry_run_(dry_run) {}

MaskedFiles::~MaskedFiles() {
  for (const std::string& path : unkept_) io::TryDelete(data_.store().fs(), path);
}

void MaskedFiles::Cover(std::span<const Root> roots) {
  const std::vector<ManifestEntry> due = FindDue(roots);
  std::mutex mutex;
  ParallelFor(due.size(), [&](size_t i) {
    const Planned& planned = planned_.at(due[i].file.schema_id);
    if (!Changes(due[i], planned)) return;
    ManifestEntry copy = dry_run_ ? due[i] : Copy(due[i], planned);
    if (dry_run_) copy.file.file_name = paimon::MaskedName(copy.file.file_name, job_, attempt_);
    const std::scoped_lock lock(mutex);
    if (!dry_run_) unkept_.push_back(data_.paths().FilePath(copy));
    ++files_;
    rows_ += copy.file.row_count;
    copies_[paimon::FirstName(due[i].file.file_name)] = std::move(copy.file);
  });
}

ManifestEntry MaskedFiles::Replacement(ManifestEntry entry) {
  paimon::DataFileMeta& file = entry.file;
  const std::string name = paimon::FirstName(file.file_name);
  if (const auto copy = copies_.find(name); copy != copies_.end()) {
    file.file_name = copy->second.file_name;
    file.file_size = copy->second.file_size;
    file.value_stats = copy->second.value_stats;
    file.value_stats_cols = copy->second.value_stats_cols;
    file.external_path.reset();
  } else if (settled_.contains(name) || PlanFor(file.schema_id).edit.columns.empty()) {
    return entry;
  } else {
    file.value_stats = {};
    file.value_stats_cols.emplace();
  }
  // These are file indexes, which hold values, and which readers can do without.
  file.extra_files.clear();
  file.embedded_index.reset();
  return entry;
}

void MaskedFiles::Keep() {
  for (const std::string& path : unkept_) {
    if (data_.store().fs().Stat(path)) continue;
    throw Error(codes::kConflict, fmt::format("{} was removed as an orphan meanwhile", path),
                "repeat the command");
  }
  unkept_.clear();
}

const MaskedFiles::Planned& MaskedFiles::PlanFor(int64_t schema_id) {
  if (const auto found = planned_.find(schema_id); found != planned_.end()) return found->second;
  Planned planned{.schema = data_.SchemaById(schema_id)};
  planned.edit = plan_(planned.schema);
  bool is_relaxed = false;
  for (const int column : planned.edit.columns) {
    DataField& field = planned.schema.fields[column];
    is_relaxed = Relax(field.type, TypeOf(data_.schema().fields, field.id)) || is_relaxed;
  }
  if (is_relaxed) relaxed_.push_back(planned.schema);
  return planned_.emplace(schema_id, std::move(planned)).first->second;
}

std::vector<ManifestEntry> MaskedFiles::FindDue(std::span<const Root> roots) {
  const paimon::Store& store = data_.store();
  References references(store, data_.schema());
  std::map<std::string, ManifestEntry> met;
  for (const Root& root : roots) {
    references.Add(root);
    for (const paimon::ManifestFileMeta& manifest : store.ReadAllManifests(root.snapshot)) {
      if (!read_manifests_.insert(manifest.file_name).second) continue;
      for (ManifestEntry& entry : store.ReadEntries({&manifest, 1})) {
        if (entry.has_unknown_fields) paimon::RefuseFeature("unknown fields in its manifests");
        std::string name = paimon::FirstName(entry.file.file_name);
        if (paimon::IsMaskedBy(entry.file.file_name, job_)) copies_.try_emplace(name, entry.file);
        met.try_emplace(std::move(name), std::move(entry));
      }
    }
  }
  std::vector<ManifestEntry> due;
  for (const std::string& path : references.paths()) {
    const auto live = met.find(paimon::FirstName(io::BaseName(path)));
    if (live == met.end() || !settled_.insert(live->first).second) continue;
    const bool has_columns = !PlanFor(live->second.file.schema_id).edit.columns.empty();
    if (has_columns && !copies_.contains(live->first)) due.push_back(live->second);
  }
  return due;
}

bool MaskedFiles::Changes(const ManifestEntry& entry, const Planned& planned) const {
  paimon::FileReadOptions options;
  options.fields.reserve(planned.edit.columns.size());
  for (const int column : planned.edit.columns) {
    options.fields.push_back(planned.schema.fields[column]);
  }
  bool changes = false;
  const auto stream = data_.Open(entry, std::move(options)).ReadAll();
  while (const std::optional<datafile::Batch> batch = stream->Next()) {
    changes = planned.edit.apply(batch->rows) != batch->rows || changes;
    if (changes && !dry_run_) break;
  }
  return changes;
}

ManifestEntry MaskedFiles::Copy(const ManifestEntry& entry, const Planned& planned) const {
  const paimon::TableSchema& schema = planned.schema;
  lsm::RunWriter writer(data_.store(), schema,
                        {.partition = entry.partition,
                         .bucket = entry.bucket,
                         .only_file = paimon::MaskedName(entry.file.file_name, job_, attempt_)},
                        kWriterMemory);
  const std::vector<DataField> fields =
      schema.primary_keys.empty() ? schema.fields : lsm::Layout(schema).row_fields();
  const auto stream = data_.Open(entry, {.fields = fields}).ReadAll();
  int64_t rows = 0;
  while (const std::optional<datafile::Batch> batch = stream->Next()) {
    writer.Write(planned.edit.apply(batch->rows));
    rows += batch->rows->num_rows();
  }
  if (rows != entry.file.row_count) {
    throw Error(codes::kCorrupt,
                fmt::format("{} has {} rows, and its manifest says {}",
                            data_.paths().FilePath(entry), rows, entry.file.row_count),
                "see: lakepact table verify --deep");
  }
  return std::move(writer.Finish().front());
}

}  // namespace lakepact::upkeep
