#include <arrow/record_batch.h>
#include <fmt/format.h>
#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>
#include <set>
#include <utility>

#include "formats/datafile/partitioner.h"
#include "lake/paimon/table/columns.h"
#include "lake/paimon/table/key_rows.h"
#include "lake/paimon/table/partition_spec.h"
#include "sinks/target/data_file.h"
#include "sinks/target/file_merge.h"
#include "sinks/target/file_set.h"
#include "sinks/target/file_store.h"
#include "sinks/target/remembered_file.h"
#include "support/base/text.h"
#include "support/columnar/values.h"
#include "support/io/path.h"

namespace lakepact::target {
namespace {

using File = FileSet::File;

paimon::TableSchema SchemaOf(const table::Definition& definition) {
  paimon::TableSchema schema{.partition_keys = definition.partition_keys,
                             .primary_keys = definition.primary_keys};
  table::DefineColumns(definition.fields, schema);
  return schema;
}

std::string Describe(const std::vector<paimon::DataField>& fields) {
  std::string text;
  for (const paimon::DataField& field : fields) {
    text += fmt::format("{} {};", field.name, paimon::ToString(field.type));
  }
  return EscapeInvalidUtf8(text);
}

// Builds the target's next content. Rows are sorted with two more columns: their position and their
// arrival. So files hold them in the order of the input, or else of their key.
class FileWrite final : public table::Write {
 public:
  FileWrite(FileStore& store, const FileSet& files, RememberedFile& remembered, Format format,
            const paimon::TableSchema& schema, const table::WriteOptions& options)
      : store_(store),
        files_(files),
        remembered_(remembered),
        format_(format),
        schema_(schema),
        options_(options),
        key_(table::ColumnIndexes(schema.fields, schema.primary_keys)),
        width_(static_cast<int>(schema.fields.size())),
        overwrite_(options.overwrite),
        is_scoped_(!options.partition.empty()),
        scope_(options.partition, schema),
        stored_(files.List()),
        lenient_(LenientConformer(schema.fields, schema.fields)),
        strict_(schema.fields, schema.fields),
        by_folder_({.key_columns = {width_, width_ + 1}}, options.memory_limit / 2),
        chunker_(options.memory_limit / 2,
                 [this](arrow::RecordBatchVector chunk) { Place(std::move(chunk)); }) {
    if (!key_.empty()) by_key_.emplace(width_, key_, options.arrivals, options.memory_limit / 2);
  }

  void Add(const BatchPtr& batch, const table::BatchRole& role) override {
    const BatchPtr rows = BatchOf(lenient_.Conform(*batch)->columns());
    NotePartitions(*rows);
    by_key_ ? by_key_->AddIncoming(*rows, role) : chunker_.Add(Numbered(*rows, role.position));
  }

  void Prepare() override {
    if (std::exchange(prepared_, true)) return;
    // Files of other columns are rewritten, so that a reader finds one schema.
    const bool rewrites =
        by_key_ || files_.is_one_file() || store_.columns() != Describe(schema_.fields);
    bool replaces_all = overwrite_;
    for (const File& file : stored_) {
      if (file.is_data && IsReplaced(file)) continue;
      replaces_all &= !file.is_data;
      if (file.is_data && rewrites) {
        files_.Read(file, [&](const BatchPtr& rows) { AddStored(*rows, /*remembered=*/false); });
      } else {
        store_.Keep(file.Relative());
        kept_.insert(file.Relative());
        has_data_ |= file.is_data;
      }
    }
    if (by_key_ && !replaces_all) {
      remembered_.Read([&](const BatchPtr& rows) { AddStored(*rows, /*remembered=*/true); });
    }
    if (by_key_) {
      Merge();
    } else if (replaces_all) {
      remembered_.Stage([] { return BatchPtr(); });
    }
    chunker_.Flush();
    WriteFiles();
  }

  std::optional<std::map<std::string, int64_t>> RowsByPartition() const override {
    return by_key_ && overwrite_ ? std::optional(placed_) : std::nullopt;
  }

  table::CommitResult Commit(const table::CommitOptions& options) override {
    Prepare();
    remembered_.Commit([&] { store_.Commit(options, Describe(schema_.fields)); });
    return {.snapshot_id = store_.commits()};
  }

 private:
  void AddStored(const arrow::RecordBatch& stored, bool remembered) {
    const BatchPtr rows = lenient_.Conform(stored);
    by_key_ ? by_key_->AddStored(*AsStored(*rows, remembered))
            : chunker_.Add(Numbered(*rows, kStored));
  }

  void Merge() {
    const table::ChangeOrder order(schema_, options_.order_by);
    ArrivalOrder arrivals(options_);
    const KeyGroups::Stream next = by_key_->Read();
    remembered_.Stage([&]() -> BatchPtr {
      while (const std::optional<KeyRows> input = next()) {
        const MergedRows merged = MergeKeys(*input, key_, order, arrivals);
        if (merged.rows) chunker_.Add(Numbered(*merged.rows, 0));
        if (merged.remembered) return merged.remembered;
      }
      return nullptr;
    });
  }

  BatchPtr Numbered(const arrow::RecordBatch& rows, int64_t position) {
    const int64_t count = rows.num_rows();
    std::vector<ArrayPtr> columns = rows.columns();
    columns.push_back(Int64Column(std::vector(count, position)));
    columns.push_back(Int64Column(table::CountFrom(arrived_.fetch_add(count), count)));
    return BatchOf(columns);
  }

  BatchPtr Values(const arrow::RecordBatch& numbered) const {
    std::vector<ArrayPtr> columns = numbered.columns();
    columns.resize(width_);
    return BatchOf(columns);
  }

  void NotePartitions(const arrow::RecordBatch& rows) {
    if (!overwrite_ && !is_scoped_) return;
    if (files_.partition_columns().empty() || rows.num_rows() == 0) return;
    std::vector<ArrayPtr> columns;
    std::vector<int> all;
    for (const int column : files_.partition_columns()) {
      all.push_back(static_cast<int>(columns.size()));
      columns.push_back(rows.column(column));
    }
    for (const datafile::PartitionRows& part :
         datafile::SplitByPartition({BatchOf(columns)}, all)) {
      scope_.Require(part.partition);
      const std::scoped_lock lock(mutex_);
      written_.insert(datafile::PartitionKey(part.partition));
    }
  }

  bool IsReplaced(const File& file) const {
    if (!overwrite_) return false;
    std::vector<Datum> partition;
    for (const ArrayPtr& value : files_.PartitionOf(file)) {
      partition.push_back(columnar::DatumAt(*value, 0));
    }
    return partition.empty() || scope_.Names(partition) ||
           written_.contains(datafile::PartitionKey(partition));
  }

  void Place(arrow::RecordBatchVector chunk) {
    for (const datafile::PartitionRows& part :
         datafile::SplitByPartition(std::move(chunk), files_.partition_columns())) {
      by_folder_.Add(files_.FolderOf(*part.rows), part.rows, {});
      const std::scoped_lock lock(mutex_);
      placed_[datafile::PartitionKey(part.partition)] += part.rows->num_rows();
    }
  }

  void WriteFiles() {
    if (!files_.is_one_file()) store_.StageFolder();
    const std::vector<table::Sorter::Place> places = by_folder_.places();
    for (const table::Sorter::Place& place : places) {
      const lsm::RunStream rows = by_folder_.Read(place);
      files_.Write(NewPath(place.partition), [&]() -> BatchPtr {
        const BatchPtr batch = rows();
        return batch ? strict_.Conform(*Values(*batch)) : nullptr;
      });
    }
    // A file without rows still tells a reader the columns.
    if (places.empty() && !has_data_ && files_.partition_columns().empty()) {
      files_.Write(NewPath(""), [] { return BatchPtr(); });
    }
  }

  std::string NewPath(const std::string& folder) const {
    if (files_.is_one_file()) return store_.staged();
    File file{.folder = folder, .name = fmt::format("data{}", ExtensionOf(format_))};
    for (int64_t number = store_.commits() + 1; kept_.contains(file.Relative()); ++number) {
      file.name = fmt::format("data_{:06}{}", number, ExtensionOf(format_));
    }
    return io::Join(store_.staged(), file.Relative());
  }

  FileStore& store_;
  const FileSet& files_;
  RememberedFile& remembered_;
  Format format_;
  const paimon::TableSchema& schema_;
  table::WriteOptions options_;
  std::vector<int> key_;
  int width_;
  bool overwrite_;
  bool is_scoped_;
  table::PartitionScope scope_;
  std::vector<File> stored_;
  table::Conformer lenient_;
  table::Conformer strict_;
  std::optional<KeyGroups> by_key_;
  table::Sorter by_folder_;
  table::Chunker chunker_;
  std::atomic<int64_t> arrived_ = 0;
  std::mutex mutex_;
  // The partitions of the incoming rows.
  std::set<std::string> written_;
  // How many rows go into each partition.
  std::map<std::string, int64_t> placed_;
  // The stored files that stay as they are.
  std::set<std::string> kept_;
  bool has_data_ = false;
  bool prepared_ = false;
};

class FileTarget final : public Target {
 public:
  FileTarget(const Destination& destination, const table::Definition& definition,
             const std::function<void()>& on_wait)
      : format_(destination.format),
        schema_(SchemaOf(definition)),
        store_(destination.path, on_wait),
        files_(store_.path(), format_, AsciiLower(destination.path).ends_with(ExtensionOf(format_)),
               schema_, destination.guards_formulas),
        remembered_(store_, format_, schema_.fields) {}

  const paimon::TableSchema& schema() const override { return schema_; }
  bool HasCommits() override { return !files_.List().empty(); }

  std::optional<table::CommittedRun> FindRun(const std::string& id) override {
    return store_.FindRun(id);
  }

  std::unique_ptr<table::Write> BeginWrite(const table::WriteOptions& options) override {
    return std::make_unique<FileWrite>(store_, files_, remembered_, format_, schema_, options);
  }

  // The lock keeps other writers from coming between.
  table::CommitResult Amend(const table::WriteOptions& options, const Derive& derive,
                            const table::CommitOptions& commit) override {
    const table::Conformer conformer(schema_.fields, schema_.fields);
    const table::Conformer lenient = LenientConformer(schema_.fields, schema_.fields);
    const StoredRows stored = [&](const Consumer& consume) {
      for (const File& file : files_.List()) {
        if (!file.is_data) continue;
        files_.Read(file, [&](const BatchPtr& rows) {
          consume(AsStored(*conformer.Conform(*rows), /*remembered=*/false));
        });
      }
      remembered_.Read([&](const BatchPtr& rows) {
        consume(AsStored(*lenient.Conform(*rows), /*remembered=*/true));
      });
    };
    const auto write = BeginWrite(options);
    derive(stored, *write);
    return write->Commit(commit);
  }

  std::vector<std::string> ListFiles() override {
    std::vector<std::string> paths;
    for (const File& file : files_.List()) {
      if (file.is_data) paths.push_back(files_.PathOf(file));
    }
    return paths;
  }

 private:
  Format format_;
  paimon::TableSchema schema_;
  FileStore store_;
  FileSet files_;
  RememberedFile remembered_;
};

}  // namespace

std::unique_ptr<Target> OpenFiles(const Destination& destination,
                                  const table::Definition& definition,
                                  const std::function<void()>& on_wait) {
  return std::make_unique<FileTarget>(destination, definition, on_wait);
}

}  // namespace lakepact::target
