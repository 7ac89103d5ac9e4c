#include "sinks/files/file_writer.h"

#include <arrow/record_batch.h>
#include <fmt/format.h>
#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>
#include <set>
#include <utility>

#include "formats/datafile/partitioner.h"
#include "lake/paimon/table/partition_spec.h"
#include "lake/rows/columns.h"
#include "schemas/arrow/periods.h"
#include "sinks/files/data_file.h"
#include "sinks/files/file_merge.h"
#include "support/base/text.h"
#include "support/columnar/values.h"
#include "support/io/path.h"

namespace lakepact::sink {
namespace {

using File = FileSet::File;

// Rows are sorted with two more columns: their position and their arrival. So files hold them in
// the order of the input, or else of their key.
class FileWriter final : public table::Writer {
 public:
  FileWriter(FileTarget& target, const table::WriteOptions& options)
      : store_(target.store),
        files_(target.files),
        remembered_(target.remembered),
        format_(target.format),
        schema_(target.schema),
        options_(options),
        key_(table::ColumnIndexes(schema_.fields, schema_.primary_keys)),
        width_(static_cast<int>(schema_.fields.size())),
        overwrite_(options.overwrite),
        is_scoped_(!options.partition.empty()),
        scope_(options.partition, schema_),
        stored_(files_.List()),
        lenient_(LenientConformer(schema_.fields, schema_.fields)),
        strict_(schema_.fields, schema_.fields),
        incoming_(LenientConformer(options.derived
                                       ? schema_.fields
                                       : table::WithoutDerived(schema_.fields, schema_.partitions),
                                   schema_.fields)),
        periods_(schema_.partitions, schema_.fields),
        by_folder_({.key_columns = {width_, width_ + 1}}, options.memory_limit / 2),
        chunker_(options.memory_limit / 2,
                 [this](arrow::RecordBatchVector chunk) { Place(std::move(chunk)); }) {
    if (!key_.empty()) by_key_.emplace(width_, key_, options.arrivals, options.memory_limit / 2);
  }

  void Add(const BatchPtr& batch, const table::BatchRole& role) override {
    const BatchPtr rows = BatchOf(periods_.Fill(incoming_.Conform(*batch))->columns());
    NotePartitions(*rows);
    by_key_ ? by_key_->AddIncoming(*rows, role) : chunker_.Add(Numbered(*rows, role.position));
  }

  void ReadStored(const table::Consumer& consume) override {
    for (const File& file : stored_) {
      if (!file.is_data) continue;
      files_.Read(file, [&](const BatchPtr& rows) {
        consume(AsStored(*strict_.Conform(*rows), /*remembered=*/false));
      });
    }
    remembered_.Read([&](const BatchPtr& rows) {
      consume(AsStored(*lenient_.Conform(*rows), /*remembered=*/true));
    });
  }

  // The lock rules out a lost race, so this is called once.
  table::WrittenFiles Finish() override {
    TakeStored();
    chunker_.Flush();
    table::WrittenFiles written{
        .paths = WriteFiles(),
        .description = Encode(by_key_ && overwrite_ ? StagedRows(placed_) : std::nullopt)};
    for (const std::string& path : written.paths) written.bytes += files_.SizeOf(path);
    return written;
  }

  // The store clears its staging place.
  void KeepFiles(bool /*keep*/) override {}

 private:
  void TakeStored() {
    // Files of other columns are rewritten, so that a reader finds one schema.
    const bool rewrites =
        by_key_ || files_.is_one_file() || store_.columns() != DescribeColumns(schema_.fields);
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
  }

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
        // A row may have taken its time from the stored one.
        if (merged.rows) chunker_.Add(Numbered(*periods_.Fill(merged.rows), 0));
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

  std::vector<std::string> WriteFiles() {
    std::vector<std::string> paths;
    if (!files_.is_one_file()) store_.StageFolder();
    const std::vector<table::Sorter::Place> places = by_folder_.places();
    for (const table::Sorter::Place& place : places) {
      const lsm::RunStream rows = by_folder_.Read(place);
      files_.Write(paths.emplace_back(NewPath(place.partition)), [&]() -> BatchPtr {
        const BatchPtr batch = rows();
        return batch ? strict_.Conform(*Values(*batch)) : nullptr;
      });
    }
    // A file without rows still tells a reader the columns.
    if (places.empty() && !has_data_ && files_.partition_columns().empty()) {
      files_.Write(paths.emplace_back(NewPath("")), [] { return BatchPtr(); });
    }
    return paths;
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
  formats::Format format_;
  const table::Schema& schema_;
  table::WriteOptions options_;
  std::vector<int> key_;
  int width_;
  bool overwrite_;
  bool is_scoped_;
  table::PartitionScope scope_;
  std::vector<File> stored_;
  table::Conformer lenient_;
  table::Conformer strict_;
  table::Conformer incoming_;
  table::PeriodFiller periods_;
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
};

}  // namespace

FileTarget::FileTarget(FileSystem& fs, const Destination& destination, table::Schema columns,
                       const std::function<void()>& on_wait)
    : format(FormatOf(destination)),
      schema(std::move(columns)),
      store(destination.path, on_wait, fs),
      files(store.fs(), store.path(), format,
            AsciiLower(destination.path).ends_with(ExtensionOf(format)), schema,
            destination.guards_formulas),
      remembered(store, format, schema.fields) {}

std::unique_ptr<table::Writer> NewFileWriter(FileTarget& target,
                                             const table::WriteOptions& options) {
  return std::make_unique<FileWriter>(target, options);
}

std::string DescribeColumns(const std::vector<DataField>& fields) {
  std::string text;
  for (const DataField& field : fields) {
    text += fmt::format("{} {};", field.name, ToString(field.type));
  }
  return EscapeInvalidUtf8(text);
}

}  // namespace lakepact::sink
