#include "sinks/files/file_sink.h"

#include <arrow/array/array_base.h>
#include <fmt/format.h>
#include <algorithm>
#include <utility>

#include "lake/paimon/table/columns.h"
#include "lake/paimon/table/partition_spec.h"
#include "lake/rows/change_order.h"
#include "sinks/files/file_partitions.h"
#include "sinks/files/file_writer.h"
#include "sinks/sink.h"
#include "sources/files/files.h"
#include "support/base/text.h"
#include "support/columnar/values.h"

namespace lakepact::sink {
namespace {

using Properties = std::map<std::string, std::string>;

// The derived columns come last.
table::Schema FileSchemaOf(FileSystem& fs, const std::string& path, table::Definition definition) {
  table::PartitionColumns partitions = PartitionFiles(fs, path, definition);
  for (const table::PartitionColumn& column : partitions) {
    if (column.is_derived()) definition.fields.push_back(column.Field());
  }
  paimon::TableSchema numbered;
  table::DefineColumns(std::move(definition.fields), numbered);
  return {.fields = std::move(numbered.fields),
          .partition_keys = table::NamesOf(partitions),
          .primary_keys = std::move(definition.primary_keys),
          .partitions = std::move(partitions)};
}

int64_t CountFileRows(FileSystem& fs, const std::string& path) {
  return CountUnlessDamaged(0, [&] {
    const auto file = source::OpenFiles(fs, {path});
    const auto scan = file->StartScan({});
    const auto reader = scan->NewReader();
    int64_t rows = 0;
    for (source::Batch batch; reader->Next(batch); batch = {}) rows += batch.rows;
    return rows;
  });
}

// Both are as `DescribeColumns` gives them. `before` is empty if no run has written the files.
std::vector<std::string> CompareColumnLists(const std::string& before, const std::string& after) {
  std::vector<std::string> changes;
  if (before.empty()) return changes;
  const auto add = [&](std::string_view verb, const std::string& list, const std::string& other) {
    const std::vector<std::string_view> known = Split(other, ';');
    for (const std::string_view column : Split(list, ';')) {
      if (std::ranges::contains(known, column)) continue;
      changes.push_back(fmt::format("the files {} the column {}", verb, column));
    }
  };
  add("lose", before, after);
  add("gain", after, before);
  return changes;
}

// Files have no options, so each run's record passes on the columns that say what a change does and
// which change is the newest. Only a run that replaces every row may choose another order.
Properties RememberColumns(const std::string& path, const table::Definition& definition,
                           bool replaces_all) {
  const Properties last = ReadLastFileRun(path).value_or(LastFileRun()).run.properties;
  Properties next;
  if (const auto column = table::FindProperty(definition.remembered, table::kOpColumn).or_else([&] {
        return table::FindProperty(last, table::kOpColumn);
      })) {
    next[table::kOpColumn] = *column;
  }
  const std::string known = table::FindProperty(last, table::kOrderBy).value_or("");
  const bool merges =
      !definition.primary_keys.empty() && !definition.remembered.contains(table::kHistoryOption);
  if (merges && !replaces_all && !known.empty() && definition.order_by != known) {
    if (definition.order_by.empty()) {
      throw Error(codes::kConflict,
                  fmt::format("another run has just ordered the changes to {} by {}", path, known),
                  "run again");
    }
    throw Error(
        codes::kSchemaMismatch,
        fmt::format("{} orders its changes by {}, not by {}", path, known, definition.order_by),
        "to change that, delete the files and load all of the input again");
  }
  if ((merges || replaces_all) && !definition.order_by.empty()) {
    next[table::kOrderBy] = definition.order_by;
  } else if (!known.empty() && (!replaces_all || FindField(definition.fields, known))) {
    next[table::kOrderBy] = known;
  }
  return next;
}

class FileCommitter final : public table::Committer {
 public:
  FileCommitter(FileTarget& target, Properties remembered)
      : target_(target), remembered_(std::move(remembered)) {}

  std::unique_ptr<table::Writer> NewWriter(const table::WriteOptions& options) override {
    return NewFileWriter(target_, options);
  }

  table::WriteOrder order() const override {
    throw Error(codes::kInternal, "only the process that holds their lock can write files");
  }

  void Prepare(table::Writers& writers) override {
    staged_ = writers.Finish(/*reroute=*/false).at(0);
  }

  StagedRows RowsByPartition() const override { return Decode<StagedRows>(staged_.description); }

  table::CommitResult Commit(table::Writers& /*writers*/,
                             const table::CommitOptions& options) override {
    FileStore& store = target_.store;
    table::CommitOptions commit = options;
    commit.run.properties.insert_range(remembered_);
    target_.remembered.Commit(
        [&] { store.Commit(commit, DescribeColumns(target_.schema.fields)); });
    return {.snapshot_id = store.commits(), .rows_superseded = staged_.rows_superseded};
  }

 private:
  FileTarget& target_;
  Properties remembered_;
  table::WrittenFiles staged_;
};

class FileSink final : public Sink {
 public:
  FileSink(FileSystem& fs, const Destination& destination, OpenOptions options)
      : definition_(std::move(options.definition)),
        target_(fs, destination, FileSchemaOf(fs, destination.path, definition_), options.on_wait) {
    if (!fs.is_dry_run()) return;
    is_new_ = !fs.Stat(target_.store.path());
    files_before_ = DataFiles();
  }

  const table::Schema& schema() const override { return target_.schema; }
  bool HasCommits() override { return !target_.files.List().empty(); }

  std::optional<table::CommittedRun> FindRun(const std::string& id) override {
    return target_.store.FindRun(id);
  }

  // No other writer can commit from here on.
  void Admit(const table::RunIdentity& run, Diagnostics& /*findings*/) override {
    if (run.guard) run.guard->RequireCurrent(target_.store.commits() + 1);
  }

  StoredPartitions ListPartitions() override {
    const FileSet& files = target_.files;
    StoredPartitions all;
    for (const FileSet::File& file : files.List()) {
      if (!file.is_data) continue;
      std::vector<Datum> values;
      for (const ArrayPtr& value : files.PartitionOf(file))
        values.push_back(columnar::DatumAt(*value, 0));
      AddFile(
          std::move(values),
          [&fs = target_.store.fs(), path = files.PathOf(file)] { return CountFileRows(fs, path); },
          all);
    }
    return all;
  }

  PartitionPattern ParsePartitions(const std::map<std::string, std::string>& named) const override {
    return table::ParsePartitionSpec(named, target_.schema);
  }

  std::unique_ptr<table::Committer> NewCommitter(const table::WriteOptions& options,
                                                 int /*max_lanes*/) override {
    const bool replaces_all = options.overwrite && definition_.partition_keys.empty();
    return std::make_unique<FileCommitter>(
        target_, RememberColumns(target_.store.path(), definition_, replaces_all));
  }

  Effects effects() const override {
    const auto is_kept = [&](const std::string& file) {
      return target_.store.kept().contains(file);
    };
    Effects effects{.created = is_new_,
                    .schema_changes = CompareColumnLists(target_.store.columns(),
                                                         DescribeColumns(target_.schema.fields)),
                    .files_written = DataFiles(),
                    .files_replaced = files_before_};
    std::erase_if(effects.files_written, is_kept);
    std::erase_if(effects.files_replaced, is_kept);
    return effects;
  }

  Published Publish() override { return {.files = DataFiles()}; }

 private:
  std::vector<std::string> DataFiles() const {
    std::vector<std::string> paths;
    for (const FileSet::File& file : target_.files.List()) {
      if (file.is_data) paths.push_back(target_.files.PathOf(file));
    }
    return paths;
  }

  table::Definition definition_;
  FileTarget target_;
  // For `effects`.
  bool is_new_ = false;
  std::vector<std::string> files_before_;
};

}  // namespace

std::unique_ptr<Sink> OpenFileSink(FileSystem& fs, const Destination& destination,
                                   OpenOptions options, Diagnostics& /*findings*/) {
  return std::make_unique<FileSink>(fs, destination, std::move(options));
}

}  // namespace lakepact::sink
